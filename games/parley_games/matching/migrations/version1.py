"""Version 1 had a matcher of its own, met a refusal that matched no tag, and valued money left over."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from parley_games.matching.vocabulary import alternatives
from parley_protocol.constraints import OPTION, Cells, Constraints, Doubt, HardNeed, Numbers, Row, Way
from parley_protocol.council import Agenda

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_CLAUSE_END = re.compile(r"[,;:()|!?\n]|\.\s|\s[-–—]\s|\b(?:with|but|except)\b")
# Anything but a separator, since \w would cut Indic words at their vowel signs.
_WORD = re.compile(r"""\d+(?:\.\d+)?|[^\s\d\-\u2010–—_/.&+*"'’]+""")
_SILENT_E = re.compile(r"(?<=[sxzho])e$")
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
# The many ways to deny a thing, as the few that a clause is read for.
_REPHRASINGS = {
    re.compile(r"n['’]t\b"): " not",
    re.compile(r"\bno-|\bnon(?=smok|veg|alcoholic|refundable)"): "non ",
    re.compile(r"(?:(?<=egg)|(?<=meat)|(?<=window)|-)less\b"): "-free",
    re.compile(r"\bnot (\w+)[- ]free\b"): r"\1",
    re.compile(r"(?<!-)\b(?:free of|free from|far from|lacks|lacking)\b"): "without",
    re.compile(r":\s*(?:no|none)\s*(?=$|[,;)])|\((?:no|none)\)|[❌✗✘]\s*$"): " unavailable",
    re.compile(r"(?<=\w )(?:banned|broken|closed|forbidden|prohibited|out of order)\s*$"): "unavailable",
}
_DENIES_CLAUSE = re.compile(
    r"\b(?:not (?:included|available|allowed|permitted|provided|working)|unavailable)\s*$"
)
_DENIES_REST = {"no", "not", "without"}
_FILLERS = {"a", "an", "the", "and", "some", "good", "decent", "reliable", "option", "included", "available"}
# After these, "free" is a price: "hotel free parking" denies nothing.
_FREEBIES = {"wifi", "parking", "entry", "cancellation", "shuttle"}

Words = tuple[str, ...]


class Clause(NamedTuple):
    words: Words
    denied: tuple[bool, ...]
    """For each word."""


class Mentions(NamedTuple):
    """The numbers of the things that have a term, and of those that say they don't."""

    having: set[int]
    denying: set[int]


def _stem(word: str) -> str:
    """The same for a singular and its plural; not always a real word."""
    if len(word) > 2:
        word = re.sub("ie$", "y", re.sub("(?<![su])s$", "", word))
    return _SILENT_E.sub("", word) if len(word) > 3 else word


def _fold(text: str) -> str:
    return _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())


def _words(text: str) -> Words:
    return tuple(map(_stem, _WORD.findall(_fold(text))))


class Vocabulary:
    def __init__(self, aliases: Mapping[str, Sequence[str]]) -> None:
        self._canonical: dict[Words, Words] = {}
        for term, others in (*_DATA["aliases"].items(), *aliases.items()):
            names = [words for words in map(_words, (term, *others)) if words]
            # A name that is already known joins its group to this one.
            groups = [self._canonical.get(name, name) for name in names]
            joined = [name for name, group in self._canonical.items() if group in groups]
            self._canonical.update(dict.fromkeys((*names, *joined), groups[0]))
        self._longest = max(map(len, self._canonical))

    def read(self, text: str) -> list[Clause]:
        text = _fold(text)
        for phrasing, plainer in _REPHRASINGS.items():
            text = phrasing.sub(plainer, text)
        clauses = map(self._read_clause, _CLAUSE_END.split(text))
        return [clause for clause in clauses if clause.words]

    def _read_clause(self, text: str) -> Clause:
        text, trailing_denials = _DENIES_CLAUSE.subn("", text)
        units = list(self._units(_words(text)))
        kept: list[tuple[Words, bool]] = []
        denying = bool(trailing_denials)
        for before, unit, after in zip([("and",), *units], units, [*units[1:], ("",)], strict=False):
            if unit[0] in _DENIES_REST and after[0]:
                denying = True
            elif unit == ("free",) and kept and before != ("and",) and after[0] not in _FREEBIES:
                kept[-1] = kept[-1][0], True
            elif unit != ("non",) and " ".join(unit) not in _FILLERS:
                kept.append((unit, denying or before == ("non",)))
        words = tuple(word for unit, _ in kept for word in unit)
        return Clause(words, tuple(denied for unit, denied in kept for _ in unit))

    def _units(self, words: Words) -> Iterator[Words]:
        """Each word by itself, except that the longest known name becomes its canonical term."""
        at = 0
        while at < len(words):
            lengths = range(min(self._longest, len(words) - at), 0, -1)
            length = next((each for each in lengths if words[at : at + each] in self._canonical), 1)
            name = words[at : at + length]
            yield self._canonical.get(name, name)
            at += length


