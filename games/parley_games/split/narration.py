"""A match of `split`: the items and values, each round, and the analysis."""

from collections.abc import Iterator
from functools import cached_property

import msgspec

from parley_games.split.analysis import Offer, SplitAnalysis, analyse
from parley_games.split.drawing import SplitScenario
from parley_games.split.state import SplitState
from parley_protocol.narration import Block, Line, Narrator, Table, figure, quoting, retyped, speech
from parley_protocol.records import MatchRecord
from parley_protocol.split import Bundle, SplitEntry, SplitRules, max_worth, rest


class _SplitSetup(msgspec.Struct):
    pool: Bundle
    rules: SplitRules


class SplitNarrator(Narrator):
    def __init__(self, record: MatchRecord, notes: bool = True) -> None:
        super().__init__(record, notes)
        setup = retyped(record.setup, _SplitSetup)
        self._pool, self._rules = setup.pool, setup.rules
        self._history: tuple[SplitEntry, ...] = retyped(record.history, tuple[SplitEntry, ...])
        self._scenario: SplitScenario | None = retyped(record.scenario, SplitScenario | None)

    @cached_property
    def _analysis(self) -> SplitAnalysis | None:
        return analyse(self._final_state(self._scenario)) if self._scenario else None

    def moves(self) -> Iterator[str]:
        for entry in self._history:
            kept = ", ".join(f"{count} {item}" for item, count in (entry.keep or {}).items() if count)
            deed = f"{entry.action}s" if entry.keep is None else f"proposes to keep {kept or 'nothing'}"
            yield quoting(f"{self.record.seats[entry.seat]} {deed}", entry.message)

    def play(self) -> Iterator[Block]:
        offers = {offer.turn: offer for offer in self._analysis.offers} if self._analysis else {}
        for turn, entry in enumerate(self._history):
            if turn % 2 == 0:
                yield Line(f"Round {turn // 2 + 1}", "heading")
            yield from self._move(entry, offers.get(turn))
            if turn < len(self.record.turns):
                yield from self.circumstances(self.record.turns[turn])

    def result(self) -> Iterator[Block]:
        yield Line(self.ending(f"round {(len(self._history) + 1) // 2}"), "heading")
        yield from map(Line, self._summary())

    def _final_state(self, scenario: SplitScenario) -> SplitState:
        claim = next((entry for entry in reversed(self._history) if entry.keep), None)
        if claim is None or claim.keep is None:
            return SplitState(self._rules, scenario, self._history)
        return SplitState(self._rules, scenario, self._history, claim.seat, rest(self._pool, claim.keep))

    def setup(self) -> Iterator[Block]:
        values = self._scenario.values if self._scenario else {}
        counted = max(self._pool.values()) > 1
        best = [figure(max_worth(own, self._pool)) for own in values.values()]
        yield Table(
            ["Item", *["Count"] * counted, *(f"Value to {seat}" for seat in values)],
            [
                [item, *[str(count)] * counted, *(figure(own[item]) for own in values.values())]
                for item, count in self._pool.items()
            ],
            footer=["Most it could get", *[""] * counted, *best] if values else None,
        )

    def _move(self, entry: SplitEntry, offer: Offer | None) -> Iterator[Line]:
        name = self.record.seats[entry.seat]
        if entry.keep is None:
            yield Line(f"{name} {entry.action}s")
        else:
            yield Line(f"{name} asks for {self._listed(entry.keep)}")
            worth = f" (points: {self.by_name(offer.points)})" if offer else ""
            yield Line(f"leaving {self._listed(rest(self._pool, entry.keep))}{worth}", is_detail=True)
        yield from speech(entry.message)

    def _summary(self) -> Iterator[str]:
        analysis = self._analysis
        if analysis and analysis.deal:
            for seat, bundle in analysis.deal.bundles.items():
                points = figure(analysis.deal.points[seat])
                yield f"{self.record.seats[seat]} gets {self._listed(bundle)} (points: {points})"
        if self.record.scores:
            yield f"Scores: {self.by_name(self.record.scores)}"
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
            yield f"Nash point{'' if analysis.exact else ' (roughly)'}: {self.by_name(analysis.nash.scores)}"

    def _listed(self, bundle: Bundle) -> str:
        parts = [
            item if self._pool[item] == 1 else f"{item} ×{count}" for item, count in bundle.items() if count
        ]
        # Names may hold commas.
        return " + ".join(parts) or "nothing"
