"""Corrects the few words that it would be costly to miss: "shelfish", "wensday"."""

import re
from difflib import get_close_matches

from parley_bots.extraction.grounding.word_lists import CUES, word_list
from parley_games.council.matching.index import OptionIndex
from parley_games.council.matching.words import stem

_LIKENESS = 0.83


def respell(text: str, index: OptionIndex) -> str:
    return re.sub(r"\b[A-Za-z]{5,14}\b", lambda typed: _meant(typed[0].lower(), index) or typed[0], text)


def _meant(word: str, index: OptionIndex) -> str | None:
    is_known = word in CUES.words or word in word_list("neutral") or word in word_list("not_typos")
    if is_known or stem(word) in index.vocabulary or index.has_sequence([stem(word)]):
        return None
    alike = [
        known
        for known in word_list("often_mistyped")
        if known[0] == word[0] and len(known) - len(word) < len(known) / 4
    ]
    meant = next(iter(get_close_matches(word, alike, n=1, cutoff=_LIKENESS)), None)
    return meant if meant and stem(meant) != stem(word) else None
