"""The grammar's vocabulary, from phrases.toml and words.toml."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from importlib.resources import files

from parley_bots.extraction.tokens import Tag, Token

Phrase = tuple[str, ...]
_INNERMOST_CHOICE = re.compile(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]")


class Lexicon:
    """The phrases of these files. A later file's phrase replaces an earlier one's."""

    def __init__(self, *names: str) -> None:
        self._names = names

    @cached_property
    def phrases(self) -> Mapping[Phrase, tuple[Tag, bool]]:
        """Each phrase's tag, and whether it trails its thing."""
        return {
            phrase: (Tag(name), side == "trailing")
            for lexicon in map(read_table, self._names)
            for side in ("leading", "trailing")
            for name, patterns in lexicon[side].items()
            for pattern in re.split(r"[,\n]", patterns)
            for phrase in _expand(_with_choices(pattern, lexicon["choices"]))
        }

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for phrase in self.phrases for word in phrase)

    def tag(self, words: Sequence[Token]) -> Iterator[Token]:
        """Words that spell a known phrase become one token. The longest phrase wins."""
        texts = tuple(word.text for word in words)
        at = 0
        while at < len(words):
            phrase = self._longest_phrase(texts, at) if words[at].tag is Tag.WORD else ()
            if phrase[:1] in (("and",), ("or",)) and _opens_comparison(words, at + len(phrase)):
                phrase = phrase[:1]  # "500 or under", but "over 500 or under 200"
            if phrase:
                tag, trails = self.phrases[phrase]
                yield Token(tag, " ".join(phrase), words[at].start, words[at + len(phrase) - 1].end, trails)
            else:
                yield words[at]
            at += len(phrase) or 1

    @cached_property
    def _openings(self) -> frozenset[Phrase]:
        return frozenset(phrase[: length + 1] for phrase in self.phrases for length in range(len(phrase)))

    def _longest_phrase(self, texts: Phrase, start: int) -> Phrase:
        longest: Phrase = ()
        for end in range(start + 1, len(texts) + 1):
            if texts[start:end] not in self._openings:
                break
            if texts[start:end] in self.phrases:
                longest = texts[start:end]
        return longest


GRAMMAR = Lexicon("phrases.toml")


@cache
def word_set(name: str) -> frozenset[str]:
    return frozenset(read_table("words.toml")["sets"][name].split())


@cache
def shorthand() -> Mapping[str, Phrase]:
    spellings = read_table("words.toml")["shorthand"]
    return {short: tuple(full.split()) for full, shorts in spellings.items() for short in shorts.split()}


def read_table(name: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


def _with_choices(pattern: str, choices: Mapping[str, str]) -> str:
    return re.sub(r"\$(\w+)", lambda use: f"({choices[use[1]]})", pattern)


def _opens_comparison(words: Sequence[Token], at: int) -> bool:
    return at < len(words) and (words[at].tag is Tag.NUMBER or words[at].text in ("than", "to"))


def _expand(pattern: str) -> set[Phrase]:
    choice = _INNERMOST_CHOICE.search(pattern)
    if not choice:
        return {tuple(pattern.split())}
    options = choice[1].split("|") if choice[1] else ["", *choice[2].split("|")]
    before, after = pattern[: choice.start()], pattern[choice.end() :]
    return {phrase for option in options for phrase in _expand(before + option + after)}
