"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

_LARGEST = 10**100
_AS_MINUS = str.maketrans(dict.fromkeys("−–—\N{HYPHEN}", "-"))
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_SIGNED = re.compile(r"\((?P<bracketed>.+)\)|-(?P<leading>.+)|(?P<trailing>.+)-|\+?(?P<positive>.+)")
_PATTERNS = {
    mark: re.compile(
        rf"(\d+|[1-9]\d{{0,2}}([{grouping}]\d{{2,3}})*[{grouping}]\d{{3}}|(?=[{mark}]\d))"
        rf"([{mark}]\d*)?([eE][-+]?\d{{1,2}})?"
    )
    for mark, grouping in (".,", ",.")
}


class Figure(str):
    """A workbook's cell that holds a number. Its text is what the cell shows, which may be rounded."""

    number: Decimal
    is_as_shown: bool
    """False in the kinds of workbook whose formats can't be read."""


def spelled(number: int | float) -> str:
    """Text that is read back as this number in any file."""
    text = f"{Decimal(repr(number)).normalize():f}"
    return text + "0" if text[-4:-3] == "." and len(set(readings(text).values())) > 1 else text


def readings(cell: str) -> dict[str, Decimal]:
    """The cell's value under each decimal mark that makes it a number: none, one or both."""
    if isinstance(cell, Figure):
        return dict.fromkeys(_PATTERNS, cell.number)
    text = unicodedata.normalize("NFKC", cell).translate(_AS_MINUS)
    text = "".join(character for character in text if unicodedata.category(character) != "Sc")
    # A leading ' or ="…" is how a spreadsheet is told to keep a cell as typed.
    text = _SPACED_THOUSANDS.sub("", text.lstrip("'=").strip('"'))
    signed = _SIGNED.fullmatch(text.strip())
    if not (signed and signed.lastgroup):
        return {}
    digits, sign = signed[signed.lastgroup].strip(), "" if signed.lastgroup == "positive" else "-"
    return {
        mark: Decimal(sign + digits.replace("," if mark == "." else ".", "").replace(",", "."))
        for mark, pattern in _PATTERNS.items()
        if pattern.fullmatch(digits)
    }


class Numerals:
    """Reads the numbers of one file. Whether 1,234 has a decimal comma is settled by the others."""

    def __init__(self, cells: Iterable[str], separator: str) -> None:
        found = {cell: readings(cell) for cell in cells}
        self._marks = {mark for each in found.values() if len(each) == 1 for mark in each}
        # Nobody writes 3.000 for three in a table where other whole numbers have no decimals.
        if not self._marks and any(cell.isdigit() for cell in found):
            doubtful = (cell for cell, each in found.items() if len(set(each.values())) > 1)
            groupings = {mark for cell in doubtful for mark in ".," if f"{mark}000" in cell}
            self._marks = {"," if mark == "." else "." for mark in groupings}
        self._separator = separator

    def read(self, cell: str) -> int | float:
        """Raises `ValueError` with words that follow the name of the cell."""
        if not cell:
            raise ValueError("is missing")
        found = readings(cell)
        if not found:
            raise ValueError(f"is {cell[:40]!r}, which is not a number")
        values = set(found.values())
        if max(map(abs, values)) > _LARGEST:
            raise ValueError("has too many digits")
        if len(values) > 1:
            value = found[self._decimal_mark(cell, values)]
        else:
            (value,) = values
        return int(value) if value == value.to_integral_value() else float(value)

    def _decimal_mark(self, cell: str, values: set[Decimal]) -> str:
        if len(self._marks) == 1:
            return min(self._marks)
        small, large = sorted(values, key=abs)
        # Commas between cells speak for a decimal point, and last zeros for thousands. Both must agree.
        agrees = large % 10 == 0 if "," in cell else large % 100 != 0
        if self._separator == "," and not self._marks and agrees:
            return "."
        raise ValueError(
            f"is {cell!r}, which could mean {large} or {spelled(float(small))}; write one of those"
        )
