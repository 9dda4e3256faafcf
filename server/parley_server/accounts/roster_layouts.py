"""Where class lists keep their names, and which of their rows are not people."""

from collections.abc import Sequence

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


def heading_key(cell: str) -> str:
    """Equal for `First name`, `FirstName` and `first_name`."""
    return "".join(cell.casefold().replace("_", " ").split())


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
        "Add that heading, or choose the column with --name-column (name_column in the API)."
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


def is_not_a_person(header: Row, row: Row) -> bool:
    """Gradebook exports put due dates, maximum points and a trial student among the class."""
    keys = list(map(heading_key, header.cells))
    cells = dict(zip(keys, row.cells, strict=False))
    if keys[:2] == ["student", "id"] and "section" in keys:
        is_test_student = cells["student"] in _CANVAS_TEST_STUDENT and not cells.get("sisuserid")
        return is_test_student or not (cells.get("id") or cells.get("section"))
    if set(keys[:3]) == _CLASSROOM_HEADINGS:
        return heading_key(row.cells[0]) in _CLASSROOM_LABELS and not any(row.cells[1:3])
    return False
