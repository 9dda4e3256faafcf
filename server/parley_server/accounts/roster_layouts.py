"""Where class lists keep their names, and which of their rows are not people."""

import re
from collections.abc import Sequence
from itertools import pairwise

from parley_protocol.helpers.tables import Row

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


def heading_key(cell: str) -> str:
    """Equal for `First name`, `FirstName` and `first_name`."""
    return "".join(cell.casefold().replace("_", " ").split())


def is_from_canvas(headings: Sequence[str]) -> bool:
    keys = list(map(heading_key, headings))
    return "section" in keys and (
        keys[:2] == ["student", "id"] or keys[:3] == ["lastname", "firstname", "id"]
    )


def find_header(table: Sequence[Row], name_column: str | None) -> tuple[Row, list[int]]:
    """The header, and the places of the columns that make a name. `A+B` joins two columns."""
    if not table:
        raise ValueError("the roster is empty")
    choices: Sequence[list[set[str]]] = _NAME_HEADINGS
    if name_column is not None:
        choices = [{heading_key(name_column)}], [{heading_key(part)} for part in name_column.split("+")]
    keyed = [(row, list(map(heading_key, row.cells))) for row in table]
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


def both_halves(header: Row, name_at: int, people: Sequence[Row]) -> str | None:
    """The columns to join, if `Name` holds half of each name, as it may beside `Surname` or `Vorname`."""
    for at, heading in enumerate(header.cells):
        key = heading_key(heading)
        if key not in _GIVEN | _FAMILY:
            continue
        pairs = [(row.cells[at], row.cells[name_at]) for row in people if len(row.cells) > at]
        if 2 * sum(half.casefold() not in name.casefold() for half, name in pairs) > len(people):
            name = header.cells[name_at]
            return f"{heading}+{name}" if key in _GIVEN else f"{name}+{heading}"
    return None


def not_people(header: Row, body: Sequence[Row]) -> list[Row]:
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
    keys = list(map(heading_key, header.cells))
    cells = dict(zip(keys, row.cells, strict=False))
    if is_from_canvas(header.cells):
        name = cells.get("student") or f"{cells.get('lastname')}, {cells.get('firstname')}"
        is_test_student = name in _CANVAS_TEST_STUDENT and not cells.get("sisuserid")
        return is_test_student or not (cells.get("id") or cells.get("section"))
    if set(keys[:3]) == _CLASSROOM_HEADINGS:
        return heading_key(row.cells[0]) in _CLASSROOM_LABELS and not any(row.cells[1:3])
    return False
