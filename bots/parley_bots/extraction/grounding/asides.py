"""Remarks in unknown words that go with a request: "no board games, last time ended in tears"."""

from parley_bots.extraction.grounding.mentions import Mention
from parley_bots.extraction.grounding.passages import Cue, Passage, names_a_harm, unknown_words, words_in
from parley_bots.extraction.grounding.word_lists import suggestions, word_list
from parley_bots.extraction.tokens import Tag, Token
from parley_games.council.matching.periods import find_phrases

_PLAIN_LINKS = frozenset({Tag.COMMA, Tag.DASH, Tag.STOP})


def is_an_aside(remark: Passage, link: Token, mention: Mention) -> bool:
    """Whether it can only be the reason for a firm request about this mention.

    What is said of a person in the present may be a second need ("I have a pacemaker"), so that is never one,
    unless it is what keeps them from a date.
    """
    said = words_in(remark.words)
    may_ask = remark.is_for_the_grammar or not remark.cues <= {Cue.HEDGE, Cue.BUSY}
    if may_ask or link.tag not in _PLAIN_LINKS or not word_list("adding").isdisjoint(said):
        return False
    if mention.is_date:
        names_a_time = any(find_phrases(" ".join(said))) or not word_list("shifting").isdisjoint(said)
        return link.tag is not Tag.STOP and len(said) > 2 and not (names_a_time or _has_a_bare_number(remark))
    if names_a_harm(remark.words) or (suggestions().keys() & said) - mention.reasons:
        return False
    return not word_list("past").isdisjoint(said) or said[:2] == ["it", "is"] or said[:1] == ["its"]


def _has_a_bare_number(remark: Passage) -> bool:
    """It may be a day, as in "away 13-14" and not in "3 hours away"."""
    nouns = {each for each in unknown_words(remark.words) if each.tag is Tag.WORD}
    following = (*remark.words[1:], None)
    return any(
        one.tag is Tag.NUMBER and other not in nouns
        for one, other in zip(remark.words, following, strict=True)
    )
