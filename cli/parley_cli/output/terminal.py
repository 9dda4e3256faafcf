"""Printing. Whatever a bot wrote goes through `plain`, and no markup is ever interpreted."""

import logging
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table

from parley_arena.results import tables
from parley_protocol.tournaments import Standing

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")

# A name that is too long for its table has the same mark in every table of a command.
_marks: dict[str, str] = {}

console = Console(markup=False, emoji=False, highlight=False)
if not console.is_terminal:
    # A pipe has no width to wrap at.
    console.width = 200


def plain(text: str, keep_lines: bool = False) -> str:
    """Control characters, spelled out, so that they can't drive the terminal or forge a line."""
    lines = text.split("\n") if keep_lines else [text]
    return "\n".join(_CONTROL.sub(lambda found: ascii(found[0])[1:-1], line) for line in lines)


class _PlainFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return plain(super().formatMessage(record))


def show_warnings() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_PlainFormatter("%(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])


def standings_table(standings: Sequence[Standing], title: str | None = None) -> Table:
    headings, *rows = (list(map(plain, row)) for row in tables.standings(standings))
    tied = any(row.tied_with_next for row in standings)
    table = _figures(headings, rows, 1, ["≈ statistically tied with the next row"] * tied)
    table.title = title and plain(title)
    return table


def print_figures(table: tables.Table) -> None:
    """A column of names, and then figures. With no figures, nothing is printed."""
    headings, *rows = (list(map(plain, row)) for row in table)
    if rows and len(headings) > 1:
        console.print(_figures(headings, rows, 0, []))


def _figures(headings: Sequence[str], rows: list[list[str]], names: int, notes: list[str]) -> Table:
    """Where it is too wide, headings wrap and long names go underneath, so that no figure is broken."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for name, mark in sorted(_marks.items(), key=lambda marked: -len(marked[0])):
        if any(name in text for text in (*headings, *(row[names] for row in rows))):
            headings = [heading.replace(name, mark) for heading in headings]
            for row in rows:
                row[names] = row[names].replace(name, mark)
            notes.append(f"{mark}\N{NO-BREAK SPACE}{name}")
    columns = list(zip(headings, *rows, strict=True))
    widths = [max(map(cell_len, column)) for column in columns]
    if sum(widths) + 3 * len(widths) > console.width:
        table.padding, table.show_edge, table.caption_justify = (0, 0, 0, 1), False, "left"
        widths = [max(map(cell_len, (*heading.split(), *cells))) for heading, *cells in columns]
        room = console.width - (sum(widths) - widths[names]) - 2 * (len(widths) - 1)
        for row in rows:
            if cell_len(name := row[names]) > room:
                row[names] = _marks.setdefault(name, f"[{len(_marks) + 1}]")
                notes.append(f"{row[names]}\N{NO-BREAK SPACE}{name}")
    for place, (heading, width) in enumerate(zip(headings, widths, strict=True)):
        if place == names:
            table.add_column(heading, overflow="fold")
        else:
            table.add_column(heading, justify="right", overflow="fold", width=width)
    for row in rows:
        table.add_row(*row)
    table.caption = "\n".join(notes)
    return table


def say(text: str) -> None:
    print(plain(text), flush=True)


def warn(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


class Echo:
    """Prints what entries print on standard error, each line under its entry's name."""

    def __init__(self) -> None:
        self._unfinished: defaultdict[str, str] = defaultdict(str)

    def __call__(self, name: str, text: str) -> None:
        *lines, self._unfinished[name] = (self._unfinished[name] + text).split("\n")
        for line in lines:
            warn(f"{name} | {line.expandtabs().rstrip()}")


def print_table(
    headings: Sequence[str],
    rows: Iterable[Sequence[str]],
    text_columns: int | None = None,
    footer: Sequence[str] | None = None,
) -> None:
    """Any columns after `text_columns` hold figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for place, heading in enumerate(headings):
        is_text = text_columns is None or place < text_columns
        table.add_column(plain(heading), justify="left" if is_text else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    if footer:
        table.add_row(*map(plain, footer), style="dim")
    console.print(table)


def write_bytes(data: bytes) -> None:
    """To standard output. Under PYTHONUNBUFFERED, one write may take only a part."""
    left = memoryview(data)
    while left:
        left = left[sys.stdout.buffer.write(left) or 0 :]
