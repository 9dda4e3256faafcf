"""A host's scenario file: the round limit, then `item, value for A, value for B`."""

import re
import unicodedata
from typing import NamedTuple

import msgspec

from parley_games.split.drawing import SplitScenario
from parley_protocol import limits
from parley_protocol.helpers.numerals import Numerals, readings
from parley_protocol.helpers.tables import Row, parse_table, read_table
from parley_protocol.helpers.text import decode_text
from parley_protocol.helpers.workbooks import is_workbook
from parley_protocol.names import name_key

LARGEST_VALUE = 10**9
_NAME_LENGTH = 100
_LIMIT_LABEL = re.compile(r"\b(max(imum)?|number|of|rounds?|turns?|limit)\b|[:=]", re.IGNORECASE)
_NO_VALUE = re.compile(
    r"n/?a|nan|null|none|nil|inf|tb[cd]|todo|unknown|zero|one|two|three|four|five|six|seven|eight|nine|ten",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"|#|no\.?|notes?|comments?|remarks?|description", re.IGNORECASE)
_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)


class _Unreadable(Exception):
    def __init__(self, row: Row, cause: str) -> None:
        super().__init__(f"line {row.line}: {cause}")


class _Columns(NamedTuple):
    item: int = 0
    a: int = 1
    b: int = 2
    width: int = 3


class _Item(NamedTuple):
    row: Row
    name: str
    a: int | float
    b: int | float


