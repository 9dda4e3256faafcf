"""Printing. Whatever a bot wrote goes through `plain`, and no markup is ever interpreted."""

import logging
import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from parley_protocol.tournaments import Standing

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")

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


def number(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def standings_table(standings: Sequence[Standing], title: str | None = None) -> Table:
    tied = any(row.tied_with_next for row in standings)
    caption = "≈ statistically tied with the next row" if tied else None
    table = Table(title=title and plain(title), caption=caption, box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("Rank", justify="right")
    table.add_column("Bot", overflow="fold")
    for heading in ("Mean", "95% interval", "Matches", "Deals", "Faults", "Forfeits"):
        table.add_column(heading, justify="right", no_wrap=True)
    for row in standings:
        labels = [row.role] * (row.role != standings[0].role) + ["final"] * row.finalist
        labels += ["provisional"] * row.provisional
        table.add_row(
            f"{'–' if row.provisional else row.rank}{'≈' if row.tied_with_next else ' '}",
            plain(row.name) + "".join(f" ({label})" for label in labels),
            number(row.mean),
            "–" if row.low is None else f"{number(row.low)} to {number(row.high)}",
            f"{row.matches:,}",
            "–" if row.deal_rate is None else f"{row.deal_rate:.0%}",
            f"{row.faults:,}",
            f"{row.forfeits:,}",
        )
    return table


def say(text: str) -> None:
    print(plain(text), flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in headings:
        table.add_column(plain(heading), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    console.print(table)
