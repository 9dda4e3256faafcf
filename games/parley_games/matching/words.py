"""Text as words that compare equal whatever their case, accents and number."""

import re
import unicodedata
from typing import NamedTuple

# Anything but a separator, since \w would cut Indic words at their vowel signs.
_LETTER = r"""[^\s\d\-\u2010-\u2015_/.&+*"'’“”,;:()\[\]|!?=…\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]"""
_WORD = re.compile(rf"\d+(?:\.\d+)?|{_LETTER}+(?:['’]t\b)?|[?\u2600-\u27bf\U0001f300-\U0001faff]")
_POSSESSIVE = re.compile(r"(?<=\w['’])s\b", re.IGNORECASE)
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+|['’]")
_SUFFIXES = (("ies", "y"), ("ie", "y"), ("ss", "ss"), ("us", "us"), ("s", ""))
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
        for suffix, replacement in _SUFFIXES:
            if word.endswith(suffix):
                word = word.removesuffix(suffix) + replacement
                break
    return _SILENT_E.sub("", word) if len(word) > 3 else word


def alternatives(term: str) -> list[str]:
    """The sides of a term such as "tea or coffee", which is there if either is."""
    return re.split(r"\s+or\s+", term, flags=re.IGNORECASE)
