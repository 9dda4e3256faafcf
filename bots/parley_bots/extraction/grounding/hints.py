"""Words that pass for small talk but hint at a need, which no constraint then states: "I'm skint"."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from parley_bots.extraction.grounding.passages import Cue, Passage, words_in
from parley_bots.extraction.lexicon import read_table
from parley_bots.extraction.tokens import Tag, tags
from parley_games.council.matching.index import OptionIndex
from parley_protocol.constraints import Constraints
from parley_protocol.council import Issue

_MATTER_OF_TOPIC = {"allergens": "food", "diets": "food", "access": "access"}
_CONSENT = frozenset({Tag.ACCEPT, Tag.WAIVE, Tag.LIKE, Tag.COURTESY, Tag.FLEXIBLE, Tag.MODERATE})
_UNSPOKEN = re.compile(
    r"\b(?:(?:some|any)(?:where|thing)|wherever|a place) (?:\w+ ){1,3}can\b[^.,;!?\n]*", re.I
)
_DENIALS = frozenset({Tag.NO, Tag.DONT})


def unanswered_hints(
    text: str, passages: Sequence[Passage], found: Constraints, issues: Sequence[Issue], index: OptionIndex
) -> Iterator[str]:
    """The clauses that raise a matter on which `found` is silent, or the whole text if it gave nothing."""
    open_matters = _at_stake(issues, index) - _answered(found, index)
    clauses = [text[each.start : each.end] for each in passages if _raised(each) & open_matters]
    if not (found.must_have or found.reject):
        clauses += _UNSPOKEN.findall(text)  # "somewhere my nan can get into"
    yield from (each for each in clauses if not any(each in c or c in each for c in found.unparsed))
    if not clauses and found == Constraints() and text.strip() and not any(map(consents, passages)):
        yield text.strip()


def _raised(passage: Passage) -> set[str]:
    if Cue.WAIVE in passage.cues or (Tag.NO in tags(passage.words[:1]) and Cue.NEED in passage.cues):
        return set()  # "no dietary requirements"
    words = set(words_in(each for each in passage.words if each.tag not in _CONSENT))
    return {matter for matter, signs in _matters().items() if not words.isdisjoint(signs)}


def _at_stake(issues: Sequence[Issue], index: OptionIndex) -> set[str]:
    """With no options yet, anything may be."""
    if not issues:
        return set(_matters())
    matters = {"money"} if index.has_prices else set()
    for schedule in index.schedules:
        matters |= {"dates"} if schedule.has_dates else {"food", "access"}
    return matters


def _answered(found: Constraints, index: OptionIndex) -> set[str]:
    matters = set() if found.budget_max is None else {"money"}
    for term in (*found.must_have, *found.reject, *found.preferences):
        if any(each.basis == "date" for each in index.find(term).values()):
            matters.add("dates")
        elif matter := _MATTER_OF_TOPIC.get(index.topic(term)):
            matters.add(matter)
    return matters


def consents(passage: Passage) -> bool:
    """To ask for nothing takes a word that says so: "the usual" and "me too" may ask for a lot."""
    said = tags(passage.words)
    is_yes = any(each.text == "yes" for each in passage.words)
    return is_yes or bool(passage.mention) or not said.isdisjoint(_CONSENT | _DENIALS)


@cache
def _matters() -> dict[str, frozenset[str]]:
    return {
        name: frozenset(row.split()) for name, row in read_table("grounding/hints.toml")["matters"].items()
    }
