"""The lines that every game's transcript is made of."""

from collections.abc import Mapping
from typing import Any

import msgspec
from rich.text import Text

from parley_cli.terminal import console, plain
from parley_protocol.records import MatchRecord, TurnRecord

_FAULTS = {
    "timeout": "ran out of time",
    "illegal": "made only illegal moves",
    "crash": "crashed",
    "provider": "was let down by its model provider",
}
_EMPTY: tuple[Any, ...] = (None, "", [], (), {})


def print_circumstances(record: MatchRecord, turn: TurnRecord, notes: bool) -> None:
    if turn.fault:
        detail = f" ({turn.detail})" if turn.detail else ""
        fault = f"{record.seats[turn.seat]} {_FAULTS[turn.fault]}{detail}, so the referee moved for it"
        say(fault, indent=4, style="yellow")
    if notes and turn.note:
        for line in turn.note.strip().split("\n"):
            say(f"| {line}", indent=4, style="dim")


def lineup(record: MatchRecord) -> str:
    players = [f"{name} ({seat})" for seat, name in record.seats.items()]
    return (" v " if len(players) == 2 else ", ").join(players)


def _label(record: MatchRecord, seat: str) -> str:
    """The bot's name, with the seat if it fills several."""
    name = record.seats[seat]
    return name if list(record.seats.values()).count(name) == 1 else f"{name} ({seat})"


def ending(record: MatchRecord, when: str | None = None) -> str:
    quitters = " and ".join(_label(record, seat) for seat in record.forfeited)
    headline = {
        "deal": f"Deal in {when}" if when else "Deal",
        "no_deal": f"No deal after {when}" if when else "No deal",
        "forfeit": f"Forfeited by {quitters}",
        "void": "Void",
        None: "Still in play",
    }[record.ending]
    return f"{headline}: {record.reason}" if record.reason else headline


def by_name(record: MatchRecord, figures: Mapping[str, float | None]) -> str:
    return ", ".join(f"{_label(record, seat)} {figure(value)}" for seat, value in figures.items())


def figure(value: float | None) -> str:
    return "not counted" if value is None else f"{round(value, 3) + 0:.12g}"


def retyped(value: Any, into: Any) -> Any:
    """A record holds the game's own types when it is fresh, and plain JSON once it has travelled."""
    return msgspec.convert(msgspec.to_builtins(value), into)


def inline(value: Any, nested: bool = False) -> str:
    """JSON data without its quotes, or the fields that hold nothing."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(inline(part, nested=True) for part in value)}]"
    if isinstance(value, dict):
        parts = [f"{name}: {inline(part, nested=True)}" for name, part in value.items() if part not in _EMPTY]
        return f"({', '.join(parts)})" if nested else ", ".join(parts)
    return figure(value) if isinstance(value, float) else str(value)


def say(text: str, indent: int = 2, style: str = "") -> None:
    for line in Text(plain(text)).wrap(console, console.width - indent):
        console.print(" " * indent + line.plain.rstrip(), style=style, soft_wrap=True)
