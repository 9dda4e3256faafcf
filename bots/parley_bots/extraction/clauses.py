"""Cuts tokens into clauses, each with one head: a thing, an amount, or a word for flexibility."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from parley_bots.extraction.tokens import (
    ABSENCES,
    BOUNDS,
    CUES,
    LINKS,
    LINKS_BY_STRENGTH,
    NEGATIONS,
    NOUNS,
    TEMPERS,
    Tag,
    Token,
    tags,
)

Tokens = tuple[Token, ...]

_HEADS = NOUNS | TEMPERS | {Tag.AMOUNT}
_GLUE = frozenset({Tag.PREPOSITION, Tag.ARTICLE, Tag.TO})
_ENDS_A_WHATEVER = LINKS | NEGATIONS | ABSENCES | BOUNDS | {Tag.NEED, Tag.AMOUNT}
_ASIDES = frozenset({Tag.FILLER, Tag.COURTESY, Tag.TOO, Tag.RATE})


@dataclass(frozen=True, slots=True)
class Clause:
    """In "I'd like a pool if possible", the head is "pool", and `before` and `after` are the rest."""

    links: frozenset[Tag]
    """All that stands between this clause and the one before."""
    before: Tokens
    head: Tokens
    after: Tokens
    start: int
    end: int
    subject: Tokens = ()
    """What the clause is said of: "laptop" in "laptop must have HDMI"."""
    is_clear: bool = True
    """False once it is known to be open to two readings."""

    @property
    def link(self) -> Tag:
        return max(self.links, key=LINKS_BY_STRENGTH.index, default=Tag.RUN_ON)

    @property
    def size(self) -> int:
        return len(self.subject) + len(self.before) + len(self.head) + len(self.after)

    @property
    def is_thing(self) -> bool:
        return bool(self.head) and self.head[0].tag in NOUNS

    @property
    def is_amount(self) -> bool:
        return bool(self.head) and self.head[0].tag is Tag.AMOUNT

    @property
    def is_temper(self) -> bool:
        return bool(self.head) and self.head[0].tag in TEMPERS

    @property
    def is_topic(self) -> bool:
        return len(self.head) == 1 and self.head[0].tag is Tag.TOPIC

    @property
    def is_negative(self) -> bool:
        return bool(self.leading_cues & NEGATIONS)

    @property
    def opener(self) -> Tag | None:
        return self.before[0].tag if self.before else None

    @property
    def leading_cues(self) -> set[Tag]:
        return tags(self.before) & CUES

    @property
    def trailing_cues(self) -> set[Tag]:
        return tags(self.after) & CUES

    @property
    def is_bare(self) -> bool:
        """A thing with nothing said about it."""
        said = tags(self.before + self.after) & (CUES | {Tag.PERSON, Tag.AUX})
        return self.is_thing and not said


def cut_clauses(tokens: Sequence[Token]) -> Iterator[Clause]:
    at, links = 0, {Tag.PARAGRAPH}
    while at < len(tokens):
        head = _skip(tokens, at, lambda token: token.tag not in _HEADS | LINKS)
        after = _end_of_head(tokens, head)
        end = _end_of_clause(tokens, at, head, after)
        if end > at:
            parts = tuple(tokens[at:head]), tuple(tokens[head:after]), tuple(tokens[after:end])
            yield Clause(frozenset(links), *parts, tokens[at].start, tokens[end - 1].end)
        at = _skip(tokens, end, lambda token: token.tag in LINKS)
        links = tags(tokens[end:at])


def _skip(tokens: Sequence[Token], at: int, passes: Callable[[Token], bool]) -> int:
    while at < len(tokens) and passes(tokens[at]):
        at += 1
    return at


def _end_of_head(tokens: Sequence[Token], head: int) -> int:
    if head == len(tokens) or tokens[head].tag in LINKS:
        return head
    if tokens[head].tag not in NOUNS:
        return head + 1
    end = _skip(tokens, head, lambda token: token.tag in NOUNS | _GLUE)
    while tokens[end - 1].tag in _GLUE:
        end -= 1
    return end


def _end_of_clause(tokens: Sequence[Token], start: int, head: int, after: int) -> int:
    """Shares out the words between this head and the next, for writers who leave out the comma."""
    if head == after:
        return after
    if tokens[head].tag not in NOUNS:
        after = _end_of_complement(tokens, after)
    following = _skip(tokens, after, lambda token: token.tag not in _HEADS | LINKS)
    if following == len(tokens) or tokens[following].tag in LINKS:
        return following
    # "200 min 500 max", but "min 200 max 500"
    takes_bound = tokens[head].tag is Tag.AMOUNT and (
        tokens[following].tag is not Tag.AMOUNT or not tags(tokens[start:head]) & BOUNDS
    )
    end = after
    for at in range(after, following):
        token = tokens[at]
        if token.tag is Tag.PERSON:
            break
        if token.trails or (takes_bound and token.tag in (Tag.AT_MOST, Tag.AT_LEAST)):
            end, takes_bound = at + 1, False
        elif at == end and token.tag in _ASIDES:
            end += 1
        elif end > after and tokens[end - 1].tag not in _ASIDES:
            break
    return end


def _end_of_complement(tokens: Sequence[Token], after: int) -> int:
    """Takes in "for the hotel" after an amount, and "on dates" after "flexible"."""
    if tokens[after - 1].text.endswith(("whatever", "where", "what", "which")):  # "whatever the group wants"
        return _skip(tokens, after, lambda token: token.tag not in _ENDS_A_WHATEVER)
    at = _skip(tokens, after, lambda token: token.tag in _ASIDES)
    if at + 1 < len(tokens) and (tokens[at].tag is Tag.PREPOSITION or tokens[at].text == "including"):
        noun = _skip(tokens, at + 1, lambda token: token.tag is Tag.ARTICLE)
        if noun < len(tokens) and tokens[noun].tag in NOUNS:
            return _end_of_head(tokens, noun)
    return after
