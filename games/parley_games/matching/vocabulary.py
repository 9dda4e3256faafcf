"""Words that compare equal whatever their case, accents and number, and the things that they name.

Each file in data/ is a topic, and has these tables:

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
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

Topic = Literal["allergens", "diets", "access", "features"]
Relation = Literal["kinds", "signs", "hints", "against"]
TOPICS: tuple[Topic, ...] = get_args(Topic)
DATA = Path(__file__).with_name("data")

# Anything but a separator, since \w would cut Indic words at their vowel signs.
_LETTER = r"""[^\s\d\-\u2010-\u2015_/.&+*"'’“”,;:()\[\]|!?=…\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]"""
_WORD = re.compile(rf"\d+(?:\.\d+)?|{_LETTER}+(?:['’]t\b)?|[?\u2600-\u27bf\U0001f300-\U0001faff]")
_POSSESSIVE = re.compile(r"(?<=\w['’])s\b", re.IGNORECASE)
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+|['’]")
_PLURAL = re.compile(r"(?<![su])s$")
_SILENT_E = re.compile(r"(?<=[sxzho])e$")


class Word(NamedTuple):
    stem: str
    start: int
    end: int


def split_words(text: str) -> list[Word]:
    found = _WORD.finditer(_POSSESSIVE.sub(" ", text))
    return [Word(stem(word[0]), *word.span()) for word in found]


def key_of(text: str) -> str:
    """The same for "Peanuts" and "peanut"."""
    return " ".join(word.stem for word in split_words(text))


def stem(word: str) -> str:
    """The same for a singular and its plural; not always a real word."""
    word = _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", word).casefold())
    if len(word) > 2:
        word = re.sub("ie$", "y", _PLURAL.sub("", word))
    return _SILENT_E.sub("", word) if len(word) > 3 else word


def alternatives(term: str) -> list[str]:
    """The sides of a term such as "tea or coffee", which is there if either is."""
    return re.split(r"\s+or\s+", term, flags=re.IGNORECASE)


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
        labels = _read(folder, "labels")
        self.phrases = {kind: frozenset(map(key_of, split_list(text))) for kind, text in labels.items()}
        """The lists of labels.toml."""
        relations = [(each, *row) for each in get_args(Relation) for row in self.table(each).items()]
        named = (_key_without_no(name) for _, thing, others in relations for name in (thing, *others))
        self._things = {key: key for key in named}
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
        for relation, thing, others in relations:
            related = [(self._thing(other), other.startswith("no ")) for other in others]
            self._related.setdefault((relation, self._thing(thing)), []).extend(related)
            if relation == "kinds":
                for kind, _ in related:
                    self._parents.setdefault(kind, []).append(self._thing(thing))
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

    def topic(self, thing: str) -> Topic:
        return self._topics.get(thing, "features")

    def related(self, relation: Relation, thing: str) -> list[tuple[str, bool]]:
        """Each related thing, and whether it is its absence that counts."""
        return self._related.get((relation, thing), [])

    def parents(self, thing: str) -> list[str]:
        return self._parents.get(thing, [])

    def with_kinds(self, thing: str) -> set[str]:
        return _reachable(thing, lambda each: (kind for kind, _ in self.related("kinds", each)))

    def with_ancestors(self, thing: str) -> set[str]:
        return _reachable(thing, self.parents)

    def family(self, thing: str) -> set[str]:
        return self.with_kinds(thing) | self.with_ancestors(thing)

    def signs_of(self, thing: str) -> set[str]:
        """However many steps away: burrata is a cheese, which is a sign of dairy."""

        def nearest(each: str) -> Iterator[str]:
            related = (*self.related("signs", each), *self.related("kinds", each))
            return (other for other, is_absent in related if not is_absent)

        return _reachable(thing, nearest) - self.with_kinds(thing)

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


def _reachable(thing: str, neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found = [thing]
    for each in found:
        found += set(neighbours(each)).difference(found)
    return set(found)


def _key_without_no(name: str) -> str:
    return key_of(name.removeprefix("no "))


@cache
def _built_in(folder: Path) -> Vocabulary:
    return Vocabulary({}, folder)


def vocabulary_with(aliases: Mapping[str, Sequence[str]], folder: Path) -> Vocabulary:
    return Vocabulary(aliases, folder) if aliases else _built_in(folder)
