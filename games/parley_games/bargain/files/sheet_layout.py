"""Where a point sheet keeps its headings, its names and its points."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from parley_protocol.helpers.numerals import readings
from parley_protocol.helpers.tables import Row

_POINTS = r"(points?|pts\.?|scores?|pay-?offs?|values?|utility|utilities)"
_BESIDE_ROLE = re.compile(
    rf"^\(?{_POINTS}\)?$|^{_POINTS}( (for|of|to)( the)? |\W+)|(['’]s?)?\W+{_POINTS}\)?( table| sheet)?$",
    re.IGNORECASE,
)
_NOTES = re.compile(r"\b(note|comment|remark|description|explanation)s?\b")
_SUM = re.compile(r"(grand |joint )?(totals?|sum)( points)?|joint( points| value| gains?)?")
_NO_ROLE = re.compile(
    r"#|no\.?|nr\.?|id|row|line|number|order|rank|(issue )?(weight|priority|importance)s?( \W+)?"
)
_MOST_COLUMNS = 100
_LONGEST_LABEL = 1_000


class Block(NamedTuple):
    """The columns of one table. Two may stand side by side."""

    issue: int | None
    """None where each issue is a heading above its options."""
    option: int
    points: list[int]

    @property
    def columns(self) -> list[int]:
        """The first of them holds the issues."""
        return [*([] if self.issue is None else [self.issue]), self.option, *self.points]


def plain(label: str) -> str:
    return _spaced(label).casefold().rstrip(":")


def role_in(heading: str) -> str:
    """`Buyer` for `Points for Buyer`, and nothing for `Points`."""
    return _BESIDE_ROLE.sub("", _spaced(heading[:300])).strip("() ")


def is_sum(heading: str) -> bool:
    """Besides the roles' own, only such a column may hold numbers."""
    return bool(_SUM.fullmatch(plain(heading)))


def _spaced(text: str) -> str:
    """With single spaces, and with full-width letters as ordinary ones."""
    return " ".join(normalize("NFKC", text[:_LONGEST_LABEL]).split())


def _numbers_in(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row.cells) if cell and readings(cell)]


def _named(header: Row, word: str) -> list[int]:
    return [column for column, cell in enumerate(header.cells) if plain(cell).removesuffix("s") == word]


def find_header(rows: Sequence[Row]) -> Row | None:
    """The row that names the issue and the option, or else the one above the longest column of numbers."""
    for row in rows:
        if _named(row, "issue") and _named(row, "option"):
            return row
    counts = Counter(column for row in rows for column in _numbers_in(row) if column)
    column, header = max(counts, key=lambda each: (counts[each], each), default=0), None
    for row in rows if counts else ():
        if header and readings(row.cell(column)):
            return header
        if row.cell(column) and not _numbers_in(row) and sum(map(bool, row.cells)) > 1:
            header = row
    return None


def find_blocks(header: Row, body: Sequence[Row]) -> list[Block]:
    """Raises `ValueError`, with the line, for columns that are unclear."""
    if len(header.cells) > _MOST_COLUMNS:
        raise header.problem(f"there are over {_MOST_COLUMNS} columns")
    headings = list(map(plain, header.cells))
    first = next(column for column, heading in enumerate(headings) if heading)
    columns = []
    for column, heading in enumerate(headings):
        is_filled = any(row.cell(column) for row in body)
        if is_sum(heading) or _NOTES.search(heading):
            continue
        # If a role's were passed over, a column of weights or row numbers would be taken for its points.
        if heading and not is_filled:
            raise header.problem(f"the column {header.cells[column]!r} is empty; fill it in, or delete it")
        if heading or (is_filled and column < first):
            columns.append(column)
    issues, options = _named(header, "issue"), _named(header, "option")
    if len(issues) == len(options) == 1:
        columns = [*issues, *options, *(column for column in columns if column not in issues + options)]
    kinds = _kinds(header, columns, [row for row in body if _numbers_in(row)])
    blocks = [
        Block(
            columns[found.start()] if len(found[1]) == 2 else None,
            columns[found.end(1) - 1],
            columns[found.start(2) : found.end()],
        )
        for found in re.finditer(r"(N+)(P+)", kinds)
    ]
    points = [header.cells[column] for block in blocks for column in block.points]
    for heading in points:
        if _NO_ROLE.fullmatch(plain(heading)):
            raise header.problem(f"the column {heading!r} is not a role's points; delete it")
    if not 1 <= len(points) <= 2:
        found = ", ".join(map(repr, points)) or "none"
        raise header.problem(f"a point sheet has two columns of points, and this has {found}")
    if "NNN" in kinds.rstrip("N"):
        raise header.problem(
            "before the points come the issue and the option alone; head other columns Notes"
        )
    return blocks


def _kinds(header: Row, columns: list[int], figured: Sequence[Row]) -> str:
    """For each column, N if it holds names and P if points. Options are often numbers, so headings count."""
    named = [*_named(header, "issue"), *_named(header, "option")]
    headings = list(map(plain, header.cells))
    says_points = {column for column in columns if _BESIDE_ROLE.search(headings[column][:300])}
    kinds = ""
    for column, following in zip(columns, [*columns[1:], -1], strict=False):
        cells = [row.cell(column) for row in figured if row.cell(column)]
        is_before_bare_points = following in says_points and not role_in(header.cell(following))
        is_names = (
            not kinds
            or column in named
            or headings[column] == headings[columns[0]]
            or (is_before_bare_points and column not in says_points)
            or 2 * sum(not readings(cell) for cell in cells) > len(cells)
        )
        kinds += "N" if is_names else "P"
    # Of four columns, the second holds the options, even if all of them are numbers.
    return "NNPP" + kinds[4:] if kinds.rstrip("N") == "NPPP" and len(named) < 2 else kinds
