"""CSV files and their relatives, however a spreadsheet or a person saved them."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from parley_protocol.helpers.text import decode_text

# The comma comes last and so loses ties: it also turns up in names and in decimal numbers.
_SEPARATORS = "\t;|,"
_EXCEL_HINT = re.compile(r'"?sep=([^"\n])"?[\t;|,]*\n', re.IGNORECASE)
# Round a table that was copied from a chat or a Markdown file.
_CODE_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
_PADDING = " \u200b\u200e\u200f\u2060"
_END_OF_FILE = "\x00"


class Row(NamedTuple):
    line: int
    """Where the row starts in the file, from 1."""
    cells: list[str]
    """Trimmed, and without the empty cells at the end, so rows may differ in length."""
    separator: str


def read_table(data: bytes, source: str) -> list[Row]:
    """Every row that isn't blank, titles and headers included. Raises `ValueError`, naming `source`."""
    text = unicodedata.normalize("NFC", decode_text(data, source))
    separators = _SEPARATORS
    if hint := _EXCEL_HINT.match(text):
        separators, text = hint[1], "\n" + text[hint.end() :]
    lines = _CODE_FENCE.sub("", text).split("\n")
    readings = [_Reading(lines, separator) for separator in separators]
    best = max(readings, key=_Reading.regularity)
    if best.problem:
        raise ValueError(f"{source}, {best.problem}")
    return _without_margin(best.rows)


class _Reading:
    """The file as it would be with one separator."""

    def __init__(self, lines: list[str], separator: str) -> None:
        self.rows: list[Row] = []
        self.problem: str | None = None
        self._widths: Counter[int] = Counter()
        for line, raw in self._parse(lines, separator):
            cells = [cell.strip().strip(_PADDING) for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                self.rows.append(Row(line, cells, separator))
            if any(cells[1:]) or (cells and len(raw) > 1 and separator != "\t"):
                self._widths[len(raw)] += 1

    def regularity(self) -> tuple[int, bool]:
        """How many rows split into the same number of cells."""
        return max(self._widths.values(), default=0), self.problem is None

    def _parse(self, lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
        # An open quote would silently swallow the rest of the file; swallowing the marker gives it away.
        ended = [*(line + "\n" for line in lines), _END_OF_FILE]
        reader = csv.reader(ended, delimiter=separator, skipinitialspace=separator != " ")
        line = 1
        try:
            for raw in reader:
                if raw == [_END_OF_FILE]:
                    return
                if reader.line_num == len(ended):
                    self.problem = f'line {line}: a quotation mark (") is opened and never closed'
                yield line, raw
                line = reader.line_num + 1
        except csv.Error:
            self.problem = f'line {line}: a cell is too long; is a quotation mark (") left open?'


def _without_margin(rows: list[Row]) -> list[Row]:
    """A spreadsheet's table need not start in its first column."""
    margin = min((next(i for i, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [row._replace(cells=row.cells[margin:]) for row in rows]
