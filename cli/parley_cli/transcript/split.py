"""A match of `split`: the items and values, each round, and the analysis."""

from collections.abc import Iterator, Mapping

import msgspec
from rich import box
from rich.table import Table

from parley_cli.terminal import console, plain
from parley_cli.transcript.lines import by_name, ending, figure, print_circumstances, retyped, say
from parley_games.split.analysis import Offer, SplitAnalysis, analyse
from parley_games.split.drawing import SplitScenario
from parley_games.split.state import SplitState
from parley_protocol.records import MatchRecord
from parley_protocol.split import Bundle, SplitEntry, SplitRules, max_worth, rest


class _SplitSetup(msgspec.Struct):
    pool: Bundle
    rules: SplitRules


class SplitTranscript:
    def __init__(self, record: MatchRecord, notes: bool) -> None:
        self._record = record
        self._notes = notes
        setup = retyped(record.setup, _SplitSetup)
        self._pool, self._rules = setup.pool, setup.rules
        self._history: tuple[SplitEntry, ...] = retyped(record.history, tuple[SplitEntry, ...])
        self._scenario: SplitScenario | None = retyped(record.scenario, SplitScenario | None)
        self._analysis = self._scenario and analyse(self._final_state(self._scenario))

    def print(self, setup: bool) -> None:
        console.print(self._items_table() if setup else "")
        offers = {offer.turn: offer for offer in self._analysis.offers} if self._analysis else {}
        for turn, entry in enumerate(self._history):
            if turn % 2 == 0:
                say(f"Round {turn // 2 + 1}", indent=0, style="bold")
            self._print_move(entry, offers.get(turn))
            if turn < len(self._record.turns):
                print_circumstances(self._record, self._record.turns[turn], self._notes)
        console.print()
        say(ending(self._record, f"round {(len(self._history) + 1) // 2}"), indent=0, style="bold")
        for line in self._summary():
            say(line)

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
                plain(item), *[str(count)] * counted, *(figure(own[item]) for own in values.values())
            )
        if values:
            best = (figure(max_worth(own, self._pool)) for own in values.values())
            table.add_row("Most it could get", *[""] * counted, *best, style="dim")
        return table

    def _print_move(self, entry: SplitEntry, offer: Offer | None) -> None:
        name = self._record.seats[entry.seat]
        if entry.keep is None:
            say(f"{name} {entry.action}s")
        else:
            say(f"{name} asks for {self._listed(entry.keep)}")
            worth = f" (points: {self._by_name(offer.points)})" if offer else ""
            say(f"leaving {self._listed(rest(self._pool, entry.keep))}{worth}", indent=4)
        if entry.message:
            say(f'"{entry.message}"', indent=4, style="italic")

    def _summary(self) -> Iterator[str]:
        analysis = self._analysis
        if analysis and analysis.deal:
            for seat, bundle in analysis.deal.bundles.items():
                points = figure(analysis.deal.points[seat])
                yield f"{self._record.seats[seat]} gets {self._listed(bundle)} (points: {points})"
        if self._record.scores:
            yield f"Scores: {self._by_name(self._record.scores)}"
        if analysis:
            yield from self._verdict(analysis)

    def _verdict(self, analysis: SplitAnalysis) -> Iterator[str]:
        if analysis.welfare is not None:
            yield f"Joint welfare: {figure(analysis.welfare)} of a possible {figure(analysis.max_welfare)}"
        if analysis.pareto_optimal:
            yield "Pareto-optimal: yes"
        elif analysis.pareto_optimal is False:
            yield "Pareto-optimal: no, one seat could have had more at no cost to the other"
        if analysis.nash:
            yield f"Nash point{'' if analysis.exact else ' (roughly)'}: {self._by_name(analysis.nash.scores)}"

    def _by_name(self, figures: Mapping[str, float | None]) -> str:
        return by_name(self._record, figures)

    def _listed(self, bundle: Bundle) -> str:
        parts = [
            item if self._pool[item] == 1 else f"{item} ×{count}" for item, count in bundle.items() if count
        ]
        # Names may hold commas.
        return " + ".join(parts) or "nothing"
