"""Text files, however an editor or a spreadsheet saved them."""

import io
import logging
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import DecodeError

from parley_protocol.errors import Refusal

logger = logging.getLogger(__name__)

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# The other Latin code pages are left out, since chardet can't tell them from 1252 in a short file.
_WESTERN = {"cp1252": "windows-1252", "mac-roman": "mac-roman"}
_OTHER_SCRIPTS = ("cp1251", "cp1253", "cp932", "cp949", "gb18030", "big5hkscs")
# Without such a run chardet isn't offered the other scripts, or it would take the é of a lone Café for Greek.
_WORD_OF_ANOTHER_SCRIPT = re.compile(rb"([\x80-\xff].?){3}")
_WORDS_SHOWN = 10
_NON_ASCII_PIECE = re.compile(r"[\0-\x7f]?[^\0-\x7f]{1,256}")


def decode_text(data: bytes, source: str, encoding: str | None = None) -> str:
    """The text, with `\\n` line ends and no byte order mark. Raises `ValueError`, naming `source`.

    Without `encoding` it is detected, and a warning is logged if the file is not Unicode.
    """
    used = encoding or detect_encoding(data, source)
    try:
        text = data.decode(used)
    except LookupError:
        raise ValueError(
            f"{used[:40]!r} is not an encoding; try utf-8 or windows-1250, for example"
        ) from None
    except UnicodeDecodeError as error:
        line = _with_newlines(data[: error.start].decode(used, "replace")).count("\n") + 1
        raise ValueError(
            f"{source}, line {line}: this is not {used.upper()} text; save the file as UTF-8"
        ) from None
    if text.startswith("{\\rtf") or "\0" in text:
        raise ValueError(f"{source} is rich text or binary data; save it as CSV or plain text")
    if not encoding and is_code_page(used):
        accented = ", ".join([word for word in text.split() if not word.isascii()][:_WORDS_SHOWN])
        advice = "If that is wrong, save the file as UTF-8."
        logger.warning("%s is not Unicode, and was read as %s: %.400s. %s", source, used, accented, advice)
    return _with_newlines(text.replace("\ufeff", ""))


def detect_encoding(data: bytes, source: str) -> str:
    """Raises `ValueError` for a file that is not text."""
    # Imported late, since it takes longer than the rest of the SDK.
    import chardet

    others = _OTHER_SCRIPTS if _WORD_OF_ANOTHER_SCRIPT.search(data) else ()
    found = chardet.detect(
        data, include_encodings=[*_UNICODE, *_WESTERN, *others], max_bytes=len(data) + 1, compat_names=False
    )
    if not found["encoding"]:
        raise ValueError(f"{source} is not text but {found['mime_type']}; save it as CSV or plain text")
    return _WESTERN.get(found["encoding"], found["encoding"])


def is_code_page(detected: str) -> bool:
    """Whether an encoding was only a guess. A short file can't show which code page it is in."""
    return detected in (*_WESTERN.values(), *_OTHER_SCRIPTS)


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Raises a parser's complaint again, as a `ValueError` that starts with the name of the file."""
    try:
        yield
    except (ValueError, DecodeError, RecursionError) as error:
        raise ValueError(f"{source}{',' if str(error).startswith('line ') else ':'} {error}") from None


def read_env_file() -> dict[str, str]:
    """The variables that have a value in the current folder's `.env`; none, if there is no such file."""
    path = Path(".env")
    if not path.is_file():
        return {}
    from dotenv import dotenv_values

    try:
        values = dotenv_values(stream=io.StringIO(decode_text(path.read_bytes(), ".env")))
    except (OSError, ValueError) as error:
        raise Refusal("bad_file", f"can't read .env: {error}") from None
    return {name: value for name, value in values.items() if value}


def composed(text: str) -> str:
    """In Unicode's form NFC, in linear time: a long run of combining marks is taken in pieces."""
    return _NON_ASCII_PIECE.sub(lambda piece: unicodedata.normalize("NFC", piece[0]), text)


def _with_newlines(text: str) -> str:
    return re.sub(r"\r{1,2}\n|\r", "\n", text)
