"""The tables of patterns.toml."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal

from parley_games.matching.vocabulary import split_list
from parley_games.matching.words import key_of

Stance = Literal["must_have", "reject"]

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
WORDS = {name: frozenset(words.split()) for name, words in _DATA["words"].items()}
CONDITIONS: dict[str, tuple[str, Stance]] = {
    key_of(phrase): (term, stance)
    for stance, terms in _DATA["conditions"].items()
    for term, phrases in terms.items()
    for phrase in split_list(phrases)
}


def has_word(kind: str, text: str) -> bool:
    return not WORDS[kind].isdisjoint(re.findall(r"[a-z]+", text))


def has_only(kind: str, text: str) -> bool:
    return WORDS[kind].issuperset(re.findall(r"[^\s,:/()~+=-]+", text))


def matches(clause: str) -> Iterator[tuple[str, str]]:
    """The kind of each pattern that fits the whole clause, and what stands for its X."""
    for kind, pattern in _patterns():
        if found := pattern.fullmatch(clause):
            yield kind, next(filter(None, found.groups()), "")


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    def compiled(pattern: str) -> re.Pattern[str]:
        pattern = re.sub(r"<(\w+)>", lambda part: f"(?:{_DATA['parts'][part[1]]})", pattern)
        return re.compile(pattern.replace("X", "(.+?)").replace("Y", r"(?:the |an? )?[\w'-]+"))

    return [(kind, compiled(each)) for kind, patterns in _DATA["patterns"].items() for each in patterns]
