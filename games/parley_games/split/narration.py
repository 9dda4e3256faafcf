"""A match of `split`: the items and values, each round, and the analysis."""

from collections.abc import Iterator

import msgspec

from parley_games.offers import SEATS, OffersNarrator
from parley_games.split.analysis import analyse
from parley_games.split.drawing import SplitScenario
from parley_games.split.state import SplitState
from parley_protocol.narration import Block, Line, Table, figure, quoting, retyped
from parley_protocol.records import MatchRecord
from parley_protocol.split import Bundle, SplitEntry, SplitRules, max_worth, rest, worth


class _SplitSetup(msgspec.Struct):
    pool: Bundle
    rules: SplitRules


class SplitNarrator(OffersNarrator):
    def __init__(self, record: MatchRecord, notes: bool = True) -> None:
        super().__init__(record, notes)
        setup = retyped(record.setup, _SplitSetup)
        self._pool, self._rules = setup.pool, setup.rules
        self._scenario: SplitScenario | None = retyped(record.scenario, SplitScenario | None)
        self.history: tuple[SplitEntry, ...] = retyped(record.history, tuple[SplitEntry, ...])

    def moves(self) -> Iterator[str]:
        for entry in self.history:
            kept = ", ".join(f"{count} {item}" for item, count in (entry.keep or {}).items() if count)
            deed = f"{entry.action}s" if entry.keep is None else f"proposes to keep {kept or 'nothing'}"
            yield quoting(f"{self.record.seats[entry.seat]} {deed}", entry.message)

    def tell(self, entry: SplitEntry) -> Iterator[Line]:
        name = self.record.seats[entry.seat]
        if entry.keep is None:
            yield Line(f"{name} {entry.action}s")
            return
        left, points = rest(self._pool, entry.keep), ""
        if self._scenario:
            values = self._scenario.values
            worths = {seat: worth(values[seat], entry.keep if seat == entry.seat else left) for seat in SEATS}
            points = f" (points: {self.by_name(worths)})"
        yield Line(f"{name} asks for {self._listed(entry.keep)}")
        yield Line(f"leaving {self._listed(left)}{points}", is_detail=True)

    def result(self) -> Iterator[Block]:
        yield self.headline()
        if not self._scenario:
            yield from self.scores()
            return
        standing = [(entry.seat, rest(self._pool, entry.keep)) for entry in self.history if entry.keep]
        proposer, offered = standing[-1] if standing else (None, None)
        analysis = analyse(SplitState(self._rules, self._scenario, self.history, proposer, offered))
        if deal := analysis.deal:
            for seat, bundle in deal.bundles.items():
                points = figure(deal.points[seat])
                yield Line(f"{self.record.seats[seat]} gets {self._listed(bundle)} (points: {points})")
        yield from self.scores()
        yield from map(Line, analysis.verdict())
        if analysis.nash:
            yield Line(
                f"Nash point{' (roughly)' * (not analysis.exact)}: {self.by_name(analysis.nash.scores)}"
            )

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

    def _listed(self, bundle: Bundle) -> str:
        parts = [
            item if self._pool[item] == 1 else f"{item} ×{count}" for item, count in bundle.items() if count
        ]
        # Names may hold commas.
        return " + ".join(parts) or "nothing"
