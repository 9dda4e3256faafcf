"""Plain lines and tables, with whatever a bot or a roster wrote made harmless."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table

from parley_cli.terminal import console, plain


def say(text: str) -> None:
    print(plain(text), flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in headings:
        table.add_column(plain(heading), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    console.print(table)
