"""From a host's spreadsheet to names and columns."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from msgspec import Struct

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.helpers.tables import Row, read_table
from parley_protocol.helpers.text import detect_encoding, is_code_page
from parley_protocol.helpers.workbooks import is_workbook
from parley_protocol.names import HOUSE_PREFIX, clean_name, name_key
from parley_server.accounts.roster_layouts import (
    both_halves,
    find_header,
    heading_key,
    is_from_canvas,
    not_people,
)

_SOURCE = "the roster"
# A host may upload the file of tokens again, and no token may be stored or reach the gradebook.
_DROPPED_COLUMN = "token"
_MOST_COLUMNS = 200
_MOST_ROWS = 2 * limits.ENTRANTS
_ID_OR_ADDRESS = re.compile(r"[\d@]")


class RosterFile(Struct):
    rows: dict[str, dict[str, str]]
    """Each name's other columns."""
    separator: str
    notices: list[str] = []
    """What was assumed or left out, for the host to check."""


def read_roster(
    data: bytes, name_column: str | None = None, encoding: str | None = None, sheet: str | None = None
) -> RosterFile:
    """Raises `ValueError` with the line and the cause. Rows above the header are titles."""
    detected = None if encoding or is_workbook(data) else detect_encoding(data, _SOURCE)
    table = read_table(data, _SOURCE, encoding or detected, sheet)
    header, name_at = find_header(table, name_column)
    if len(header.cells) > _MOST_COLUMNS:
        raise ValueError(
            f"a roster has {_MOST_COLUMNS} columns at most, and this one has {len(header.cells)}"
        )
    body = [row for row in table if row.line > header.line and row.cells != header.cells]
    left_out = not_people(header, body[:_MOST_ROWS])
    if len(body) - len(left_out) > limits.ENTRANTS or len(body) > _MOST_ROWS:
        raise ValueError(f"the roster has more than {limits.ENTRANTS} names, which is the limit")
    if not (people := [row for row in body if row not in left_out]):
        raise ValueError(f"the roster has no names below its header, on line {header.line}")
    file = RosterFile(_by_name(people, _distinct(header.cells), name_at), header.separator or ",")
    used = [header.cells[at] for at in name_at]
    if name_column is None and heading_key(used[0]) != "name":
        file.notices.append(f"The names are taken from {' and '.join(map(repr, used))}.")
    elif name_column is None and (halves := both_halves(header, name_at[0], people)):
        file.notices.append(
            f'The names are taken from {used[0]!r} alone. For whole names, give "{halves}" as their column.'
        )
    for row in left_out:
        label = next(filter(None, row.cells))[: limits.NAME_LENGTH]
        file.notices.append(f"Line {row.line} ({label}) is not a student, and was left out.")
    if len(header.cells) == 1 and any(len(row.cells) > 1 for row in people):
        file.notices.append("There is one heading, so each whole line was read as a name, with its comma.")
    if detected and is_code_page(detected):
        file.notices.append(_encoding_notice(detected, list(file.rows)))
    return file


def roster_name(text: str) -> str:
    """A name that a roster may hold, or a refusal."""
    # A spreadsheet's cell may hold a line break.
    name = clean_name(" ".join(text.split()))
    if name_key(name).startswith(HOUSE_PREFIX):
        raise Refusal("bad_message", f"names that start with {HOUSE_PREFIX!r} are kept for house bots")
    return name


def _by_name(people: Sequence[Row], headings: list[str], name_at: list[int]) -> dict[str, dict[str, str]]:
    # The parts of a joined name stay, so that the gradebook can be sorted by surname. Canvas wants
    # its own spelling of a name back.
    kept = {heading for heading in headings if heading_key(heading) != _DROPPED_COLUMN}
    kept -= {headings[name_at[0]]} if len(name_at) == 1 and not is_from_canvas(headings) else set()
    rows: dict[str, dict[str, str]] = {}
    lines: dict[str, int] = {}
    for row in people:
        try:
            name = _name(row, name_at, len(headings))
            if (earlier := lines.setdefault(name_key(name), row.line)) != row.line:
                raise ValueError(f"{name!r} is also on line {earlier}; give one of them another name")
        except (ValueError, Refusal) as error:
            raise ValueError(f"the roster, line {row.line}: {error}") from None
        cells = zip_longest(headings, row.cells, fillvalue="")
        rows[name] = {heading: str(cell) for heading, cell in cells if heading in kept}
    return rows


def _distinct(cells: Sequence[str]) -> list[str]:
    headings: list[str] = []
    for number, cell in enumerate(cells, 1):
        heading = str(cell) or f"column {number}"
        while heading in headings:
            heading += f" ({number})"
        headings.append(heading)
    return headings


def _name(row: Row, name_at: list[int], width: int) -> str:
    # Where the separator is a semicolon, Excel leaves "Amber, Ivy" unquoted.
    if width == 1 and row.separator == "," and not _ID_OR_ADDRESS.search("".join(row.cells[1:])):
        return roster_name(", ".join(row.cells))
    if len(row.cells) > width:
        raise ValueError(
            f"there are {len(row.cells)} cells under {width} headings; "
            f"put quotation marks round a cell that holds {row.separator!r}"
        )
    if not (name := " ".join(row.cells[at] for at in name_at if at < len(row.cells)).strip()):
        raise ValueError("the name is empty")
    return roster_name(name)


def _encoding_notice(encoding: str, names: list[str]) -> str:
    accented = "; ".join(name for name in names if not name.isascii())
    return (
        f"The file is not Unicode, and was read as {encoding}. "
        + (
            f"Check these names: {accented}. "
            if accented
            else "No name has an accent, but other columns do. "
        )
        + "If letters are wrong, give its encoding, such as windows-1250, or save it as CSV UTF-8."
    )
