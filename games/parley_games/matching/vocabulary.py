"""What is known about things, from the files in data/. Each file is a topic, and has these tables:

names             other names for a thing
names_of_absence  names for being without it: "GF" is no gluten
kinds             what has a kind has the thing; what is free of the thing is free of every kind
signs             what usually means that it is there: satay, for peanuts. "no X" is the absence of X
hints             what means that it may be
against           what usually means that it is not
about.issues      words in the name of an issue that the topic always bears on
"""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from parley_games.matching.words import Word, key_of

Topic = Literal["allergens", "diets", "access", "features"]
Relation = Literal["kinds", "signs", "hints", "against"]
TOPICS: tuple[Topic, ...] = get_args(Topic)
DATA = Path(__file__).with_name("data")


class Name(NamedTuple):
    """One or more words of a text that name one thing, or its absence."""

    thing: str
    is_absent: bool
    start: int
    end: int


@cache
def _read(folder: Path, name: str) -> dict[str, Any]:
    return tomllib.loads((folder / f"{name}.toml").read_text(encoding="utf-8"))


def split_list(text: str) -> list[str]:
    return [item.strip() for item in re.split(r"[,\n]", text) if item.strip()]


@cache
def table(name: str, topics: tuple[Topic, ...] = TOPICS, folder: Path = DATA) -> dict[str, tuple[str, ...]]:
    """One table of these topics' files, as it is written."""
    rows = (row for topic in topics for row in _read(folder, topic).get(name, {}).items())
    return {thing: tuple(split_list(others)) for thing, others in rows}


class Vocabulary:
    """The built-in things, with a request's own aliases."""

    def __init__(self, aliases: Mapping[str, Sequence[str]], folder: Path) -> None:
        self.table = partial(table, folder=folder)
        self._phrases = {
            kind: frozenset(map(key_of, split_list(text))) for kind, text in _read(folder, "labels").items()
        }
        self._things: dict[str, str] = {}
        for relation in get_args(Relation):
            for thing, others in self.table(relation).items():
                self._things |= {key: key for key in map(_key_without_no, (thing, *others))}
        for thing, others in self.table("names").items():
            self._things |= dict.fromkeys(map(key_of, (thing, *others)), key_of(thing))
        for thing, given in aliases.items():
            self._join([key for key in map(key_of, (thing, *given)) if key])
        self._absences = {
            key_of(name): self._thing(thing)
            for thing, names in self.table("names_of_absence").items()
            for name in names
        }
        self._longest = max(key.count(" ") + 1 for key in (*self._things, *self._absences))
        self._related: dict[tuple[Relation, str], list[tuple[str, bool]]] = {}
        self._parents: dict[str, list[str]] = {}
        for relation in get_args(Relation):
            for thing, others in self.table(relation).items():
                related = [(self._thing(other), other.startswith("no ")) for other in others]
                self._related.setdefault((relation, self._thing(thing)), []).extend(related)
        for thing, kinds in self.table("kinds").items():
            for kind in kinds:
                self._parents.setdefault(self._thing(kind), []).append(self._thing(thing))
        self._topics = {
            kind: topic
            for topic in reversed(TOPICS)
            for thing in self.table("names", (topic,))
            for kind in self.with_kinds(self._thing(thing))
        }
        self._add_named_ingredients()

    def __contains__(self, thing: str) -> bool:
        return thing in self._things

    def names(self, words: Sequence[Word]) -> Iterator[Name]:
        """Each word by itself, except that the longest known name becomes the thing that it names."""
        at = 0
        while at < len(words):
            for end in range(min(at + self._longest, len(words)), at, -1):
                key = " ".join(word.stem for word in words[at:end])
                if key in self._things or key in self._absences:
                    break
            thing = self._absences.get(key) or self._things.get(key, key)
            yield Name(thing, key in self._absences, words[at].start, words[end - 1].end)
            at = end

    def phrases(self, kind: str) -> frozenset[str]:
        """One list of labels.toml."""
        return self._phrases[kind]

    def topic(self, thing: str) -> Topic:
        return self._topics.get(thing, "features")

    def related(self, relation: Relation, thing: str) -> list[tuple[str, bool]]:
        """Each related thing, and whether it is its absence that counts."""
        return self._related.get((relation, thing), [])

    def parents(self, thing: str) -> list[str]:
        return self._parents.get(thing, [])

    def with_kinds(self, thing: str) -> set[str]:
        found = [thing]
        for each in found:
            found += [kind for kind, _ in self.related("kinds", each) if kind not in found]
        return set(found)

    def signs_of(self, thing: str) -> set[str]:
        """However many steps away: burrata is a cheese, which is a sign of dairy."""
        kinds = self.with_kinds(thing)
        found = list(kinds)
        for each in found:
            nearest = (*self.related("signs", each), *self.related("kinds", each))
            found += [other for other, is_absent in nearest if not is_absent and other not in found]
        return set(found) - kinds

    def with_ancestors(self, thing: str) -> set[str]:
        found = [thing]
        for each in found:
            found += [parent for parent in self.parents(each) if parent not in found]
        return set(found)

    def _add_named_ingredients(self) -> None:
        """The longest name wins, so "prawn toast" would hide its prawns unless it were a sign of them."""
        roots = [self._thing(thing) for thing in self.table("names", ("allergens", "diets"))]
        foods = set[str]().union(*(self.with_kinds(root) | self.signs_of(root) for root in roots))
        rows = (*self.table("signs").values(), *self.table("hints").values())
        for dish in sorted({self._thing(name) for row in rows for name in row}):
            for part in {self._things.get(word) for word in dish.split()} & foods - {dish}:
                self._related.setdefault(("signs", str(part)), []).append((dish, False))

    def _thing(self, name: str) -> str:
        key = _key_without_no(name)
        return self._things.get(key, key)

    def _join(self, keys: list[str]) -> None:
        """A name that is already known brings its whole group."""
        groups = [self._things[key] for key in keys if key in self._things] or keys
        joined = [key for key, thing in self._things.items() if thing in groups]
        self._things |= dict.fromkeys((*keys, *joined), groups[0])


def _key_without_no(name: str) -> str:
    return key_of(name.removeprefix("no "))


@cache
def _built_in(folder: Path) -> Vocabulary:
    return Vocabulary({}, folder)


def vocabulary_with(aliases: Mapping[str, Sequence[str]], folder: Path) -> Vocabulary:
    return Vocabulary(aliases, folder) if aliases else _built_in(folder)
