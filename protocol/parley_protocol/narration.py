"""A match in words. A game overrides `Narrator`; whoever prints decides how the blocks look."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct

from parley_protocol.records import MatchRecord, TurnRecord

Style = Literal["plain", "heading", "speech", "warning", "note"]

_FAULTS = {
    "timeout": "ran out of time",
    "illegal": "made only illegal moves",
    "crash": "crashed",
    "provider": "was let down by its model provider",
}
_EMPTY: tuple[Any, ...] = (None, "", [], (), {})


class Line(Struct, frozen=True):
    text: str
    style: Style = "plain"
    is_detail: bool = False
    """The line says more about the one before."""


class Table(Struct, frozen=True):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    footer: Sequence[str] | None = None
    text_columns: int = 1
    """The columns after these hold figures."""


Block = Line | Table


class Narrator:
    """Tells a match, live or finished, from its record. This default goes by the shape of the data."""

    def __init__(self, record: MatchRecord, notes: bool = True) -> None:
        self.record = record
        self.notes = notes

    def moves(self) -> Iterator[str]:
        """One sentence for each entry of the history."""
        return map(inline, msgspec.to_builtins(self.record.history))

    def setup(self) -> Iterator[Block]:
        """What is at stake, with the secrets if the record reveals them."""
        fields = _fields(self.record.setup, "setup") | _fields(self.record.scenario, "scenario")
        return map(Line, filter(None, (inline({name: value}) for name, value in fields.items())))

    def play(self) -> Iterator[Block]:
        """Every move, with its faults and notes."""
        for number, sentence in enumerate(self.moves(), 1):
            yield Line(f"{number}. {sentence}")
        # A game's history need not have an entry for each turn, so the two can't be interleaved.
        for number, turn in enumerate(self.record.turns, 1):
            if circumstances := list(self.circumstances(turn)):
                yield Line(f"Turn {number}, {self.record.seats[turn.seat]}:")
                yield from circumstances

    def result(self) -> Iterator[Block]:
        yield Line(self.ending(f"turn {len(self.record.turns)}"), "heading")
        yield from self.scores()

    def circumstances(self, turn: TurnRecord) -> Iterator[Line]:
        """Why the referee moved for a seat, if it did, and the seat's private note."""
        if turn.fault:
            name, detail = self.record.seats[turn.seat], f" ({turn.detail})" if turn.detail else ""
            yield Line(f"{name} {_FAULTS[turn.fault]}{detail}, so the referee moved for it", "warning", True)
        if self.notes and turn.note:
            yield from (Line(f"| {line}", "note", True) for line in turn.note.strip().split("\n"))

    def lineup(self) -> str:
        players = [f"{name} ({seat})" for seat, name in self.record.seats.items()]
        return (" v " if len(players) == 2 else ", ").join(players)

    def ending(self, when: str | None = None) -> str:
        headline = {
            "deal": f"Deal in {when}" if when else "Deal",
            "no_deal": f"No deal after {when}" if when else "No deal",
            "forfeit": f"Forfeited by {' and '.join(map(self._label, self.record.forfeited))}",
            "void": "Void",
            None: "Still in play",
        }[self.record.ending]
        return f"{headline}: {self.record.reason}" if self.record.reason else headline

    def scores(self) -> Iterator[Line]:
        if self.record.scores:
            yield Line(f"Scores: {self.by_name(self.record.scores)}")

    def by_name(self, figures: Mapping[str, float | None]) -> str:
        return ", ".join(f"{self._label(seat)} {figure(value)}" for seat, value in figures.items())

    def _label(self, seat: str) -> str:
        """The bot's name, with the seat if it fills several."""
        name = self.record.seats[seat]
        return name if list(self.record.seats.values()).count(name) == 1 else f"{name} ({seat})"


def speech(message: str) -> Iterator[Line]:
    if message:
        yield Line(f'"{message}"', "speech", True)


def quoting(sentence: str, message: str) -> str:
    return f"{sentence}: “{message}”" if message else sentence


def figure(value: float | None) -> str:
    return "not counted" if value is None else f"{round(value, 3) + 0:.12g}"


def retyped(value: Any, into: Any) -> Any:
    """A record holds the game's own types when it is fresh, and plain JSON once it has travelled."""
    return msgspec.json.decode(msgspec.json.encode(value), type=into)


def inline(value: Any, nested: bool = False) -> str:
    """JSON data without its quotes, or the fields that hold nothing."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(inline(part, nested=True) for part in value)}]"
    if isinstance(value, dict):
        parts = [f"{name}: {inline(part, nested=True)}" for name, part in value.items() if part not in _EMPTY]
        return f"({', '.join(parts)})" if nested else ", ".join(parts)
    return figure(value) if isinstance(value, float) else str(value)


def _fields(value: Any, name: str) -> dict[str, Any]:
    value = msgspec.to_builtins(value)
    return value if isinstance(value, dict) else {name: value}
