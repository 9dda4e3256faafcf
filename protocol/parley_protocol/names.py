"""What bots, tournaments and matches may be called."""

import re
import unicodedata

from parley_protocol import limits
from parley_protocol.errors import Refusal

HOUSE_PREFIX = "house:"
_TOURNAMENT_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
# Persian and Indic spellings need these two format characters.
_JOINERS = "\u200c\u200d"
# Normalising takes quadratic time, so text that is too long to be a name is never normalised.
_LONGEST_SPELLING = 8 * limits.NAME_LENGTH
_LONGEST_KEY = 18 * limits.NAME_LENGTH


def clean_name(name: str) -> str:
    """The name as it will be shown, or a refusal that says what is wrong with it."""
    if len(name) > _LONGEST_SPELLING:
        raise _wrong_length(name)
    name = unicodedata.normalize("NFC", name)
    for character in name:
        if unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp") and character not in _JOINERS:
            raise Refusal("bad_message", f"a name can't hold the control character U+{ord(character):04X}")
    name = " ".join(name.split())
    if not name_key(name) or len(name) > limits.NAME_LENGTH:
        raise _wrong_length(name)
    return name


def _wrong_length(name: str) -> Refusal:
    return Refusal("bad_message", f"a name has 1 to {limits.NAME_LENGTH} characters, not {len(name)}")


def name_key(name: str) -> str:
    """Equal for names that differ only by case, spacing or Unicode form."""
    if len(name) > _LONGEST_KEY:
        return name
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(folded.translate(dict.fromkeys(map(ord, _JOINERS))).split())


def house_name(bot: str) -> str:
    return HOUSE_PREFIX + bot


def entry_connection(key: str) -> str:
    """The name under which a worker connects one handed-in entry. Its author's own name stays free."""
    return f"{HOUSE_PREFIX}entry-{key}"


def is_house(name: str) -> bool:
    return name.startswith(HOUSE_PREFIX)


def is_tournament_id(text: str) -> bool:
    return _TOURNAMENT_ID.fullmatch(text) is not None


def match_id(tournament: str, number: int) -> str:
    return f"{tournament}.{number}"


def parse_match_id(match: str) -> tuple[str, int]:
    tournament, _, number = match.rpartition(".")
    if not (is_tournament_id(tournament) and number.isascii() and number.isdigit() and len(number) < 10):
        raise Refusal("not_found", f"there is no match {match[:80]!r}; an id looks like spring.12")
    return tournament, int(number)
