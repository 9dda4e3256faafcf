"""The statistics of one run, and of the difference between two."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from statistics import fmean, median, stdev, variance

from parley_arena.lost_turns import let_down, not_a_result
from parley_arena.results.saved_run import Game, Run, Stats
from parley_protocol.helpers.stats import margin
from parley_protocol.usage import UsageTally


def summarise(games: Sequence[Game]) -> Stats:
    records = [game.match for game in games]
    own_turns = (turn for game in games for turn in game.match.turns if turn.seat == game.user_role)
    stats = Stats(
        games_played=len(games),
        deals_reached=sum(game.deal_reached for game in games),
        usage=UsageTally.of(own_turns).total,
        not_a_result=not_a_result(let_down(records), records),
    )
    if stats.not_a_result:
        return stats
    stats.deal_rate = _mean([game.deal_reached for game in games])
    stats.pareto_efficiency = _mean(
        [game.pareto_optimal for game in games if game.pareto_optimal is not None]
    )
    stats.welfare = _mean([game.welfare for game in games if game.welfare is not None])
    scored = [
        (index if game.number is None else game.number, game.user_score)
        for index, game in enumerate(games)
        if game.user_score is not None
    ]
    if scores := [score for _, score in scored]:
        stats.mean, stats.median = _mean(scores), _rounded(median(scores))
        stats.min, stats.max = _rounded(min(scores)), _rounded(max(scores))
        stats.std = _rounded(stdev(scores)) if len(scores) > 1 else 0.0
    if len(samples := _by_scenario(scored)) > 1:
        stats.low, stats.high = map(_rounded, _interval(fmean(scores), samples))
    return stats


@dataclass(frozen=True)
class Difference:
    """The first run's score less the second's, game by game, which cancels the luck of the scenarios."""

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


def difference(first: Run, second: Run) -> Difference | None:
    """None with fewer than two scenarios that both played unspoiled."""
    ours, theirs = unspoiled_scores(first), unspoiled_scores(second)
    gaps = _by_scenario((key[0], score - theirs[key]) for key, score in ours.items() if key in theirs)
    return Difference(len(gaps), fmean(gaps), *_interval(fmean(gaps), gaps)) if len(gaps) > 1 else None


def unspoiled_scores(run: Run) -> dict[tuple[int, str], float]:
    """By each game's number and opponent."""
    return {
        (index if game.number is None else game.number, game.against): game.user_score
        for index, game in enumerate(run.games)
        if game.user_score is not None and not game.is_spoiled
    }


def _by_scenario(scores: Iterable[tuple[Hashable, float]]) -> list[float]:
    """Every opponent is met in the same scenarios, so the games of one scenario make a single sample."""
    groups = defaultdict(list)
    for scenario, score in scores:
        groups[scenario].append(score)
    return [fmean(group) for group in groups.values()]


def _interval(mean: float, samples: Sequence[float]) -> tuple[float, float]:
    half = margin(variance(samples), len(samples))
    return mean - half, mean + half


def _mean(samples: Sequence[float]) -> float | None:
    return _rounded(fmean(samples)) if samples else None


def _rounded(value: float) -> float:
    return round(value, 4)
