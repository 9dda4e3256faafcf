"""What the words around one mention ask of it, and whether that is beyond doubt."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from parley_bots.extraction.grounding.leftovers import is_all_read
from parley_bots.extraction.grounding.mentions import Mention
from parley_bots.extraction.grounding.passages import (
    NEGATIVE,
    Cue,
    Tokens,
    cue_of,
    cues_in,
    names_a_harm,
    unknown_words,
)
from parley_bots.extraction.grounding.word_lists import word_list
from parley_bots.extraction.stance import Stance
from parley_bots.extraction.tokens import Tag, Token, tags

# "I'm in Leeds on the 9th". Whoever is "in town" may well be free.
_ELSEWHERE = re.compile(
    r"(?:\b(?:am|are|will be) (?:in|at)|^in(?! the\b)) (?!town|for\b|on\b|home|a loose|the area|your)\w"
)
# "I'm skiing", "my brother's thing". But "I could swing it" may be an offer, and "going to Spain" may last.
_OWN_PLANS = re.compile(r"\b(?:i|we|my|our|got|having)\b")
_UNSETTLED = re.compile(r"\b(?:can|could|would|might|should|(?:go|going|off|heading|head) to)\b")
_OBLIGED = re.compile(r"\bi (?:must|(?:need|have|got|have got) to)\b|\b(?:must|to) (?:stay|be) (?:in|home)\b")
_LEFT_TO_OTHERS = re.compile(r"(?:you|enjoy)\b")
_PAST = ("used to", "was", "were", "former", "ex")
_BETWEEN_A_VERB_AND_ITS_NOT = frozenset({Tag.FILLER, Tag.ARTICLE, Tag.USE, Tag.AUX, Tag.TOO})


class Reading(NamedTuple):
    stance: Stance | None
    is_sure: bool


class _Side(Enum):
    """What the cues on one side of a mention add up to."""

    NOTHING = auto()
    FOR = auto()
    AGAINST = auto()
    INSISTS = auto()  # can't go without
    SHRUGS = auto()  # not allergic to
    UNCLEAR = auto()


def read_stance(before: Tokens, mention: Mention, after: Tokens) -> Reading:
    is_harmful = names_a_harm(before + after)
    # "Wifi for work": here the word is a reason, and says nothing against the wifi.
    before, after = (
        tuple(each for each in side if each.text not in mention.reasons) for side in (before, after)
    )
    if not mention.implies and (demanded := _of_ultimatum(before, after)):
        return Reading(demanded, True)
    if mention.implies:
        stance, is_sure = _of_condition(before, mention.implies, after)
    elif _is_counterfactual(after):
        stance, is_sure = Stance.REJECTS, False
    elif _supposes_its_absence(before, mention):
        stance, is_sure = Stance.NEEDS, False
    elif is_harmful and _is_a_hazard(mention) and not cues_in(before + after):  # "strobes give me seizures"
        stance, is_sure = Stance.REJECTS, True
    else:
        stance, is_sure = _of_thing(before, mention, after)
    words = before + after
    cues = set(cues_in(words))
    is_firm = stance is Stance.REJECTS or mention.implies is not None
    is_hedged = Cue.HEDGE in cues and not (is_firm and (Cue.ALLERGY in cues or is_harmful or mention.implies))
    said = {each.text for each in before}
    is_past = mention.implies is not None and not said.isdisjoint(_PAST) and "diagnosed" not in said
    is_hedged |= [each.text for each in after[-2:]] == ["the", "only"]  # "the 5th is the only Saturday"
    is_hedged |= "need not" in said  # it may be two words run together
    is_hedged |= mention.kind == "features" and any(
        each.text == "not so much" for each in after
    )  # or a shrug
    is_hedged |= is_harmful and stance is Stance.PREFERS  # "on a boat I'd be sick"
    # "Working" and "allergic" say nothing of a restaurant and of a Friday, so they are about something else.
    is_stray = (Cue.ALLERGY if mention.is_date else Cue.BUSY) in cues and not mention.implies
    if is_sure and not (is_hedged or is_past or is_stray) and is_all_read(before, mention, after, is_firm):
        return Reading(stance, True)
    return Reading(stance if mention.implies else _safest(stance, mention, words), False)


def _safest(stance: Stance | None, mention: Mention, words: Tokens) -> Stance | None:
    """The guess for a reading that is in doubt. To leave a thing out seldom does harm."""
    if mention.is_date:  # "I have to be in Leeds on Friday"
        if stance is Stance.NEEDS and any(each.text == "back" for each in words):  # "only back on the 16th"
            return Stance.REJECTS
        is_obliged = Cue.NEED in cues_in(words) and not any(each.text == "only" for each in words)
        is_obliged &= not mention.term.startswith(("by ", "before "))
        return Stance.REJECTS if is_obliged and not NEGATIVE & set(cues_in(words)) else stance
    return Stance.REJECTS if names_a_harm(words) or _is_a_hazard(mention) else stance


def _is_a_hazard(mention: Mention) -> bool:
    return mention.kind in ("allergens", "diets") or mention.term.startswith(("stair", "step", "strobe"))


def _of_ultimatum(before: Tokens, after: Tokens) -> Stance | None:
    """As in "if it's Friday I'm out" and "unless there's a pool I can't come", with no word more."""
    cued = [each for each in before + after if cue_of(each)]
    if len(cued) != 2 or cued[0] not in before or unknown_words(before + after):
        return None
    condition, threat = cued
    stays_away = threat.tag is Tag.DONT and [each.text for each in after[-2:]] == [threat.text, "come"]
    if threat not in after or not (threat.tag is Tag.NO_DEAL or stays_away):
        return None
    if condition.text == "if":
        return Stance.REJECTS
    return Stance.NEEDS if condition.text.startswith(("if ", "unless")) else None


def _is_counterfactual(after: Tokens) -> bool:
    """As in "Friday would be great if I weren't working"."""
    return any(each.text == "if" for each in after) and Cue.NOT in cues_in(after)


def _supposes_its_absence(before: Tokens, mention: Mention) -> bool:
    """ "The kids will riot if there's no pool" asks for one, whatever "riot" may mean."""
    cued = [each for each in before if cue_of(each)]
    if mention.kind != "features" or [each.tag for each in cued] != [Tag.WITHOUT]:
        return False
    return cued[0].text.startswith("if") or bool(unknown_words(before))


def _of_condition(before: Tokens, implied: Stance, after: Tokens) -> Reading:
    """A reason for it, such as an allergy, is no refusal of it."""
    sides = {
        _side([each for each in side if cue_of(each) not in (Cue.ALLERGY, Cue.BUSY)])
        for side in ([each for each in before if each.text != "is gone"], after)  # "Tom's gone vegan"
    }
    if sides & {_Side.AGAINST, _Side.SHRUGS, _Side.UNCLEAR}:
        return Reading(None if _Side.SHRUGS in sides else implied, False)
    cues = set(cues_in(before + after))
    if implied is Stance.NEEDS and Cue.LIKE in cues and not cues & {Cue.NEED, Cue.ALLERGY}:
        # "I'd love to come as a vegan" is still a need, so only a wish for the thing itself is soft.
        is_wish = not any(token.text in ("am", "are", "is", "being") for token in before)
        return Reading(Stance.PREFERS if is_wish else implied, True)
    return Reading(implied, True)


def _of_thing(before: Tokens, mention: Mention, after: Tokens) -> Reading:
    leading, trailing = (
        _side([each for each in side if mention.is_date or cue_of(each) is not Cue.BUSY])
        for side in (before, after)
    )
    sides, cues = {leading, trailing} - {_Side.NOTHING}, set(cues_in(before + after))
    if not sides:
        return _of_bare(before, mention, after)
    if sides == {_Side.FOR}:
        if _only_seems_wanted(before, mention, after):
            return Reading(Stance.REJECTS, False)
        if Cue.LIKE in cues and not any(token.text == "only" for token in before + after):
            return Reading(Stance.PREFERS, True)
        if Cue.NEED in cues or (mention.is_date and Cue.ACCEPT in cues):
            return Reading(Stance.NEEDS, True)
        return Reading(Stance.INDIFFERENT, True)
    if sides <= {_Side.INSISTS, _Side.FOR}:
        return Reading(Stance.NEEDS, True)
    if sides <= {_Side.SHRUGS, _Side.FOR}:
        return (
            Reading(Stance.NEEDS, Cue.BUSY not in cues)
            if mention.is_date
            else Reading(Stance.INDIFFERENT, True)
        )
    if sides == {_Side.AGAINST} and leading is trailing:
        if Tag.UNLESS in tags(before) or any(each.text.startswith(("if", "lack")) for each in before):
            return Reading(Stance.NEEDS, False)  # "unless it's a Sunday I can't"
        # "No wifi is a dealbreaker" asks for wifi, and "no nuts, allergic" does not ask for nuts.
        is_reason = bool({Cue.ALLERGY, Cue.BUSY} & cues)
        if is_reason or mention.is_date or mention.kind == "allergens":
            return Reading(Stance.REJECTS, is_reason or not mention.is_date)
        is_wanted = Tag.NO in tags(before) and not _is_a_hazard(mention)
        return Reading(Stance.NEEDS if is_wanted else Stance.REJECTS, False)
    if sides == {_Side.AGAINST}:
        is_only = any(token.text == "only" for token in before + after)
        return Reading(Stance.REJECTS, not (is_only and Cue.BUSY in cues))
    # "Anything but Friday works" and "no nuts would be great" refuse. "No wifi is fine" may not.
    is_plain = Cue.WITHOUT in cues_in(before) or any(token.text == "neither" for token in before)
    is_plain |= not mention.is_date and Cue.ACCEPT not in cues and Cue.WAIVE not in cues
    return Reading(Stance.REJECTS, (leading, trailing) == (_Side.AGAINST, _Side.FOR) and is_plain)


def _only_seems_wanted(before: Tokens, mention: Mention, after: Tokens) -> bool:
    """As in "dietary requirements: nuts", "I have to be in on Friday" and "I like my Fridays free"."""
    lead, trail = (" ".join(each.text for each in side) for side in (before, after))
    if _LEFT_TO_OTHERS.match(lead):
        return True
    if not mention.is_date:
        is_asked_for = not {Cue.NEED, Cue.LIKE}.isdisjoint(cues_in(before + after))
        has_appetite = not word_list("appetite").isdisjoint(f"{lead} {trail}".split())
        return _is_a_hazard(mention) and is_asked_for and not has_appetite
    is_wanted = any(cue_of(each) in (Cue.NEED, Cue.LIKE) and each.text != "only" for each in before)
    is_wanted |= any(each.text.startswith("keep") for each in before)  # "keep the 6th clear"
    is_set_aside = is_wanted and not word_list("set_aside").isdisjoint(trail.split())
    return is_set_aside or bool(_OBLIGED.search(lead))


def _of_bare(before: Tokens, mention: Mention, after: Tokens) -> Reading:
    """With no cue to go by. What people bring up unasked is more often a trouble than a wish."""
    words = before + after
    is_asked_for = any(token.text == "please" or token.tag is Tag.VAGUE for token in words)
    if mention.is_date:
        return _of_bare_date(words, is_asked_for)
    if names_a_harm(words):
        return Reading(Stance.REJECTS, True)
    if _is_a_hazard(mention):
        return Reading(Stance.REJECTS, False)
    is_asked_for |= (Tag.TOPIC, Tag.WITH) in pairwise(token.tag for token in before)  # "a place with"
    if is_asked_for and not unknown_words(words):
        return Reading(Stance.NEEDS, True)
    return Reading(Stance.REJECTS if Tag.WORD in tags(words) else None, False)


def _of_bare_date(words: Tokens, is_asked_for: bool) -> Reading:
    said = " ".join(token.text for token in words)
    if _ELSEWHERE.search(said) and (Tag.AUX in tags(words) or (unknown_words(words) and not is_asked_for)):
        return Reading(Stance.REJECTS, True)
    if unknown_words(words) and not is_asked_for:
        return Reading(Stance.REJECTS, bool(_OWN_PLANS.search(said)) and not _UNSETTLED.search(said))
    if tags(words) & {Tag.PERSON, Tag.AUX} and not is_asked_for:
        return Reading(Stance.REJECTS, False)
    is_offered = is_asked_for or said in ("any", "any time", "for me")
    return Reading(Stance.NEEDS, True) if is_offered else Reading(None, False)


def _side(tokens: Sequence[Token]) -> _Side:
    cued = [(at, cue) for at, token in enumerate(tokens) if (cue := cue_of(token)) and cue is not Cue.HEDGE]
    negatives = [cue for _, cue in cued if cue in NEGATIVE]
    if not negatives:
        return _Side.FOR if cued else _Side.NOTHING
    if any(cue_of(one) is Cue.NOT and other.text in ("just", "only") for one, other in pairwise(tokens)):
        return _Side.UNCLEAR  # "I don't just want it"
    if Cue.WITHOUT in negatives[1:]:
        return (
            _Side.INSISTS
            if len(negatives) == 2 and negatives[0] not in (Cue.ALLERGY, Cue.WITHOUT)
            else _Side.UNCLEAR
        )
    if negatives.count(Cue.NOT) > 1 or (negatives[0] is Cue.WITHOUT and len(negatives) > 1):
        return _Side.UNCLEAR
    for (at, cue), (next_at, next_cue) in pairwise(cued):
        is_denied = cue is Cue.NOT and tags(tokens[at + 1 : next_at]) <= _BETWEEN_A_VERB_AND_ITS_NOT
        if is_denied and (next_cue in NEGATIVE or tokens[next_at].tag is Tag.NEED):
            is_plain = tokens[at].tag is Tag.DONT and not tokens[at].text.startswith("can")
            is_plain |= tokens[at].text == "not" or tokens[next_at].text == "need"
            return (
                _Side.SHRUGS if is_plain and len(negatives) == 1 + (next_cue in NEGATIVE) else _Side.UNCLEAR
            )
        if cue in (Cue.WAIVE, Cue.ACCEPT) and next_cue is Cue.REFUSE:  # "happy to skip"
            return _Side.UNCLEAR
        if (
            cue is Cue.ACCEPT and next_cue is Cue.WITHOUT and tokens[next_at].tag is Tag.WITHOUT
        ):  # "fine without"
            return _Side.UNCLEAR
        if cue is Cue.REFUSE and next_cue is Cue.NOT:  # "dealbreakers: no pets"
            return _Side.UNCLEAR
    return _Side.AGAINST