def read_scenario(data: bytes, source: str) -> SplitScenario:
    text = None if is_workbook(data) else decode_text(data, source)
    try:
        if text and text.lstrip().startswith("{"):
            return msgspec.json.decode(text, type=SplitScenario)
        table = read_table(data, source) if text is None else parse_table(text, source)
        rows = [row for row in table if not _is_comment(row)]
        if not rows:
            raise ValueError(f"{source} is empty; it needs a round limit, then a line for each item")
        return _read_rows(rows)
    except _Unreadable as error:
        raise ValueError(f"{source}, {error}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"{source}: {error}") from None


def _read_rows(rows: list[Row]) -> SplitScenario:
    start = next((index for index, row in enumerate(rows) if _is_item(row)), len(rows))
    limit_row = _find_limit(rows[:start], rows[start if start < len(rows) else 0])
    header = _find_header(rows[:start], limit_row)
    # Titles come first. Past both the limit and the header, a line that can't be read is an error.
    last_of_preamble = max(limit_row.line, header.line if header else 0)
    body = [row for row in rows if row.line > last_of_preamble and not (header and row.cells == header.cells)]
    if header:
        header, *body = _without_spacers([header, *body])
        items = _read_items(body, _columns(header))
    else:
        items = _read_items(_without_spacers(body), _Columns())
    items = _without_total(items)
    if not items:
        raise _Unreadable(rows[-1], "no items follow; write each as: item, value for A, value for B")
    _check_pool(items)
    return SplitScenario(
        pool={item.name: 1 for item in items},
        values={"A": {item.name: item.a for item in items}, "B": {item.name: item.b for item in items}},
        rounds=_read_limit(limit_row),
    )


def _is_comment(row: Row) -> bool:
    return len(row.cells) == 1 and row.cells[0].startswith("#")


def _is_item(row: Row) -> bool:
    return len(row.cells) >= 3 and sum(bool(readings(cell)) for cell in row.cells) >= 2


def _is_header(row: Row) -> bool:
    """A first item whose values are "n/a" or "five" must not pass for one."""
    labels = [cell for cell in row.cells[1:] if cell[:1].isalpha() and not _NO_VALUE.fullmatch(cell)]
    return len(labels) >= 2 and not any(map(readings, row.cells))


def _find_header(preamble: list[Row], limit_row: Row) -> Row | None:
    """Above the round limit, a line with commas in it is a title, unless it names both seats."""
    for row in filter(_is_header, preamble):
        names_seats = all(any(_names_seat(cell, seat) for cell in row.cells) for seat in "ab")
        if names_seats or row.line > limit_row.line:
            return row
    return None


def _without_spacers(rows: list[Row]) -> list[Row]:
    """Drop the columns that are empty all the way down, unless that would hide a missing value."""
    used = {index for row in rows for index, cell in enumerate(row.cells) if cell}
    if len(used) < 3:
        return rows
    return [
        row._replace(cells=[cell for index, cell in enumerate(row.cells) if index in used]) for row in rows
    ]


def _limit_text(row: Row) -> str:
    return _LIMIT_LABEL.sub("", " ".join(row.cells).replace("_", " ")).strip()


def _find_limit(preamble: list[Row], first_item: Row) -> Row:
    found = [row for row in preamble if readings(_limit_text(row))]
    if not found:
        raise _Unreadable(
            first_item, "the round limit is missing; put it on a line of its own, above the items"
        )
    if len(found) > 1:
        raise _Unreadable(found[1], f"this and line {found[0].line} could both be the round limit; keep one")
    return found[0]


def _read_limit(row: Row) -> int:
    limit = min(readings(_limit_text(row)).values(), key=abs)
    if not 1 <= limit <= limits.ROUNDS or limit % 1:
        raise _Unreadable(row, f"the round limit is {limit}, not a whole number from 1 to {limits.ROUNDS}")
    return int(limit)


def _columns(header: Row) -> _Columns:
    """Columns labelled A and B may come in any order, and columns of notes are passed over."""
    labels = dict(enumerate(header.cells))
    if len(labels) > 3:
        labels = {index: label for index, label in labels.items() if not _ASIDE.fullmatch(label)}
    if len(labels) != 3:
        raise _Unreadable(
            header, f"the columns are {', '.join(header.cells)}; expected item, value for A, value for B"
        )
    item, a, b = labels
    named = [[index for index, label in labels.items() if _names_seat(label, seat)] for seat in "ab"]
    if [len(found) for found in named] == [1, 1] and named[0] != named[1]:
        (a,), (b,) = named
        (item,) = labels.keys() - {a, b}
    return _Columns(item, a, b, len(header.cells))


def _names_seat(label: str, seat: str) -> bool:
    return seat in re.split(r"[\W_]+", label.lower())


def _read_items(rows: list[Row], columns: _Columns) -> list[_Item]:
    padded = [row._replace(cells=row.cells + [""] * (columns.width - len(row.cells))) for row in rows]
    values = [row.cells[column] for row in padded for column in (columns.a, columns.b)]
    numerals = Numerals(values, rows[0].separator if rows else ",")
    return [_read_item(row, columns, numerals) for row in padded]


def _read_item(row: Row, columns: _Columns, numerals: Numerals) -> _Item:
    name = " ".join(row.cells[columns.item].split())
    if not name_key(name):
        raise _Unreadable(row, "the item has no name")
    if any(unicodedata.category(character) == "Cc" for character in name):
        raise _Unreadable(row, f"the name {name[:40]!r} holds a control character")
    if len(name) > _NAME_LENGTH:
        raise _Unreadable(row, f"the name {name[:40]!r}… is longer than {_NAME_LENGTH} characters")
    if len(row.cells) > columns.width:
        raise _Unreadable(
            row,
            f"{name!r} has {len(row.cells)} cells, not {columns.width}; "
            f"a name or number that holds {row.separator!r} needs quotation marks",
        )
    values = []
    for seat, column in (("A", columns.a), ("B", columns.b)):
        try:
            values.append(numerals.read(row.cells[column]))
        except ValueError as error:
            raise _Unreadable(row, f"the value of {name!r} for {seat} {error}") from None
        if abs(values[-1]) > LARGEST_VALUE:
            raise _Unreadable(row, f"the value of {name!r} for {seat} is beyond ±{LARGEST_VALUE:,}")
    return _Item(row, name, *values)


def _without_total(items: list[_Item]) -> list[_Item]:
    """A spreadsheet's last row often sums its columns."""
    if not (items and _TOTAL.fullmatch(items[-1].name)):
        return items
    *others, total = items
    error = abs(sum(item.a for item in others) - total.a) + abs(sum(item.b for item in others) - total.b)
    if error > 1e-6:
        raise _Unreadable(total.row, f"{total.name!r} is not the sum of the items; remove or rename it")
    return others


def _check_pool(items: list[_Item]) -> None:
    if len(items) > limits.ITEMS:
        raise _Unreadable(items[limits.ITEMS].row, f"a scenario has at most {limits.ITEMS} items")
    first_lines: dict[str, int] = {}
    for row, name, *_ in items:
        first = first_lines.setdefault(name_key(name), row.line)
        if first != row.line:
            raise _Unreadable(row, f"{name!r} is already on line {first}; list each item once")
