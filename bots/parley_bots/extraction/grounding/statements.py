"""What a text asks of each thing that it mentions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from parley_bots.extraction.grounding.leftovers import has_relative_time
from parley_bots.extraction.grounding.lists import in_its_list
from parley_bots.extraction.grounding.matters import Matter, is_about
from parley_bots.extraction.grounding.mentions import Mention
from parley_bots.extraction.grounding.passages import NEGATIVE, Cue, Passage, names_a_harm, unknown_words
from parley_bots.extraction.grounding.stances import read_stance
from parley_bots.extraction.grounding.word_lists import comforts
from parley_bots.extraction.grounding.working_days import guess_from_work, is_for_work
from parley_bots.extraction.stance import Stance
from parley_bots.extraction.tokens import Tag, tags
from parley_games.council.matching.index import OptionIndex

_SENTENCE_ENDS = frozenset({Tag.STOP, Tag.LINE, Tag.PARAGRAPH, Tag.QUESTION, Tag.SEMICOLON})
_EMPTY = frozenset({Tag.WITH, Tag.ARTICLE, Tag.FILLER})


@dataclass(frozen=True, slots=True)
class Statement:
    mention: Mention
    stance: Stance | None
    is_sure: bool
    """If not, the stance is a guess."""
    start: int
    end: int
    cues: set[Cue]
    is_alternative: bool
    """It follows the statement before with "or", or stands in a list of which nothing is said."""
    is_exclusive: bool
    """As "only Saturday works" is."""

    @property
    def is_demand(self) -> bool:
        return self.is_sure and self.stance in (Stance.NEEDS, Stance.REJECTS)


def statements_in(text: str, passages: Sequence[Passage], index: OptionIndex) -> dict[int, Statement]:
    """By the number of their passage."""
    listed = [in_its_list(passages, at) for at in range(len(passages))]
    for_work = is_for_work(index.issue_names)
    read = {at: _statement(listed, at, text, for_work) for at, each in enumerate(listed) if each.mention}
    is_wish_list = _is_a_wish_list(passages, read)
    refused = {each.mention.term for each in read.values() if each.is_sure and each.stance is Stance.REJECTS}
    family = set[str]().union(*map(index.family, refused))
    for at, each in read.items():
        if each.is_sure or tags(listed[at].words) - _EMPTY or _is_asked(listed[at], text):
            continue
        if each.stance is Stance.REJECTS:  # "nut allergy, peanuts especially"
            read[at] = replace(each, is_sure=not family.isdisjoint(index.things(each.mention.term)))
        elif each.stance:
            continue
        elif partner := _listed_date(passages, read, at):
            read[at] = replace(each, stance=partner.stance, is_sure=True, is_exclusive=partner.is_exclusive)
        elif is_wish_list and listed[at].link.tag is not Tag.OR and _is_a_comfort(each.mention, index):
            read[at] = replace(each, stance=Stance.NEEDS, is_sure=True)
    return read | {at: replace(read[at], is_sure=True) for at in _anchors(read)}


def _statement(passages: Sequence[Passage], at: int, text: str, for_work: bool) -> Statement:
    passage = passages[at]
    assert passage.mention
    stance, is_sure = read_stance(passage.before, passage.mention, passage.after)
    earlier = passages[at - 1] if at and passage.link.tag not in _SENTENCE_ENDS else None
    if earlier and Tag.EXCEPT in tags(passage.before[:1]) and earlier.cues & NEGATIVE:  # "no meat bar fish"
        stance, is_sure = Stance.NEEDS if passage.mention.is_date else None, False
    if _is_a_condition(passage, passages[at + 1 : at + 2]):
        stance, is_sure = Stance.NEEDS, False
    if passage.mention.is_date:
        is_sure = is_sure or (stance is Stance.REJECTS and _names_an_engagement(passage))
        if guess := guess_from_work(passage, stance, for_work):
            stance, is_sure = guess, False
    is_question = _is_asked(passage, text) and stance is not Stance.REJECTS and not passage.mention.implies
    return Statement(
        passage.mention,
        stance,
        is_sure and not is_question,
        passage.start,
        passage.end,
        passage.cues,
        is_alternative=passage.link.tag is Tag.OR
        and bool(earlier and earlier.mention)
        and not passage.cues & NEGATIVE,
        is_exclusive=bool(passage.cues & {Cue.NEED, Cue.WITHOUT}),
    )


def _is_asked(passage: Passage, text: str) -> bool:
    return text[passage.end :].lstrip(" ")[:1] == "?"


def _is_a_condition(passage: Passage, following: Sequence[Passage]) -> bool:
    """ "No lift, no booking" asks for one, and "no nuts, or I'm out" does not."""
    is_threat = any(
        Tag.NO_DEAL in tags(each.words) and not each.mention and each.link.tag is not Tag.OR
        for each in following
    )
    can_be_wanted = (
        passage.mention is not None and passage.mention.kind != "allergens" and not passage.mention.is_date
    )
    return is_threat and can_be_wanted and Tag.NO in tags(passage.before)


def _names_an_engagement(passage: Passage) -> bool:
    """As "Wednesdays are hockey" is."""
    said = " ".join(each.text for each in unknown_words(passage.words))
    is_plain = passage.cues <= {Cue.BUSY} and not has_relative_time(passage.words)
    return bool(said) and is_plain and is_about(said, {Matter.ENGAGEMENT})


def _listed_date(passages: Sequence[Passage], read: Mapping[int, Statement], at: int) -> Statement | None:
    """The sure statement that a bare date is joined to: "I teach Monday and Friday", "Wed or Thu please"."""
    for other in (at - 1, at + 1):
        partner, first, second = read.get(other), min(at, other), max(at, other)
        if partner and partner.is_sure and partner.mention.is_date and read[at].mention.is_date:
            is_joined = passages[second].link.tag in (Tag.AND, Tag.OR)
            if is_joined and not (passages[first].after or passages[second].before):
                return partner
    return None


def _is_a_wish_list(passages: Sequence[Passage], read: Mapping[int, Statement]) -> bool:
    """It asks for something and objects to nothing, as "own room, under £80" does."""
    if any(each.cues & NEGATIVE or names_a_harm(each.words) for each in passages):
        return False
    has_a_need = any(each.is_sure and each.stance is Stance.NEEDS for each in read.values())
    return has_a_need or any(each.has_amount for each in passages)


def _is_a_comfort(mention: Mention, index: OptionIndex) -> bool:
    return not mention.is_date and not index.things(mention.term).isdisjoint(comforts())


def _anchors(read: Mapping[int, Statement]) -> Iterator[int]:
    """Refusals of a day whose reach a bound goes on to give: "I fly on the 9th, so before then"."""
    for (at, anchor), (_, bound) in pairwise(read.items()):
        is_refused = anchor.mention.is_date and anchor.stance is Stance.REJECTS
        if is_refused and bound.mention.refers_back and bound.is_sure and anchor.cues <= {Cue.BUSY, Cue.NOT}:
            yield at
