"""Which name a host meant, when the one typed is not there."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

from parley_protocol import limits


def suggestion(typed: str, names: Iterable[str]) -> str:
    """An ending for a refusal, or nothing. Only for the host, since it gives a name away."""
    by_words = {_words(name): name for name in names}
    close = get_close_matches(_words(typed[: limits.NAME_LENGTH]), by_words, n=1, cutoff=0.8)
    return f"; did you mean {by_words[close[0]]!r}?" if close else ""


def _words(name: str) -> str:
    """Equal for `Müller, Jörg` and `jorg muller`."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return " ".join(sorted(re.findall(r"\w+", letters.casefold())))
