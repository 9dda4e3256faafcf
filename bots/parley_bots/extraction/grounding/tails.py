"""Parts a finished request from what runs on after it: "need a projector | for the accounts"."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from parley_bots.extraction.grounding.passages import (
    NEGATIVE,
    PADDING,
    Cue,
    Passage,
    Tokens,
    cues_in,
    unknown_words,
)
from parley_bots.extraction.tokens import NOUNS, Tag, Token, tags


def with_tails_apart(passages: Iterable[Passage]) -> Iterator[Passage]:
    for passage in passages:
        mention, after = passage.mention, passage.after
        at = next((at for at, each in enumerate(after) if each.tag not in PADDING), len(after))
        tail = after[at:]
        if not mention or mention.is_date or not unknown_words(tail):
            yield passage
            continue
        is_purpose = mention.kind != "allergens" and _is_a_purpose(passage.before, tail)
        if not (is_purpose or _is_another_clause(passage.before, tail)):
            yield passage
            continue
        yield replace(passage, after=after[:at], end=after[at - 1].end if at else mention.end)
        link = Token(Tag.COMMA, "for" if is_purpose else "", tail[0].start, tail[0].start)
        yield Passage(link, tail, None, (), tail[0].start, passage.end)


def _is_a_purpose(before: Tokens, tail: Tokens) -> bool:
    """ "Need a kitchen to cook in" gives one, and "need the music to stop" does not."""
    cues = set(cues_in(before))
    if Cue.NEED not in cues or cues & NEGATIVE or cues_in(tail):
        return False
    return tail[0].text == "for" or (tail[0].tag is Tag.TO and before[-1].text in ("a", "an"))


def _is_another_clause(before: Tokens, tail: Tokens) -> bool:
    """As in "no heights no hiking" and "need wifi I work remotely"."""
    if tail[0].text == "no":
        return Cue.NOT in cues_in(before) and bool(tags(tail[1:2]) & NOUNS)
    return bool(cues_in(before)) and tail[0].text in ("i", "we")
