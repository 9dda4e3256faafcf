"""One match, printed as its game narrates it."""

from collections.abc import Iterable

from rich.text import Text

from parley_arena.results.record import narrator_of
from parley_cli.output.terminal import console, plain, print_table
from parley_protocol.narration import Block, Line
from parley_protocol.records import MatchRecord

_STYLES = {"plain": "", "heading": "bold", "speech": "italic", "warning": "yellow", "note": "dim"}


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
            indent = 0 if block.style == "heading" else 4 if block.is_detail else 2
            for part in Text(plain(block.text)).wrap(console, console.width - indent):
                console.print(" " * indent + part.plain.rstrip(), style=_STYLES[block.style], soft_wrap=True)
        else:
            print_table(block.headings, block.rows, block.text_columns, block.footer)
