"""From a host's spreadsheet to names and columns."""

from collections.abc import Sequence
from itertools import zip_longest

from msgspec import Struct

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.helpers.tables import Row, read_table
from parley_protocol.names import HOUSE_PREFIX, clean_name, name_key

# A host may upload the file of tokens again, and no token may be stored or reach the gradebook.
_DROPPED_COLUMN = "token"
_MOST_COLUMNS = 200


class RosterFile(Struct):
    rows: dict[str, dict[str, str]]
    """Each name's other columns."""
    separator: str


def read_roster(data: bytes, name_column: str = "name") -> RosterFile:
    """Raises `ValueError` with the line and the cause. Rows above the header are titles."""
    table = read_table(data, "the roster")
    header, name_at = _find_header(table, name_column)
    if len(header.cells) > _MOST_COLUMNS:
        raise ValueError(
            f"a roster has {_MOST_COLUMNS} columns at most, and this one has {len(header.cells)}"
        )
    headings = _distinct(header.cells)
    rows: dict[str, dict[str, str]] = {}
    lines: dict[str, int] = {}
    for row in table:
        if row.line <= header.line or row.cells == header.cells:
            continue
        try:
            name = _name(row, name_at, len(headings))
            if (earlier := lines.setdefault(name_key(name), row.line)) != row.line:
                raise ValueError(f"{name!r} is also on line {earlier}; give one of them another name")
        except (ValueError, Refusal) as error:
            raise ValueError(f"the roster, line {row.line}: {error}") from None
        if len(rows) == limits.ENTRANTS:
            raise ValueError(f"the roster has more than {limits.ENTRANTS} names, which is the limit")
        rows[name] = {
            heading: cell
            for heading, cell in zip_longest(headings, row.cells, fillvalue="")
            if heading != headings[name_at] and name_key(heading) != _DROPPED_COLUMN
        }
    if not rows:
        raise ValueError(f"the roster has no names below its header, on line {header.line}")
    return RosterFile(rows, header.separator)


def _find_header(table: Sequence[Row], name_column: str) -> tuple[Row, int]:
    if not table:
        raise ValueError("the roster is empty")
    for row in table:
        keys = [name_key(cell) for cell in row.cells]
        if name_key(name_column) in keys:
            return row, keys.index(name_key(name_column))
    likely = max(table[:10], key=lambda row: len(row.cells))
    found = ", ".join(repr(cell[:40]) for cell in likely.cells[:12])
    raise ValueError(
        f"the roster has no column headed {name_column!r}: line {likely.line} has {found}. "
        "Add that heading, or choose the column with --name-column (name_column in the API)."
    )


def _distinct(cells: Sequence[str]) -> list[str]:
    headings: list[str] = []
    for number, cell in enumerate(cells, 1):
        heading = cell or f"column {number}"
        while heading in headings:
            heading += f" ({number})"
        headings.append(heading)
    return headings


def _name(row: Row, name_at: int, width: int) -> str:
    if len(row.cells) > width:
        raise ValueError(
            f"there are {len(row.cells)} cells under {width} headings; "
            f"put quotation marks round a cell that holds {row.separator!r}"
        )
    if name_at >= len(row.cells) or not row.cells[name_at]:
        raise ValueError("the name is empty")
    # A spreadsheet's cell may hold a line break.
    name = clean_name(" ".join(row.cells[name_at].split()))
    if name_key(name).startswith(HOUSE_PREFIX):
        raise ValueError(f"names that start with {HOUSE_PREFIX!r} are kept for house bots")
    return name
