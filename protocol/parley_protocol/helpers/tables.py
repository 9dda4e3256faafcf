"""CSV files, their relatives and workbooks, however a spreadsheet or a person saved them."""

import csv
import re
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

from parley_protocol.helpers.numerals import Figure
from parley_protocol.helpers.text import composed, decode_text
from parley_protocol.helpers.workbooks import is_workbook, read_workbook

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
    """Empty in a workbook."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def problem(self, cause: str) -> ValueError:
        return ValueError(f"line {self.line}: {cause}")


def read_table(data: bytes, source: str, encoding: str | None = None, sheet: str | None = None) -> list[Row]:
    """Every row that isn't blank, titles and headers included. Raises `ValueError`, naming `source`.

    A workbook with several sheets in use needs `sheet`.
    """
    if not is_workbook(data):
        return parse_table(decode_text(data, source, encoding), source)
    sheets = read_sheets(data, source)
    if sheet is None and len(sheets) <= 1:
        return next(iter(sheets.values()), [])
    if sheet not in sheets:
        problem = "has several sheets; keep or choose one" if sheet is None else f"has no sheet {sheet!r}"
        raise ValueError(f"{source} {problem}: it has {', '.join(map(repr, sheets))}")
    return sheets[sheet]


def read_sheets(data: bytes, source: str) -> dict[str, list[Row]]:
    """The rows of each of a workbook's sheets, by its name. Hidden and empty sheets are left out."""
    sheets = {
        name: [Row(line, cells, "") for line, raw in enumerate(grid, 1) if (cells := _trimmed(raw))]
        for name, grid in read_workbook(data, source).items()
    }
    return {name: _without_margin(rows) for name, rows in sheets.items() if rows}


def parse_table(text: str, source: str) -> list[Row]:
    """As `read_table`, for text that `decode_text` has given."""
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
        # An open quote would silently swallow the rest of the file; swallowing the marker gives it away.
        ended = [*(line + "\n" for line in lines), _END_OF_FILE]
        reader = csv.reader(ended, delimiter=separator, skipinitialspace=separator != " ")
        line = 1
        try:
            for raw in takewhile(lambda raw: raw != [_END_OF_FILE], reader):
                if reader.line_num == len(ended):
                    self.problem = f'line {line}: a quotation mark (") is opened and never closed'
                if cells := _trimmed(raw):
                    self.rows.append(Row(line, cells, separator))
                if any(cells[1:]) or (cells and len(raw) > 1 and separator != "\t"):
                    self._widths[len(raw)] += 1
                line = reader.line_num + 1
        except csv.Error:
            self.problem = f'line {line}: a cell is too long; is a quotation mark (") left open?'

    def regularity(self) -> tuple[int, bool]:
        """How many rows split into the same number of cells."""
        return max(self._widths.values(), default=0), self.problem is None


def _trimmed(raw: list[str]) -> list[str]:
    cells = [cell if isinstance(cell, Figure) else composed(cell).strip().strip(_PADDING) for cell in raw]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _without_margin(rows: list[Row]) -> list[Row]:
    """A spreadsheet's table need not start in its first column."""
    margin = min((next(i for i, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [row._replace(cells=row.cells[margin:]) for row in rows]
