"""A match of `split`: the items and values, each round, and the analysis."""

from collections.abc import Iterator
from functools import cached_property

import msgspec

from parley_games.analysis import Offer
from parley_games.split.analysis import SplitAnalysis, analyse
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
        if not self._scenario:
            return None
        claim = next((entry for entry in reversed(self._history) if entry.keep), None)
        standing = (claim.seat, rest(self._pool, claim.keep)) if claim and claim.keep else (None, None)
        return analyse(SplitState(self._rules, self._scenario, self._history, *standing))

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
        analysis = self._analysis
        if analysis and analysis.deal:
            for seat, bundle in analysis.deal.bundles.items():
                points = figure(analysis.deal.points[seat])
                yield Line(f"{self.record.seats[seat]} gets {self._listed(bundle)} (points: {points})")
        yield from self.scores()
        if analysis:
            yield from map(Line, analysis.verdict())
        if analysis and analysis.nash:
            roughly = "" if analysis.exact else " (roughly)"
            yield Line(f"Nash point{roughly}: {self.by_name(analysis.nash.scores)}")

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

    def _listed(self, bundle: Bundle) -> str:
        parts = [
            item if self._pool[item] == 1 else f"{item} ×{count}" for item, count in bundle.items() if count
        ]
        # Names may hold commas.
        return " + ".join(parts) or "nothing"
