"""Cutting a text into clauses, giving each one spelling, and fitting the patterns of patterns.toml to it."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from parley_games.matching.vocabulary import key_of, split_list
from parley_protocol.constraints import TermKind

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
WORDS = {name: frozenset(words.split()) for name, words in _DATA["words"].items()}
CONDITIONS: dict[str, tuple[str, TermKind]] = {
    key_of(phrase): (term, stance)
    for stance, terms in _DATA["conditions"].items()
    for term, phrases in terms.items()
    for phrase in split_list(phrases)
}
_SENTENCE_END = re.compile(r"(?<!\brs)(?<!\b[ap]\.m)\.+(?!\d)|[!;\n•…]+", re.IGNORECASE)
OPENER = r"(?:i|i['’]?m|we|no|not|need|needs|must|max|can['’]?t|don['’]?t|prefer|would|ideally|under)\b"
_CLAUSE_END = re.compile(
    r",(?!\d\d)|\s[-–—]\s(?![£$€₹]?\d)|[()]|(?<=\?)(?!\?)|\b(?:so|because|cos)\b(?! much| long)"
    r"|(?<!anything )(?<!nothing )(?<!anywhere )(?<!\bday )(?<!\bdate )\bbut\b"
    rf"|\bor (?=(?:i|we)\b)|\band (?={OPENER}|it\b|an? [\w -]{{1,30}} (?:is|would)\b)",
    re.IGNORECASE,
)
_SPELLINGS = {
    r"\bcan ?not\b|\bcan't\b": "cant",
    r"\b(?:will not|won't)\b": "wont",
    r"\b(do|does|is|are|could|would|should|must)(?: not|n't)\b"
    r"(?! (?:free|avail|flex|fuss|bother|budg|will))": r"\1nt",
    r"\bi'?m\b": "i am",
    r"\bwe're\b": "we are",
    r"\b(i|we)'d\b": r"\1 would",
    r"\b(i|we)'ve\b": r"\1 have",
    r"\b(i|we)'ll\b": r"\1 will",
    r"\bit's\b": "it is",
    r" i am afraid$": "",
    r" & ": " and ",
    r"[😀-😏🙂🙏]|:-?[()]": " ",
}
_EDGES = " \t\r*-–—"


class Clause(NamedTuple):
    start: int
    end: int


def sentences(text: str) -> Iterator[list[Clause]]:
    for sentence in _between(_SENTENCE_END, text, Clause(0, len(text))):
        yield list(_between(_CLAUSE_END, text, sentence))


def normalised(clause: str) -> str:
    clause = " ".join(clause.lower().replace("’", "'").split())
    for spelling, standard in _SPELLINGS.items():
        clause = re.sub(spelling, standard, clause)
    words = clause.split()
    # "Too" pads only the end of a clause, and "ok" only its start.
    kept = [
        word
        for at, word in enumerate(words)
        if word not in WORDS["padding"]
        or (word == "too" and words[at + 1 :])
        or (word in ("ok", "okay") and at)
    ]
    return " ".join(kept).removeprefix("and ")


def _between(separator: re.Pattern[str], text: str, whole: Clause) -> Iterator[Clause]:
    cuts = [end for found in separator.finditer(text, *whole) for end in found.span()]
    for start, end in zip([whole.start, *cuts[1::2]], [*cuts[::2], whole.end], strict=True):
        part = text[start:end]
        if part.strip(_EDGES + ":"):
            yield Clause(end - len(part.lstrip(_EDGES)), start + len(part.rstrip(_EDGES)))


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