class TermIndex:
    """Finds terms among numbered things, each of which is known by its labels."""

    def __init__(self, things: Iterable[Iterable[str]], aliases: Mapping[str, Sequence[str]]) -> None:
        self._vocabulary = Vocabulary(aliases)
        self._places: defaultdict[str, list[tuple[int, Clause, int]]] = defaultdict(list)
        self._hints: defaultdict[Words, set[int]] = defaultdict(set)
        self._kinds = {self._name(kind): list(map(self._name, each)) for kind, each in _DATA["kinds"].items()}
        for number, labels in enumerate(things):
            for label in labels:
                for clause in self._vocabulary.read(label):
                    self._add(number, clause)
                    self._add_kinds(number, clause)

    def find(self, term: str) -> Mentions:
        found = [self._find_clause(clause) for clause in self._vocabulary.read(term)]
        having = set.intersection(*(each.having for each in found)) if found else set()
        return Mentions(having, set().union(*(each.denying for each in found)) - having)

    def hints(self, term: str) -> set[int]:
        """The things that name only the term's kind: what has "nuts" may have peanuts."""
        wanted = (clause for clause in self._vocabulary.read(term) if not any(clause.denied))
        hinting = set[int]().union(*(self._hints.get(clause.words, ()) for clause in wanted))
        return hinting.difference(*self.find(term))

    def _find_clause(self, wanted: Clause) -> Mentions:
        mentions = Mentions(set(), set())
        for number, clause, at in self._places.get(wanted.words[0], ()):
            span = slice(at, at + len(wanted.words))
            if clause.words[span] == wanted.words:
                agrees = any(clause.denied[span]) == any(wanted.denied)
                (mentions.having if agrees else mentions.denying).add(number)
        if wanted.words[0] == "near" and len(wanted.words) > 1 and not any(wanted.denied):
            self._find_landmark(wanted.words[1:], mentions)
        return mentions

    def _find_landmark(self, name: Words, mentions: Mentions) -> None:
        """What is labelled "metro" is near the metro. What is "5 km from the metro" may not be."""
        for number, clause, _ in self._places.get(name[0], ()):
            if clause.words in (name, (*name, "nearby")):
                (mentions.denying if any(clause.denied) else mentions.having).add(number)

    def _name(self, term: str) -> Words:
        return tuple(word for clause in self._vocabulary.read(term) for word in clause.words)

    def _add(self, number: int, clause: Clause) -> None:
        for at, word in enumerate(clause.words):
            self._places[word].append((number, clause, at))

    def _add_kinds(self, number: int, clause: Clause) -> None:
        said = {((word,), denied) for word, denied in zip(*clause, strict=True)}
        for kind, members in self._kinds.items():
            # The denial comes first, since "dairy-free cheese" is not dairy.
            if (kind, True) in said:
                for member in members:
                    self._add(number, Clause(member, (True,) * len(member)))
            elif any((member, False) in said for member in members):
                self._add(number, Clause(kind, (False,) * len(kind)))
            elif (kind, False) in said:
                for member in members:
                    self._hints[member].add(number)


def row_in_version_1(agenda: Agenda, constraints: Constraints, in_version_2: Row) -> Row:
    """The plan is not called `agreed` on what only version 1 took to be met."""
    options = [option for issue in agenda.issues for option in issue.options]
    index = TermIndex(((option.name, *option.tags) for option in options), agenda.aliases)

    def ways(term: str) -> tuple[Way, ...]:
        return tuple(Way(*(tuple(sorted(each)) for each in index.find(side))) for side in alternatives(term))

    def having(term: str) -> Numbers:
        return tuple(number for way in ways(term) for number in way.any_of)

    def need(kind: str, term: str) -> HardNeed:
        denying = tuple(number for way in ways(term) for number in way.none_of)
        doubt = None
        if not (having(term) or denying or agenda.brief):
            if not any(option.tags for option in options):
                doubt = f"the options have no tags, so nothing is known of {term}"
            elif re.search(r"\d", term):
                doubt = f'no option says "{term}", and figures in tags are not compared'
        unknown = (Cells("unknown", doubt, tuple(range(len(options)))),) if doubt else ()
        comes_with = f"{term} comes with {OPTION}"
        if kind == "must_have":
            return HardNeed(
                kind="must_have",
                value=term,
                text=f"must have {term}",
                cells=unknown or (Cells("met", comes_with, having(term)),),
                ways=() if doubt else ways(term),
                reasons={"violated": f"the plan is without {term}"},
                remedy=f"do without {term}",
                is_unlisted=not having(term),
            )
        suspects = {n for side in alternatives(term) for n in index.hints(side) if not agenda.brief}
        suspicion = f"{term} may come with {OPTION}, which lists things of that kind"
        suspected = Cells("unknown", suspicion, tuple(sorted(suspects)), True)
        cells = (*unknown, suspected, Cells("violated", comes_with, having(term)))
        remedy = f"put up with {term}"
        return HardNeed(kind="reject", value=term, text=f"rejects {term}", cells=cells, remedy=remedy)

    doubts = (
        Doubt(text=f"{each.text}, which later rules do not take as met", options=unmet)
        for each in in_version_2.needs
        if (unmet := tuple(n for cells in each.cells if cells.verdict != "met" for n in cells.options))
    )
    terms = (("must_have", constraints.must_have), ("reject", constraints.reject))
    return replace(
        in_version_2,
        needs=tuple(need(kind, term) for kind, given in terms for term in dict.fromkeys(given)),
        wishes={term: having(term) for term in constraints.preferences},
        doubts=(*in_version_2.doubts, *doubts),
        values_savings=True,
    )
