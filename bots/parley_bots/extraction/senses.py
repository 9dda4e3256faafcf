"""Settles, from their neighbours, the tokens that have two senses: "max 500" and "max 5 people"."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from parley_bots.extraction.lexicon import word_set
from parley_bots.extraction.tokens import BOUNDS, CONJUNCTIONS, LINKS, NOUNS, TEMPERS, Tag, Token, tags

_REACH = 8
_WEIGHING = frozenset({"weight", "weigh", "weighs", "weighing", "lighter", "heavier"})
_RESOLUTIONS = frozenset({"4 k", "8 k"})
_SIGNS_OF_MONEY = frozenset({Tag.BUDGET, Tag.STRETCH})
# As in "budget hotels", "under 3 hours", "firm mattress", "weekly cleaning" and "ok wifi".
_ALSO_ADJECTIVES = BOUNDS | TEMPERS | {Tag.BUDGET, Tag.RATE}
_ALSO_NOUNS = frozenset(
    {"min", "range", "fee", "fees", "fare", "ceiling", "limit", "stand", "support", "tops"}
)
_PAUSES = frozenset({Tag.COLON, Tag.DASH, Tag.QUESTION})


def settle_senses(tokens: Sequence[Token]) -> list[Token]:
    settled = list(tokens)
    for at, token in enumerate(tokens):
        if token.figure and _is_money(token, *_neighbours(tokens, at)):
            settled[at] = replace(token, tag=Tag.AMOUNT)
    # Backwards, since a word that turns out to be part of a thing can draw in the one before it.
    for at in reversed(range(len(settled))):
        if tag := _other_sense(settled[at], *_neighbours(settled, at)):
            settled[at] = replace(settled[at], tag=tag)
    return settled


def _neighbours(tokens: Sequence[Token], at: int) -> tuple[list[Token], list[Token]]:
    """The tokens on each side in the same clause, nearest first. A label counts: "Budget: 500"."""
    before = tokens[max(at - _REACH, 0) : at][::-1]
    if before and before[0].tag in LINKS - CONJUNCTIONS and len(before) > 1 and _is_label(before[1:]):
        before = before[1:]
    after = tokens[at + 1 : at + 1 + _REACH]
    return (
        [token for token in takewhile(_is_within_clause, before) if token.tag not in _PAUSES],
        list(takewhile(lambda token: token.tag not in LINKS, after)),
    )


def _is_within_clause(token: Token) -> bool:
    return token.tag not in LINKS or token.tag in _PAUSES


def _is_label(backwards: Sequence[Token]) -> bool:
    found = tags(takewhile(_is_within_clause, backwards))
    return bool(found & {Tag.BUDGET, Tag.AT_MOST, Tag.AT_LEAST}) and not found & (NOUNS | {Tag.AMOUNT})


def _is_money(token: Token, before: list[Token], after: list[Token]) -> bool:
    assert token.figure
    words = {neighbour.text for neighbour in before}
    if token.figure.currency:
        return not ("pound" in token.text and words & _WEIGHING)
    lead = list(takewhile(lambda neighbour: neighbour.tag not in NOUNS, before))
    trail = list(takewhile(lambda neighbour: neighbour.tag not in NOUNS, after))
    near, value = tags(lead + trail), token.figure.value
    if after and (after[0].text in word_set("units") or after[0].text in ("of", "per")):
        return False
    if (
        after and after[0].tag in NOUNS
    ):  # it counts that noun, unless the writer ran on: "budget 5000 beach please"
        counts = after[0].text.endswith("s") or token.text in _RESOLUTIONS
        return not counts and value >= 1000 and bool(tags(lead) & {Tag.BUDGET, Tag.AT_MOST, Tag.UNDER})
    if lead and lead[0].text in ("for", "by", "in") and not near & BOUNDS:
        return False
    if near & _SIGNS_OF_MONEY:
        return value >= 10 or bool(near & BOUNDS)
    if words & word_set("measures") or (after and after[0].text == "min" and value < 100):
        return False
    if token.text in _RESOLUTIONS:
        return bool(near & {Tag.AT_MOST, Tag.UNDER, Tag.OVER, Tag.RATE})
    if near & (BOUNDS | {Tag.RATE}):
        return value >= 13  # below that, it is more often an hour or a head count
    is_year = token.text.isdigit() and 2020 < value < 2040
    return value >= 100 and len(lead) == len(before) and not is_year and not near & {Tag.NEED, Tag.MUST}


def _other_sense(token: Token, before: list[Token], after: list[Token]) -> Tag | None:
    previous = before[0].tag if before and before[0].end + 1 >= token.start else None
    following = after[0].tag if after else None
    if token.text == "+" and previous in (Tag.AMOUNT, Tag.NUMBER) and before[0].end == token.start:
        return Tag.AT_LEAST if previous is Tag.AMOUNT else Tag.WORD
    if token.text == "from" and following is Tag.AMOUNT:
        return Tag.AT_LEAST
    if token.text == "like" and following is Tag.AMOUNT:
        return Tag.FILLER
    if token.text == "over" and following is not Tag.NUMBER and Tag.LIKE in tags(before):
        return None if Tag.AMOUNT in tags(after) else Tag.THAN
    if token.text == "do" and previous is not None and tags(before) & {Tag.LIKE, Tag.TO, Tag.NO}:
        return Tag.USE
    if token.tag in _ALSO_ADJECTIVES and previous not in (Tag.AMOUNT, Tag.RATE):
        is_measure = token.tag in BOUNDS and Tag.AMOUNT not in tags(after) and tags(after[:2]) & NOUNS
        is_adjective = following in NOUNS and " " not in token.text and Tag.AMOUNT not in tags(after[:4])
        if is_measure or is_adjective:
            return Tag.WORD
    if token.text in _ALSO_NOUNS and previous in NOUNS and Tag.AMOUNT not in tags(after):
        return Tag.WORD
    return None
