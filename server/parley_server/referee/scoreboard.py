"""Standings, kept up as matches end."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from math import hypot

from msgspec import Struct

from parley_protocol.tournaments import HeadToHead, Standing, Timeline
from parley_server.referee.log import Lineup
from parley_server.referee.match import Match
from parley_server.referee.pair_results import PairResults, Results
from parley_server.referee.state import Rulebook, TournamentState
from parley_server.referee.tally import Tally

MAIN, FINAL = 0, 1
_TIMELINE_POINTS = 64
_CELLS_ALWAYS_FRESH = 5_000


class Cell(Struct, array_like=True, gc=False):
    """One lineup's results in one stage, by seat. A stored format."""

    stage: int
    lineup: Lineup
    tallies: list[Tally]


class Scoreboard:
    def __init__(self, state: TournamentState, rulebook: Rulebook, cells: Iterable[Cell] = ()) -> None:
        self.cells = {(cell.stage, cell.lineup): cell for cell in cells}
        self._state = state
        self._rulebook = rulebook
        self.recount()

    def recount(self) -> None:
        """Rebuild the totals. Matches with a disqualified entrant count for nobody."""
        self._latest_pair_results: PairResults | None = None
        self._matches_since = 0
        self._disqualified = frozenset(self._state.disqualified)
        self._by_seat: defaultdict[tuple[int, str, str], Tally] = defaultdict(Tally)
        for cell in self.cells.values():
            if self._counts(cell.lineup):
                for seat, name, tally in zip(self._rulebook.seats, cell.lineup, cell.tallies, strict=True):
                    self._by_seat[cell.stage, name, seat].add(tally)

    def add(self, match: Match, sign: int = 1) -> None:
        """Count a finished match, or take it out again with a sign of -1."""
        if match.scores is None or match.ending == "void":
            return
        self._matches_since += 1
        key = stage, lineup = match.deal.stage, match.deal.lineup
        if key not in self.cells:
            self.cells[key] = Cell(stage, lineup, [Tally() for _ in lineup])
        at_fault = [play.seat for play in match.plays if play.fault]
        counts = self._counts(lineup)
        for (seat, name), kept in zip(match.seats.items(), self.cells[key].tallies, strict=True):
            tally = Tally.of_match(
                match.scores[seat], match.ending == "deal", seat in match.forfeited, at_fault.count(seat)
            )
            kept.add(tally, sign)
            if counts:
                self._by_seat[stage, name, seat].add(tally, sign)

    def standings(self, exact: bool = True) -> list[Standing]:
        corrections = self._pair_results(exact).corrections
        rows = []
        for name, role in self._state.active_entrants.items():
            row = self._row(MAIN, name, role, corrections.get(name, 0))
            if name in self._state.finalists:
                qualifying_mean = row.mean
                row = self._row(FINAL, name, role, 0)
                row.finalist, row.qualifying_mean = True, qualifying_mean
            rows.append(row)
        roles = dict.fromkeys(self._rulebook.roles.values())
        return [row for role in roles for row in _ranked([row for row in rows if row.role == role])]

    def qualifiers(self) -> list[str]:
        """Who goes through to the final: the best of each role."""
        by_role: dict[str, list[str]] = {}
        for row in self.standings():
            by_role.setdefault(row.role, []).append(row.name)
        return [name for best in by_role.values() for name in best[: self._state.settings.finalists]]

    def head_to_head(self) -> HeadToHead:
        names = [row.name for row in self.standings(exact=False)]
        return self._pair_results(exact=False).grid(names)

    def sample(self, timeline: Timeline, played: int) -> None:
        """Add a point if one is due. When the timeline is full, its points move twice as far apart."""
        step = timeline.played[0] if timeline.played else max(1, len(self._state.entrants) // 2)
        if played % step:
            return
        for name in self._state.entrants:
            series = timeline.means.setdefault(name, [None] * len(timeline.played))
            series.append(self._total(MAIN, name).mean)
        timeline.played.append(played)
        if len(timeline.played) == _TIMELINE_POINTS:
            timeline.played = timeline.played[1::2]
            timeline.means = {name: series[1::2] for name, series in timeline.means.items()}

    def _counts(self, lineup: Lineup) -> bool:
        return self._disqualified.isdisjoint(lineup)

    def _total(self, stage: int, name: str) -> Tally:
        total = Tally()
        for seat in self._rulebook.seats:
            total.add(self._by_seat[stage, name, seat])
        return total

    def _pair_results(self, exact: bool) -> PairResults:
        """Going over every pair of a large field is slow, so while it plays that may lag a little."""
        may_lag = not exact and self._state.status == "running" and len(self.cells) > _CELLS_ALWAYS_FRESH
        if self._latest_pair_results is None or self._matches_since > (
            len(self.cells) // 4 if may_lag else 0
        ):
            self._latest_pair_results, self._matches_since = (
                PairResults(self._results, self._rulebook.format),
                0,
            )
        return self._latest_pair_results

    def _results(self) -> Results:
        cells = (cell for cell in self.cells.values() if cell.stage == MAIN and self._counts(cell.lineup))
        return ((cell.lineup, cell.tallies) for cell in cells)

    def _row(self, stage: int, name: str, role: str, correction: float) -> Standing:
        total = self._total(stage, name)
        raw, margin = total.mean, total.margin
        mean = None if raw is None else raw + correction
        seat_means = {seat: self._by_seat[stage, name, seat].mean for seat in self._rulebook.seats}
        return Standing(
            rank=0,
            name=name,
            mean=mean,
            low=None if mean is None or margin is None else mean - margin,
            high=None if mean is None or margin is None else mean + margin,
            matches=total.matches,
            deals=total.deals,
            forfeits=total.forfeits,
            faults=total.faults,
            deal_rate=total.deals / total.matches if total.matches else None,
            by_seat={seat: value for seat, value in seat_means.items() if value is not None},
            role=role,
            correction=correction,
        )


def _merit(row: Standing) -> tuple[bool, bool, bool, float]:
    """Lower is better. One whose rivals all quit has no score, yet stands above the quitters."""
    only_forfeits = 0 < row.matches == row.forfeits
    return not row.finalist, only_forfeits, row.mean is None, -(row.mean or 0)


def _ranked(rows: list[Standing]) -> list[Standing]:
    rows.sort(key=lambda row: (_merit(row), row.name))
    for place, row in enumerate(rows, 1):
        row.rank = place
    for upper, lower in pairwise(rows):
        if _merit(upper) == _merit(lower):
            lower.rank = upper.rank
        upper.tied_with_next = upper.finalist == lower.finalist and _within_noise(upper, lower)
    return rows


def _within_noise(upper: Standing, lower: Standing) -> bool:
    if upper.mean is None or lower.mean is None:
        return False
    if upper.high is None or lower.high is None:
        return True
    return abs(upper.mean - lower.mean) <= hypot(upper.high - upper.mean, lower.high - lower.mean)
