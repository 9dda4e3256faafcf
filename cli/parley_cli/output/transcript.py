"""One match, printed as its game narrates it."""

from collections.abc import Iterable

from rich import box
from rich.table import Table
from rich.text import Text

from parley_cli.output.terminal import console, plain
from parley_protocol import narration
from parley_protocol.narration import Block, Line, Narrator
from parley_protocol.plugins import game_called
from parley_protocol.records import MatchRecord

_STYLES = {"plain": "", "heading": "bold", "speech": "italic", "warning": "yellow", "note": "dim"}


def narrator_of(record: MatchRecord, notes: bool = True) -> Narrator:
    """A game that isn't installed here gets the default."""
    game = game_called(record.game)
    return (game.narrator if game else Narrator)(record, notes)


def print_match(
    record: MatchRecord, title: str | None = None, *, notes: bool = True, setup: bool = True
) -> None:
    """Live or finished. Leave out `setup` if the match before had the same."""
    narrator = narrator_of(record, notes)
    _print([Line(f"{title or f'Match {record.id}'}: {narrator.lineup()}", "heading")])
    _print(narrator.setup() if setup else ())
    _print(narrator.play())
    console.print()
    _print(narrator.result())
    console.print()


def _print(blocks: Iterable[Block]) -> None:
    for block in blocks:
        if isinstance(block, Line):
            _print_line(block)
        else:
            _print_table(block)


def _print_line(line: Line) -> None:
    indent = 0 if line.style == "heading" else 4 if line.is_detail else 2
    for part in Text(plain(line.text)).wrap(console, console.width - indent):
        console.print(" " * indent + part.plain.rstrip(), style=_STYLES[line.style], soft_wrap=True)


def _print_table(block: narration.Table) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for place, heading in enumerate(block.headings):
        table.add_column(
            plain(heading), justify="left" if place < block.text_columns else "right", overflow="fold"
        )
    for row in block.rows:
        table.add_row(*map(plain, row))
    if block.footer:
        table.add_row(*map(plain, block.footer), style="dim")
    console.print(table)
