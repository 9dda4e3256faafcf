"""Text files, however an editor or a spreadsheet saved them."""

import codecs
import re

# UTF-32 comes first, since its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_DOCUMENTS = {
    b"PK\x03\x04": "a workbook, document or archive",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
    b"\x1f\x8b": "compressed",
}
_BINARY = re.compile("[\x00-\x08]")
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{4}")
# Accented small letters on an old Mac; in Windows-1252 they are unused, or never follow a small letter.
_MAC_LETTER = re.compile(rb"[\x81\x8d\x8f\x90\x9d]|[a-z][\x87-\x8a\x8c\x8e\x9f]")


def decode_text(data: bytes, source: str) -> str:
    """The text, with `\\n` line ends and no byte order mark. Raises `ValueError`, naming `source`."""
    for signature, kind in _DOCUMENTS.items():
        if data.startswith(signature):
            raise ValueError(f"{source} is {kind}, not text; save it as CSV or plain text")
    encoding = _guess_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = _with_newlines(data[: error.start].decode(encoding, "replace")).count("\n") + 1
        raise ValueError(
            f"{source}, line {line}: this is not {encoding.upper()} text; save the file as UTF-8"
        ) from None
    # DOS ended a file with Ctrl-Z, and some exporters pad it with zeros.
    text = text.replace("\ufeff", "").rstrip("\x1a\x00")
    if _BINARY.search(text):
        raise ValueError(f"{source} holds binary data, not text; save it as CSV or plain text")
    return _with_newlines(text)


def _with_newlines(text: str) -> str:
    return re.sub(r"\r{1,2}\n|\r", "\n", text)


def _guess_encoding(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    even_zeros, odd_zeros = data[0::2].count(0), data[1::2].count(0)
    if abs(even_zeros - odd_zeros) > len(data) // 8:
        return "utf-16-be" if even_zeros > odd_zeros else "utf-16-le"
    # Part UTF-8, or in a script that Western code pages would garble: better refused than guessed at.
    if data.isascii() or not data.decode(errors="ignore").isascii() or _OTHER_SCRIPT.search(data):
        return "utf-8"
    return "mac-roman" if _MAC_LETTER.search(data) else "cp1252"
