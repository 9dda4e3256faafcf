"""A host's scenario file: the round limit, then `item, value for A, value for B`."""

import re
import unicodedata
from itertools import takewhile
from typing import NamedTuple

import msgspec

from parley_games.split.drawing import SplitScenario
from parley_protocol import limits
from parley_protocol.helpers.numerals import Numerals, readings
from parley_protocol.helpers.tables import Row, parse_table, read_table
from parley_protocol.helpers.text import decode_text, naming
from parley_protocol.helpers.workbooks import is_workbook
from parley_protocol.names import name_key

LARGEST_VALUE = 10**9
_NAME_LENGTH = 100
_FORM = "item, value for A, value for B"
_LIMIT_LABEL = re.compile(r"\b(max(imum)?|number|of|rounds?|turns?|limit)\b|[:=]", re.IGNORECASE)
_NO_VALUE = re.compile(
    r"n/?a|nan|null|none|nil|inf|tb[cd]|todo|unknown|zero|one|two|three|four|five|six|seven|eight|nine|ten",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"|#|no\.?|notes?|comments?|remarks?|description", re.IGNORECASE)
_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)


class _Item(NamedTuple):
    row: Row
    name: str
    a: int | float
    b: int | float


def read_scenario(data: bytes, source: str) -> SplitScenario:
    text = None if is_workbook(data) else decode_text(data, source)
    if text and text.lstrip().startswith("{"):
        with naming(source):
            return msgspec.json.decode(text, type=SplitScenario)
    table = read_table(data, source) if text is None else parse_table(text, source)
    rows = [row for row in table if not (len(row.cells) == 1 and row.cells[0].startswith("#"))]
    if not rows:
        raise ValueError(f"{source} is empty; it needs a round limit, then a line for each item")
    with naming(source):
        return _read_rows(rows)


def _read_rows(rows: list[Row]) -> SplitScenario:
    preamble = list(takewhile(lambda row: not _is_item(row), rows))
    limit_row = _find_limit(preamble, (rows[len(preamble) :] or rows)[0])
    header = next((row for row in preamble if _is_header(row, limit_row)), None)
    # Titles come first. Past both the limit and the header, a line that can't be read is an error.
    last_of_preamble = max(limit_row.line, header.line if header else 0)
    body = [row for row in rows if row.line > last_of_preamble and not (header and row.cells == header.cells)]
    if header:
        header, *body = _without_spacers([header, *body])
        columns, width = _columns(header), len(header.cells)
    else:
        body, columns, width = _without_spacers(body), [0, 1, 2], 3
    numerals = Numerals((row.cell(column) for row in body for column in columns[1:]), limit_row.separator)
    items = _without_total([_read_item(row, columns, width, numerals) for row in body])
    if not items:
        raise rows[-1].problem(f"no items follow; write each as: {_FORM}")
    _check_pool(items)
    values = {"A": {item.name: item.a for item in items}, "B": {item.name: item.b for item in items}}
    return SplitScenario(dict.fromkeys(values["A"], 1), values, _read_limit(limit_row))


def _is_item(row: Row) -> bool:
    return len(row.cells) >= 3 and sum(bool(readings(cell)) for cell in row.cells) >= 2


def _is_header(row: Row, limit_row: Row) -> bool:
    # A first item whose values are "n/a" or "five" must not pass for one.
    labels = [cell for cell in row.cells[1:] if cell[:1].isalpha() and not _NO_VALUE.fullmatch(cell)]
    # Above the round limit, a line with commas in it is a title, unless it names both seats.
    is_title = row.line <= limit_row.line and not all(_columns_of(seat, row) for seat in "ab")
    return len(labels) >= 2 and not any(map(readings, row.cells)) and not is_title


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
        raise first_item.problem("the round limit is missing; put it on a line of its own, above the items")
    if len(found) > 1:
        raise found[1].problem(f"this and line {found[0].line} could both be the round limit; keep one")
    return found[0]


def _read_limit(row: Row) -> int:
    limit = min(readings(_limit_text(row)).values(), key=abs)
    if not 1 <= limit <= limits.ROUNDS or limit % 1:
        raise row.problem(f"the round limit is {limit}, not a whole number from 1 to {limits.ROUNDS}")
    return int(limit)


def _columns(header: Row) -> list[int]:
    """Those of the item, A and B. The labels A and B may come in any order, and notes are passed over."""
    has_notes = len(header.cells) > 3
    columns = [at for at, label in enumerate(header.cells) if not (has_notes and _ASIDE.fullmatch(label))]
    if len(columns) != 3:
        raise header.problem(f"the columns are {', '.join(header.cells)}; expected {_FORM}")
    for_a, for_b = (_columns_of(seat, header) for seat in "ab")
    if len(for_a) == len(for_b) == 1 and for_a != for_b:
        return [*(set(columns) - {*for_a, *for_b}), *for_a, *for_b]
    return columns


def _columns_of(seat: str, header: Row) -> list[int]:
    return [at for at, label in enumerate(header.cells) if seat in re.split(r"[\W_]+", label.lower())]


def _read_item(row: Row, columns: list[int], width: int, numerals: Numerals) -> _Item:
    name = " ".join(row.cell(columns[0]).split())
    if not name_key(name):
        raise row.problem("the item has no name")
    if any(unicodedata.category(character) == "Cc" for character in name):
        raise row.problem(f"the name {name[:40]!r} holds a control character")
    if len(name) > _NAME_LENGTH:
        raise row.problem(f"the name {name[:40]!r}… is longer than {_NAME_LENGTH} characters")
    if len(row.cells) > width:
        raise row.problem(
            f"{name!r} has {len(row.cells)} cells, not {width}; "
            f"a name or number that holds {row.separator!r} needs quotation marks",
        )
    values = []
    for seat, column in zip("AB", columns[1:], strict=True):
        try:
            values.append(numerals.read(row.cell(column)))
        except ValueError as error:
            raise row.problem(f"the value of {name!r} for {seat} {error}") from None
        if abs(values[-1]) > LARGEST_VALUE:
            raise row.problem(f"the value of {name!r} for {seat} is beyond ±{LARGEST_VALUE:,}")
    return _Item(row, name, *values)


def _without_total(items: list[_Item]) -> list[_Item]:
    """A spreadsheet's last row often sums its columns."""
    if not (items and _TOTAL.fullmatch(items[-1].name)):
        return items
    *others, total = items
    error = abs(sum(item.a for item in others) - total.a) + abs(sum(item.b for item in others) - total.b)
    if error > 1e-6:
        raise total.row.problem(f"{total.name!r} is not the sum of the items; remove or rename it")
    return others


def _check_pool(items: list[_Item]) -> None:
    if len(items) > limits.ITEMS:
        raise items[limits.ITEMS].row.problem(f"a scenario has at most {limits.ITEMS} items")
    first_lines: dict[str, int] = {}
    for row, name, *_ in items:
        first = first_lines.setdefault(name_key(name), row.line)
        if first != row.line:
            raise row.problem(f"{name!r} is already on line {first}; list each item once")
