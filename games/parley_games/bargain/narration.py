"""A match of `bargain`: the issues and points, each round, and the analysis."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce

import msgspec

from parley_games.bargain.analysis import BargainAnalysis, analyse
from parley_games.bargain.state import BargainState
from parley_games.bargain.wording import ranges, span
from parley_games.offers import OffersNarrator
from parley_protocol.bargain import BargainEntry, BargainRules, BargainScenario, Deal, Issues, max_worth
from parley_protocol.narration import Block, Line, Table, figure, quoting, retyped
from parley_protocol.records import MatchRecord

_DEEDS = {"propose": "proposes", "accept": "accepts", "reject": "rejects", "walk_away": "walks away"}


class _BargainSetup(msgspec.Struct):
    issues: Issues
    roles: dict[str, str]
    rules: BargainRules


class BargainNarrator(OffersNarrator):
    def __init__(self, record: MatchRecord, notes: bool = True) -> None:
        super().__init__(record, notes)
        self._setup: _BargainSetup = retyped(record.setup, _BargainSetup)
        self.history: tuple[BargainEntry, ...] = retyped(record.history, tuple[BargainEntry, ...])
        scenario: BargainScenario | None = retyped(record.scenario, BargainScenario | None)
        self._opening = BargainState(self._setup.rules, scenario) if scenario else None

    def moves(self) -> Iterator[str]:
        return (quoting(self._deed(entry), entry.message) for entry in self.history)

    def setup(self) -> Iterator[Block]:
        scenario = self._opening.scenario if self._opening else None
        points = scenario.points if scenario else {}
        if scenario and scenario.name:
            yield Line(f"Scenario: {scenario.name}")
        roles = {seat: f"{role} ({seat})" for seat, role in self._setup.roles.items()}
        headings = ["Issue", "Option", *(roles.get(seat, f"Points to {seat}") for seat in points)]
        rows, footer = [], None
        for issue, options in self._setup.issues.items():
            columns = [own[issue] for own in points.values()]
            for place, stretch in enumerate(ranges(options, *columns)):
                rows.append([issue * (place == 0), span(stretch), *(_points_of(stretch, c) for c in columns)])
        if scenario:
            rows.append(["No deal", "", *(figure(scenario.reserve[seat]) for seat in points)])
            if min(scenario.discount.values()) < 1:
                rows.append(["Discount", "", *(figure(scenario.discount[seat]) for seat in points)])
            footer = ["Best deal", "", *(figure(max_worth(own)) for own in points.values())]
        yield Table(headings, rows, footer, text_columns=2)

    def tell(self, entry: BargainEntry) -> Iterator[Line]:
        yield Line(self._deed(entry))
        if entry.deal and self._opening:
            yield Line(f"points: {self.by_name(self._opening.points(entry.deal))}", is_detail=True)

    def result(self) -> Iterator[Block]:
        yield self.headline()
        if self.record.ending == "deal":
            yield Line(_listed(next(entry.deal for entry in reversed(self.history) if entry.deal)))
        yield from self.scores()
        if self._opening:
            final = reduce(BargainState.after, self.history, self._opening)
            yield from map(Line, self._discounts(final))
            yield from map(Line, self._verdict(analyse(final)))

    def _deed(self, entry: BargainEntry) -> str:
        deed = f"{self.record.seats[entry.seat]} {_DEEDS[entry.action]}"
        return f"{deed} {_listed(entry.deal)}" if entry.deal else deed

    def _discounts(self, final: BargainState) -> Iterator[str]:
        # A match for which the host called time is scored as at its deadline.
        time = 1 if final.time_of_ending is None else final.time_of_ending
        if self.record.ending in ("deal", "no_deal"):
            for seat, points in final.points(final.deal).items():
                if (factor := final.scenario.discount[seat] ** time) < 1:
                    sum_shown = f"{figure(points)} × {figure(factor)} for waiting = {figure(points * factor)}"
                    yield f"{self.record.seats[seat]}: {sum_shown}"

    def _verdict(self, analysis: BargainAnalysis) -> Iterator[str]:
        yield from analysis.verdict()
        roughly = "" if analysis.exact else " (roughly)"
        if analysis.nash and analysis.kalai:
            yield f"Nash point{roughly}: {self.by_name(analysis.nash.points)}"
            yield f"Kalai-Smorodinsky point{roughly}: {self.by_name(analysis.kalai.points)}"
        elif analysis.exact:
            yield "No deal gives both seats their reserves"


def _points_of(stretch: Sequence[str], points: Mapping[str, float]) -> str:
    return " to ".join(figure(points[option]) for option in dict.fromkeys((stretch[0], stretch[-1])))


def _listed(deal: Deal) -> str:
    # Options may hold commas.
    return "; ".join(f"{issue}: {option}" for issue, option in deal.items())
