"""Intervals, differences between entrants, and whether a run measured its entrants at all."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from statistics import fmean, variance
from typing import TYPE_CHECKING

from msgspec.structs import replace

from parley_protocol.helpers.stats import margin
from parley_protocol.names import is_house
from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import Standing
from parley_server.export.lines import MatchLine

if TYPE_CHECKING:
    from parley_arena.results.record import Match

Games = Sequence[tuple["Match", str]]
"""An entrant's matches, each with its seat."""


@dataclass(frozen=True)
class Difference:
    """One entrant's score less another's, game by game, which cancels the luck of the scenarios."""

    pairs: int
    mean: float
    low: float
    high: float

    @property
    def is_noise(self) -> bool:
        return self.low <= 0 <= self.high

    @property
    def games_to_tell(self) -> int | None:
        """About how many games would shrink the interval to the size of this difference."""
        if abs(self.mean) < 1e-9:
            return None
        return ceil(self.pairs * ((self.high - self.mean) / self.mean) ** 2)


def with_interval_by_scenario(row: Standing, games: Games) -> Standing:
    scores = (((match.line.repeat, seat), match.scores.get(seat)) for match, seat in games)
    samples = _by_scenario((scenario, score) for scenario, score in scores if score is not None)
    if row.mean is None or len(samples) < 2:
        return replace(row, low=None, high=None)
    low, high = _interval(row.mean, samples)
    return replace(row, low=low, high=high)


def difference(first: Games, second: Games) -> Difference | None:
    """Of two entrants in a comparison. None with fewer than two scenarios that both played unspoiled."""
    ours, theirs = unspoiled_scores(first), unspoiled_scores(second)
    gaps = _by_scenario((key[:2], score - theirs[key]) for key, score in ours.items() if key in theirs)
    return Difference(len(gaps), fmean(gaps), *_interval(fmean(gaps), gaps)) if len(gaps) > 1 else None


def unspoiled_scores(games: Games) -> dict[tuple[int, str, str], float]:
    """By each game's repeat, seat and opponent."""
    return {
        (match.line.repeat, seat, opponent_in(match.line, seat)): score
        for match, seat in games
        if (score := match.scores.get(seat)) is not None and not is_spoiled(match.line)
    }


def opponent_in(record: MatchRecord, seat: str) -> str:
    """At a larger table, a house bot that only fills a seat comes last."""
    return min((name for other, name in record.seats.items() if other != seat), key=is_house, default="")


def is_spoiled(record: MatchRecord) -> bool:
    """The provider lost some side a turn, so the score is not the strategy's alone."""
    return any(turn.fault == "provider" for turn in record.turns)


def let_down(records: Iterable[MatchRecord]) -> dict[str, str]:
    """A sentence for each player that lost most of its turns, or of its matches, to its model."""
    turns: Counter[str] = Counter()
    matches: Counter[str] = Counter()
    forfeits: Counter[str] = Counter()
    causes: dict[str, Counter[str]] = {}
    for record in records:
        matches.update(set(record.seats.values()))
        turns.update(record.seats[turn.seat] for turn in record.turns)
        lost = [turn for turn in record.turns if turn.fault == "provider"]
        forfeits.update({record.seats[turn.seat] for turn in lost if turn.seat in record.forfeited})
        for turn in lost:
            causes.setdefault(record.seats[turn.seat], Counter())[turn.note or turn.detail or "unknown"] += 1
    return {
        name: (
            f"{name} lost {cause.total():,} of its {turns[name]:,} turns to its model, and so forfeited "
            f"{forfeits[name]:,} of {matches[name]:,} matches. Most often, {cause.most_common()[0][0]}"
        )
        for name, cause in causes.items()
        if 2 * cause.total() > turns[name] or 2 * forfeits[name] > matches[name]
    }


def not_a_result(failures: Mapping[str, str], lines: Sequence[MatchLine]) -> str | None:
    """`failures` are from `let_down`. The lines are searched for matches that a bug in the game voided."""
    causes = list(failures.values())
    if reasons := [
        line.reason for line in lines if line.interruption and line.interruption.cause == "game failed"
    ]:
        causes.append(f"{len(reasons):,} of {len(lines):,} matches count for nobody, since {reasons[0]}")
    return f"This is not a result. {'. '.join(causes)}." if causes else None


def _by_scenario(scores: Iterable[tuple[Hashable, float]]) -> list[float]:
    """Every opponent is met in the same scenarios, so the games of one scenario make a single sample."""
    groups = defaultdict(list)
    for scenario, score in scores:
        groups[scenario].append(score)
    return [fmean(group) for group in groups.values()]


def _interval(mean: float, samples: Sequence[float]) -> tuple[float, float]:
    half = margin(variance(samples), len(samples))
    return mean - half, mean + half
