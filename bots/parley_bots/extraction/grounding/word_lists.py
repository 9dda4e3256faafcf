"""The tables of cues.toml."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from parley_bots.extraction.lexicon import Lexicon, read_table
from parley_bots.extraction.stance import Stance
from parley_games.council.matching.vocabulary import split_list
from parley_games.council.matching.words import key_of

CUES = Lexicon("phrases.toml", "grounding/cues.toml")


class Demand(NamedTuple):
    term: str
    stance: Stance


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(_tables()["words"][name].split())


@cache
def conditions() -> dict[str, Demand]:
    """What people say of themselves, as a key, and what it stands for."""
    return {key_of(name): demand for demand, names in _rows(_tables()) for name in split_list(names)}


@cache
def suggestions() -> dict[str, list[Demand]]:
    """By word, what it may be the reason for."""
    found: dict[str, list[Demand]] = {}
    for demand, words in _rows(_tables()["suggests"]):
        for word in words.split():
            found.setdefault(word, []).append(demand)
    return found


@cache
def settling_terms() -> dict[str, list[str]]:
    """By matter, the things that settle it when somebody asks for or refuses one."""
    return {matter: split_list(terms) for matter, terms in _tables()["settles"].items()}


@cache
def comforts() -> frozenset[str]:
    return frozenset(map(key_of, split_list(_tables()["things"]["comforts"])))


def _rows(tables: dict[str, dict[str, str]]) -> Iterator[tuple[Demand, str]]:
    for heading, stance in (("needs", Stance.NEEDS), ("refusals", Stance.REJECTS)):
        yield from ((Demand(term, stance), row) for term, row in tables[heading].items())


@cache
def _tables() -> dict[str, Any]:
    return read_table("grounding/cues.toml")
