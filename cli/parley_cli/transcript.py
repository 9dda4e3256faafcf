"""One match, printed for reading: the items and values, each round, and how it ended."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from rich import box
from rich.table import Table
from rich.text import Text

from parley_cli.terminal import console, plain
from parley_games.split.analysis import Offer, SplitAnalysis, analyse
from parley_games.split.drawing import SplitScenario
from parley_games.split.state import SplitState
from parley_protocol.records import MatchRecord, TurnRecord
from parley_protocol.split import Bundle, SplitEntry, SplitRules, max_worth, rest

_FAULTS = {
    "timeout": "ran out of time",
    "illegal": "made only illegal moves",
    "crash": "crashed",
    "provider": "was let down by its model provider",
}
_EMPTY: tuple[Any, ...] = (None, "", [], (), {})


class _SplitSetup(msgspec.Struct):
    pool: Bundle
    rules: SplitRules


def print_match(
    record: MatchRecord, title: str | None = None, *, notes: bool = True, setup: bool = True
) -> None:
    """Works for any game, live or finished. Leave out `setup` if the match before had the same."""
    players = " v ".join(f"{name} ({seat})" for seat, name in record.seats.items())
    _say(f"{title or f'Match {record.id}'}: {players}", indent=0, style="bold")
    if record.game == "split":
        _SplitTranscript(record, notes).print(setup)
    else:
        _print_any_game(record, notes, setup)
    console.print()


class _SplitTranscript:
    def __init__(self, record: MatchRecord, notes: bool) -> None:
        self._record = record
        self._notes = notes
        setup = _retyped(record.setup, _SplitSetup)
        self._pool, self._rules = setup.pool, setup.rules
        self._history: tuple[SplitEntry, ...] = _retyped(record.history, tuple[SplitEntry, ...])
        self._scenario: SplitScenario | None = _retyped(record.scenario, SplitScenario | None)
        self._analysis = self._scenario and analyse(self._final_state(self._scenario))

    def print(self, setup: bool) -> None:
        console.print(self._items_table() if setup else "")
        offers = {offer.turn: offer for offer in self._analysis.offers} if self._analysis else {}
        for turn, entry in enumerate(self._history):
            if turn % 2 == 0:
                _say(f"Round {turn // 2 + 1}", indent=0, style="bold")
            self._print_move(entry, offers.get(turn))
            if turn < len(self._record.turns):
                _print_circumstances(self._record, self._record.turns[turn], self._notes)
        console.print()
        _say(_ending(self._record, f"round {(len(self._history) + 1) // 2}"), indent=0, style="bold")
        for line in self._summary():
            _say(line)

    def _final_state(self, scenario: SplitScenario) -> SplitState:
        claim = next((entry for entry in reversed(self._history) if entry.keep), None)
        if claim is None or claim.keep is None:
            return SplitState(self._rules, scenario, self._history)
        return SplitState(self._rules, scenario, self._history, claim.seat, rest(self._pool, claim.keep))

    def _items_table(self) -> Table:
        values = self._scenario.values if self._scenario else {}
        counted = max(self._pool.values()) > 1
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
        table.add_column("Item", overflow="fold")
        for heading in ["Count"] * counted + [f"Value to {seat}" for seat in values]:
            table.add_column(heading, justify="right")
        for item, count in self._pool.items():
            table.add_row(
                plain(item), *[str(count)] * counted, *(_figure(own[item]) for own in values.values())
            )
        if values:
            best = (_figure(max_worth(own, self._pool)) for own in values.values())
            table.add_row("Most it could get", *[""] * counted, *best, style="dim")
        return table

    def _print_move(self, entry: SplitEntry, offer: Offer | None) -> None:
        name = self._record.seats[entry.seat]
        if entry.keep is None:
            _say(f"{name} {entry.action}s")
        else:
            _say(f"{name} asks for {self._listed(entry.keep)}")
            worth = f" (points: {self._by_name(offer.points)})" if offer else ""
            _say(f"leaving {self._listed(rest(self._pool, entry.keep))}{worth}", indent=4)
        if entry.message:
            _say(f'"{entry.message}"', indent=4, style="italic")

    def _summary(self) -> Iterator[str]:
        analysis = self._analysis
        if analysis and analysis.deal:
            for seat, bundle in analysis.deal.bundles.items():
                points = _figure(analysis.deal.points[seat])
                yield f"{self._record.seats[seat]} gets {self._listed(bundle)} (points: {points})"
        if self._record.scores:
            yield f"Scores: {self._by_name(self._record.scores)}"
        if analysis:
            yield from self._verdict(analysis)

    def _verdict(self, analysis: SplitAnalysis) -> Iterator[str]:
        if analysis.welfare is not None:
            yield f"Joint welfare: {_figure(analysis.welfare)} of a possible {_figure(analysis.max_welfare)}"
        if analysis.pareto_optimal:
            yield "Pareto-optimal: yes"
        elif analysis.pareto_optimal is False:
            yield "Pareto-optimal: no, one seat could have had more at no cost to the other"
        if analysis.nash:
            yield f"Nash point{'' if analysis.exact else ' (roughly)'}: {self._by_name(analysis.nash.scores)}"

    def _by_name(self, figures: Mapping[str, float | None]) -> str:
        return _by_name(self._record, figures)

    def _listed(self, bundle: Bundle) -> str:
        parts = [
            item if self._pool[item] == 1 else f"{item} ×{count}" for item, count in bundle.items() if count
        ]
        # Names may hold commas.
        return " + ".join(parts) or "nothing"


def _print_any_game(record: MatchRecord, notes: bool, setup: bool) -> None:
    if setup:
        fields = _fields(record.setup, "setup") | _fields(record.scenario, "scenario")
        for line in filter(None, (_inline({name: value}) for name, value in fields.items())):
            _say(line)
    for number, entry in enumerate(msgspec.to_builtins(record.history), 1):
        _say(f"{number}. {_inline(entry)}")
    # A game's history need not have an entry for each turn, so the two can't be interleaved.
    for number, turn in enumerate(record.turns, 1):
        if turn.fault or (notes and turn.note):
            _say(f"Turn {number}, {record.seats[turn.seat]}:")
            _print_circumstances(record, turn, notes)
    _say(_ending(record, f"turn {len(record.turns)}"), indent=0, style="bold")
    if record.scores:
        _say(f"Scores: {_by_name(record, record.scores)}")


def _print_circumstances(record: MatchRecord, turn: TurnRecord, notes: bool) -> None:
    if turn.fault:
        detail = f" ({turn.detail})" if turn.detail else ""
        fault = f"{record.seats[turn.seat]} {_FAULTS[turn.fault]}{detail}, so the referee moved for it"
        _say(fault, indent=4, style="yellow")
    if notes and turn.note:
        for line in turn.note.strip().split("\n"):
            _say(f"| {line}", indent=4, style="dim")


def _ending(record: MatchRecord, when: str) -> str:
    quitters = " and ".join(record.seats[seat] for seat in record.forfeited)
    headline = {
        "deal": f"Deal in {when}",
        "no_deal": f"No deal after {when}",
        "forfeit": f"Forfeited by {quitters}",
        "void": "Void",
        None: "Still in play",
    }[record.ending]
    return f"{headline}: {record.reason}" if record.reason else headline


def _by_name(record: MatchRecord, figures: Mapping[str, float | None]) -> str:
    return ", ".join(f"{record.seats[seat]} {_figure(figure)}" for seat, figure in figures.items())


def _figure(value: float | None) -> str:
    return "not counted" if value is None else f"{round(value, 3) + 0:.12g}"


def _retyped(value: Any, into: Any) -> Any:
    """A record holds the game's own types when it is fresh, and plain JSON once it has travelled."""
    return msgspec.convert(msgspec.to_builtins(value), into)


def _fields(value: Any, name: str) -> dict[str, Any]:
    value = msgspec.to_builtins(value)
    return value if isinstance(value, dict) else {name: value}


def _inline(value: Any, nested: bool = False) -> str:
    """JSON data without its quotes, or the fields that hold nothing."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(_inline(part, nested=True) for part in value)}]"
    if isinstance(value, dict):
        parts = [
            f"{name}: {_inline(part, nested=True)}" for name, part in value.items() if part not in _EMPTY
        ]
        return f"({', '.join(parts)})" if nested else ", ".join(parts)
    return _figure(value) if isinstance(value, float) else str(value)


def _say(text: str, indent: int = 2, style: str = "") -> None:
    for line in Text(plain(text)).wrap(console, console.width - indent):
        console.print(" " * indent + line.plain.rstrip(), style=style, soft_wrap=True)
