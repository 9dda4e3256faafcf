"""Which unknown words beside a mention may be passed over. Any other may be a need, or reverse this one."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from parley_bots.extraction.grounding.matters import Matter, is_about
from parley_bots.extraction.grounding.mentions import Mention
from parley_bots.extraction.grounding.passages import Cue, Tokens, cue_of, cues_in, unknown_words, words_in
from parley_bots.extraction.grounding.word_lists import suggestions, word_list
from parley_bots.extraction.tokens import Tag, Token, tags
from parley_games.council.matching.periods import as_phrase

_VERBS = ("has", "have", "needs", "hates", "uses", "gets")
_LONGEST_SUBJECT = 3
_NARROWING = frozenset({Tag.PREPOSITION, Tag.WITH, Tag.TO, Tag.AUX, Tag.ARTICLE})
_OTHERS = ("everyone", "everybody", "you", "them", "some")
_LASTING = ("till", "til", "until", "for", "since")
_ALSO = ("too", "also", "either", "both")


def is_all_read(before: Tokens, mention: Mention, after: Tokens, is_firm: bool) -> bool:
    """`is_firm` is for a refusal or a condition, which more words can narrow but seldom widen."""
    if mention.is_date:
        after = after[2:] if [each.text for each in after[:2]] == ["that", "week"] else after
        if has_relative_time([each for each in before + after if each.text not in _ALSO]):
            return False
        if is_firm and all(_is_an_engagement(side) for side in (before, after)):
            return True
    elif is_firm:
        after = _without_its_duration(after)
        before = _without_its_adjective(before) if mention.implies else before
        after = _without_its_noun(after) if mention.kind == "features" else after
    unknown = unexplained(before + after, mention, is_firm)
    said = {each.text for each in unknown}
    if not is_firm:
        return not unknown and _is_plain(before, mention, after)
    if said & word_list("reversing") or (said & suggestions().keys() and not mention.is_date):
        return not unknown
    if set(unknown) <= {*_subject(before), *_denied_verbs(before), *_predicate(after)}:
        return True
    clause = " ".join(each.text for each in before + after)
    return not mention.is_date and is_about(clause, {Matter.NOTHING, Matter.REACTION, Matter.DISLIKE})


def unexplained(tokens: Sequence[Token], mention: Mention, is_firm: bool) -> list[Token]:
    """The unknown words that are no reason for what is asked."""
    reasons = mention.reasons | word_list("harms") | word_list("reasons") if is_firm else mention.reasons
    return [each for each in unknown_words(tokens) if each.text not in reasons]


def has_relative_time(tokens: Sequence[Token]) -> bool:
    relative = word_list("relative") | word_list("leaving") | word_list("returning")
    return any(token.text in relative or token.tag is Tag.NUMBER for token in tokens)


def _without_its_duration(after: Tokens) -> Tokens:
    """The need of "on crutches till March" is taken to last, which is the safe way to be wrong."""
    for at, token in enumerate(after):
        if token.text in _LASTING and all(map(_is_of_time, unknown_words(after[at + 1 :]))):
            return after[:at]
    return after


def _without_its_adjective(before: Tokens) -> Tokens:
    """Whoever uses "a manual wheelchair" uses a wheelchair."""
    has_one = [each.tag for each in before[-2:]] == [Tag.ARTICLE, Tag.WORD]
    return before[:-1] if has_one and before[-1].text not in suggestions() else before


def _without_its_noun(after: Tokens) -> Tokens:
    """The "travel" of "no overnight travel" only narrows the refusal."""
    is_one_noun = unknown_words(after) == list(after[:1]) and suggestions().keys().isdisjoint(words_in(after))
    return after[1:] if is_one_noun else after


def _is_of_time(token: Token) -> bool:
    return token.tag is Tag.NUMBER or token.text in word_list("relative") or bool(as_phrase(token.text))


def _is_plain(before: Tokens, mention: Mention, after: Tokens) -> bool:
    """A refusal read as a wish does most harm, so even small talk may not come between a wish and its thing.

    "I have to be careful with peanuts" has no word that is unknown.
    """
    first_cue = next((at for at, token in enumerate(before) if cue_of(token)), 0)
    is_hazard = not mention.is_date and mention.kind != "features"
    words = (*before[first_cue:], *(after if is_hazard else ()))
    is_for_others = any(each.text in _OTHERS and lead.text == "for" for lead, each in pairwise(after))
    has_a_proviso = len(cues_in(after)) > 2
    if is_for_others or has_a_proviso or (is_hazard and Tag.TO in tags(words)):
        return False
    return all(token.tag is not Tag.WORD or token.text in word_list("plain") for token in words)


def _is_an_engagement(side: Tokens) -> bool:
    """What keeps someone busy is their own affair."""
    return set(cues_in(side)) <= {Cue.BUSY, Cue.NEED} or not unknown_words(side)


def _subject(before: Tokens) -> Tokens:
    """Whose need it is: "my niece Ava is allergic to"."""
    for at, token in enumerate(before):
        if token.tag in (Tag.AUX, Tag.DONT) or token.text in _VERBS or token.text.endswith("not do"):
            return before[:at] if len(unknown_words(before[:at])) <= _LONGEST_SUBJECT else ()
        if cue_of(token):
            break
    return ()


def _denied_verbs(before: Tokens) -> Iterator[Token]:
    """As in "won't stomach" and "not sharing"."""
    for token, following in pairwise(before):
        is_participle = following.text.endswith(("ing", "ed"))
        if token.tag is Tag.DONT or (token.text in ("not", "never") and is_participle):
            yield following


def _predicate(after: Tokens) -> Iterator[Token]:
    """What is said of the thing, up to where another statement may begin: "with strangers"."""
    has_begun = False
    for token in after:
        if token.text in ("i", "we") or (cue_of(token) and not token.trails):
            return
        has_begun |= token.tag in _NARROWING or token.text in word_list("harms")
        if has_begun:
            yield token
