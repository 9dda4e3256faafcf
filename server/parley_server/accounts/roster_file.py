"""From a host's spreadsheet to names and columns: where lists keep names, and which rows are not people."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from msgspec import Struct

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.helpers.tables import Row, read_table
from parley_protocol.helpers.text import detect_encoding, is_code_page
from parley_protocol.helpers.workbooks import is_workbook
from parley_protocol.names import HOUSE_PREFIX, clean_name, name_key

_SOURCE = "the roster"
# A host may upload the file of tokens again, and no token may be stored or reach the gradebook.
_DROPPED_COLUMN = "token"
_MOST_COLUMNS = 200
_MOST_ROWS = 2 * limits.ENTRANTS
_ID_OR_ADDRESS = re.compile(r"[\d@]")
_GIVEN = {"firstname", "first", "givenname", "forename", "vorname", "prénom", "nombre"}
_FAMILY = {"lastname", "last", "familyname", "surname", "nachname", "nom", "apellidos", "apellido(s)"}
# In order of preference. A name is the cells under one heading of each set, joined.
_NAME_HEADINGS = (
    [{"name"}],
    [{"fullname", "studentname", "names"}],
    [_GIVEN, _FAMILY],
    [{"student", "last,first", "lastname,firstname"}],
)
_CANVAS_TEST_STUDENT = {"Student, Test", "Test Student"}
_CLASSROOM_HEADINGS = {"lastname", "firstname", "emailaddress"}
_CLASSROOM_LABELS = {"date", "points", "classaverage"}
_SECTION = re.compile(r"(group|section|class|cohort|period|tutorial|seminar|lab) (\w|[\w-]*\d[\w-]*):?")
_SUMMARY = re.compile(
    r"((grand )?total|count|(class )?(average|mean)|(total )?(number|no\.?) of)( (students|enrolled|names))?"
    r"\W*[\d.,]*|\d+ students( in total)?"
)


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
    header, name_at = _find_header(table, name_column)
    if len(header.cells) > _MOST_COLUMNS:
        raise ValueError(
            f"a roster has {_MOST_COLUMNS} columns at most, and this one has {len(header.cells)}"
        )
    body = [row for row in table if row.line > header.line and row.cells != header.cells]
    left_out = _not_people(header, body[:_MOST_ROWS])
    if len(body) - len(left_out) > limits.ENTRANTS or len(body) > _MOST_ROWS:
        raise ValueError(f"the roster has more than {limits.ENTRANTS} names, which is the limit")
    if not (people := [row for row in body if row not in left_out]):
        raise ValueError(f"the roster has no names below its header, on line {header.line}")
    file = RosterFile(_by_name(people, _distinct(header.cells), name_at), header.separator or ",")
    used = [header.cells[at] for at in name_at]
    if name_column is None and _heading_key(used[0]) != "name":
        file.notices.append(f"The names are taken from {' and '.join(map(repr, used))}.")
    elif name_column is None and (halves := _both_halves(header, name_at[0], people)):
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
    kept = {heading for heading in headings if _heading_key(heading) != _DROPPED_COLUMN}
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


def _heading_key(cell: str) -> str:
    """Equal for `First name`, `FirstName` and `first_name`."""
    return "".join(cell.casefold().replace("_", " ").split())


def is_from_canvas(headings: Sequence[str]) -> bool:
    keys = list(map(_heading_key, headings))
    return "section" in keys and (
        keys[:2] == ["student", "id"] or keys[:3] == ["lastname", "firstname", "id"]
    )


def _find_header(table: Sequence[Row], name_column: str | None) -> tuple[Row, list[int]]:
    """The header, and the places of the columns that make a name. `A+B` joins two columns."""
    if not table:
        raise ValueError("the roster is empty")
    choices: Sequence[list[set[str]]] = _NAME_HEADINGS
    if name_column is not None:
        choices = [{_heading_key(name_column)}], [{_heading_key(part)} for part in name_column.split("+")]
    keyed = [(row, list(map(_heading_key, row.cells))) for row in table]
    for parts in choices:
        for row, keys in keyed:
            if not any(part.isdisjoint(keys) for part in parts):
                return row, [next(at for at, key in enumerate(keys) if key in part) for part in parts]
    likely = max(table[:10], key=lambda row: len(row.cells))
    found = ", ".join(repr(cell[:40]) for cell in likely.cells[:12])
    raise ValueError(
        f"the roster has no column headed {(name_column or 'name')[:80]!r}: line {likely.line} has {found}. "
        "Add that heading, or give the heading of the column of names."
    )


def _both_halves(header: Row, name_at: int, people: Sequence[Row]) -> str | None:
    """The columns to join, if `Name` holds half of each name, as it may beside `Surname` or `Vorname`."""
    for at, heading in enumerate(header.cells):
        key = _heading_key(heading)
        if key not in _GIVEN | _FAMILY:
            continue
        pairs = [(row.cells[at], row.cells[name_at]) for row in people if len(row.cells) > at]
        if 2 * sum(half.casefold() not in name.casefold() for half, name in pairs) > len(people):
            name = header.cells[name_at]
            return f"{heading}+{name}" if key in _GIVEN else f"{name}+{heading}"
    return None


def _not_people(header: Row, body: Sequence[Row]) -> list[Row]:
    """The headings of groups, totals, and a gradebook's own rows."""
    firsts = [" ".join(next(filter(None, row.cells))[:100].casefold().split()) for row in body]
    is_group = [bool(_SECTION.fullmatch(first)) for first in firsts]
    has_details = [sum(map(bool, row.cells)) > 1 for row in body]
    # In a list of teams, Group A is an entrant: it has details of its own, or nobody below it.
    are_teams = any(group and details for group, details in zip(is_group, has_details, strict=True)) or (
        not any(has_details) and any(map(all, pairwise([*is_group, True])))
    )
    return [
        row
        for row, first, group in zip(body, firsts, is_group, strict=True)
        if (group and not are_teams) or _SUMMARY.fullmatch(first) or _is_a_gradebooks_own(header, row)
    ]


def _is_a_gradebooks_own(header: Row, row: Row) -> bool:
    """Gradebook exports put due dates, maximum points and a trial student among the class."""
    keys = list(map(_heading_key, header.cells))
    cells = dict(zip(keys, row.cells, strict=False))
    if is_from_canvas(header.cells):
        name = cells.get("student") or f"{cells.get('lastname')}, {cells.get('firstname')}"
        is_test_student = name in _CANVAS_TEST_STUDENT and not cells.get("sisuserid")
        return is_test_student or not (cells.get("id") or cells.get("section"))
    if set(keys[:3]) == _CLASSROOM_HEADINGS:
        return _heading_key(row.cells[0]) in _CLASSROOM_LABELS and not any(row.cells[1:3])
    return False
