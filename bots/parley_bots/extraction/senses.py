"""Settles, from their neighbours, the tokens that have two senses: "max 500" and "max 5 people"."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

from parley_bots.extraction.lexicon import word_set
from parley_bots.extraction.tokens import (
    ATTITUDES,
    BOUNDS,
    CONJUNCTIONS,
    CUES,
    LINKS,
    NEGATIONS,
    NOUNS,
    PAUSES,
    TEMPERS,
    Figure,
    Tag,
    Token,
    tags,
)

_REACH = 8
_RESOLUTIONS = frozenset({"4 k", "8 k"})
_OPENS_THING = NOUNS | {Tag.ARTICLE, Tag.TOO, Tag.PREPOSITION}
# As in "budget hotels", "under 3 hours", "firm mattress" and "weekly cleaning".
_ALSO_ADJECTIVES = BOUNDS | TEMPERS | {Tag.BUDGET, Tag.RATE}


def settle_senses(tokens: Sequence[Token]) -> list[Token]:
    settled = list(tokens)
    for at, token in enumerate(tokens):
        if token.figure and _is_money(_Context(tokens, at), token.figure):
            settled[at] = replace(token, tag=Tag.AMOUNT)
    # Backwards, since a word that turns out to be part of a thing can draw in the one before it.
    for at in reversed(range(len(settled))):
        if settled[at].tag not in NOUNS and (tag := _other_sense(_Context(settled, at))):
            settled[at] = replace(settled[at], tag=tag, trails=False)
    return settled


class _Context:
    """A token with its neighbours in the clause, nearest first. A label counts: "Budget: 500"."""

    def __init__(self, tokens: Sequence[Token], at: int) -> None:
        self.token = tokens[at]
        before = tokens[max(at - _REACH, 0) : at][::-1]
        self.previous = before[0].tag if before else None
        self.touches_previous = bool(before) and before[0].end == self.token.start
        if self.previous in LINKS - CONJUNCTIONS and _is_label(before[1:]):
            before = before[1:]
        self.before = [token for token in takewhile(_is_in_clause, before) if token.tag not in PAUSES]
        self.after = list(takewhile(lambda token: token.tag not in LINKS, tokens[at + 1 : at + 1 + _REACH]))
        self.following = self.after[0].tag if self.after else None
        self.next_word = self.after[0].text if self.after else ""
        self.precedes_colon = Tag.COLON in tags(tokens[at + 1 : at + 2])

    @property
    def follows_an_attitude(self) -> bool:
        lead = takewhile(lambda token: token.tag not in NOUNS - {Tag.TOPIC}, self.before)
        return bool(tags(lead) & ATTITUDES)


def _is_in_clause(token: Token) -> bool:
    return token.tag not in LINKS or token.tag in PAUSES


def _is_label(backwards: Sequence[Token]) -> bool:
    found = tags(takewhile(_is_in_clause, backwards))
    return bool(found & {Tag.BUDGET, Tag.AT_MOST, Tag.AT_LEAST}) and not found & {*NOUNS, Tag.AMOUNT}


def _up_to_a_noun(tokens: Iterable[Token]) -> list[Token]:
    return list(takewhile(lambda token: token.tag not in NOUNS, tokens))


def _is_money(context: _Context, figure: Figure) -> bool:
    text, lead = context.token.text, _up_to_a_noun(context.before)
    if figure.currency:
        words = {token.text for token in context.before + context.after[:2]}
        return not ("pound" in text and words & word_set("weighing"))
    if context.next_word in word_set("units"):
        return False
    if context.following in NOUNS:
        # It counts that noun, unless the writer ran on: "budget 5000 beach please".
        counts = context.next_word.endswith("s") or text in _RESOLUTIONS or figure.value < 1000
        return not counts and bool(tags(lead) & {Tag.BUDGET, Tag.AT_MOST, Tag.UNDER})

    near = tags(lead + _up_to_a_noun(context.after))
    if lead and lead[0].text in ("for", "by", "in") and not near & BOUNDS:
        return False
    if near & {Tag.BUDGET, Tag.STRETCH}:
        return figure.value >= 10 or bool(near & BOUNDS)
    is_minutes = context.next_word == "min" and figure.value < 100
    if is_minutes or any(token.text in word_set("measures") for token in context.before):
        return False
    if text in _RESOLUTIONS:
        return bool(near & {Tag.AT_MOST, Tag.UNDER, Tag.OVER, Tag.RATE})
    if near & {*BOUNDS, Tag.RATE}:
        return figure.value > 12  # up to there, it is more often an hour or a head count
    is_year = text.isdigit() and 2020 < figure.value < 2040
    is_head_count = [token.text for token in lead[:2]] == ["are", "we"]
    stands_alone = lead == context.before and not near & {Tag.NEED, Tag.MUST} and not is_head_count
    return stands_alone and figure.value >= 100 and not is_year


def _other_sense(context: _Context) -> Tag | None:
    previous, following, before = context.previous, context.following, tags(context.before)
    match context.token.text:
        case "+" if context.touches_previous and previous in (Tag.AMOUNT, Tag.NUMBER):
            return Tag.AT_LEAST if previous is Tag.AMOUNT else Tag.WORD
        case "am" if previous is Tag.NUMBER:
            return Tag.WORD
        case "from" if following is Tag.AMOUNT:
            return Tag.AT_LEAST
        case "like" | "say" if following is Tag.AMOUNT:
            return Tag.FILLER
        case "no more" if following is None:
            return Tag.AT_MOST
        case "draw the line at" if following is Tag.AMOUNT:
            return Tag.AT_MOST
        case "than" if previous in NOUNS and following is Tag.NUMBER:  # shorter than 10 km
            return Tag.WORD
        case "but" if following in _OPENS_THING and _is_any(context.before):  # any cuisine but Thai
            return Tag.EXCEPT
        case "like" if previous in NOUNS and before & (ATTITUDES | NEGATIONS):  # no shellfish like prawns
            return Tag.AND
        case "over" if Tag.LIKE in before and not {Tag.AMOUNT, Tag.NUMBER} & tags(context.after[:2]):
            return Tag.THAN
        case "over" if previous in NOUNS and following is Tag.WORD:  # trains over planes
            return Tag.THAN
        case "with" if previous is Tag.VAGUE and not before & {*ATTITUDES, *NEGATIONS, Tag.REMARK}:
            return None if tags(context.after) & CUES else Tag.WANT  # something with a pool
        case "only" if previous in NOUNS and following in NOUNS:  # adults only hotel
            return Tag.WORD
        case "optional" if context.precedes_colon and not before:  # it heads a list of wishes
            return Tag.LIKE
        case "yet" if following is None:
            return Tag.REMARK
        case "go to" if following is Tag.AMOUNT and not before & NEGATIONS:
            return Tag.STRETCH
        case _ if context.token.tag is Tag.EXCEPT and following in (Tag.PERSON, Tag.NO, Tag.DONT):
            return Tag.BUT  # I'll eat anything but I hate olives
        case "do" if before & {Tag.LIKE, Tag.TO, Tag.NO}:
            return Tag.USE
        case "provided" if following and previous is not Tag.AUX:
            return Tag.NEED
        case "is not" | "are not" if following in _OPENS_THING and context.follows_an_attitude:
            return Tag.NO  # as long as it's not sushi
        case "if" | "had" | "was" | "were" if context.follows_an_attitude and _is_supposed(context):
            return Tag.USE  # it would be great if it had a terrace
        case "❌" | "🚫" | "👎" | "⛔" | "✅" | "👍" if previous in NOUNS and following in NOUNS:
            return Tag.REMARK  # it could mark either neighbour
    return Tag.WORD if _is_part_of_a_thing(context) else None


def _is_any(before: Sequence[Token]) -> bool:
    """Whether the clause so far ends in "any X" or "fine with anything", and not "I don't want any X"."""
    is_general = any("any" in token.text.split() or token.text.endswith("anything") for token in before[:3])
    return is_general and not tags(before) & NEGATIONS


def _is_supposed(context: _Context) -> bool:
    return any(token.text.startswith(("if", "rather")) for token in (context.token, *context.before))


def _is_part_of_a_thing(context: _Context) -> bool:
    token, after = context.token, context.after
    is_near_money = Tag.AMOUNT in tags(after)
    if token.text in word_set("also_nouns") and context.previous in NOUNS and not is_near_money:
        return True
    if token.tag not in _ALSO_ADJECTIVES or context.previous in (Tag.AMOUNT, Tag.RATE):
        return False
    is_measure = token.tag in BOUNDS and not is_near_money and bool(tags(after[:2]) & NOUNS)
    is_adjective = context.following in NOUNS and " " not in token.text and Tag.AMOUNT not in tags(after[:4])
    return is_measure or is_adjective
