"""The statistics of one run, and of the difference between two."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from statistics import fmean, median, stdev, variance

from parley_arena.workbench.records import final_state
from parley_arena.workbench.saved import Game, Run, Stats
from parley_games.split.analysis import analyse
from parley_protocol.helpers.stats import margin
from parley_protocol.split import SplitRules


def summarise(games: Sequence[Game], rules: SplitRules) -> Stats:
    scores = [game.user_score for game in games if game.user_score is not None]
    deals = [analyse(final_state(game, rules)) for game in games if game.deal_reached]
    stats = Stats(
        games_played=len(games),
        deals_reached=len(deals),
        deal_rate=_mean([game.deal_reached for game in games]),
        pareto_efficiency=_mean([deal.pareto_optimal for deal in deals if deal.pareto_optimal is not None]),
        welfare=_mean([(deal.welfare or 0) / deal.max_welfare for deal in deals if deal.max_welfare]),
    )
    if scores:
        stats.mean, stats.median, stats.std = _mean(scores), _rounded(median(scores)), 0.0
        stats.min, stats.max = _rounded(min(scores)), _rounded(max(scores))
    if len(scores) > 1:
        stats.std = _rounded(stdev(scores))
        stats.low, stats.high = map(_rounded, _interval(scores))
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
    gaps = [score - theirs[number] for number, score in ours.items() if number in theirs]
    return Difference(len(gaps), fmean(gaps), *_interval(gaps)) if len(gaps) > 1 else None


def unspoiled_scores(run: Run) -> dict[int | None, float]:
    return {
        game.number: game.user_score
        for game in run.games
        if game.user_score is not None and not game.is_spoiled
    }


def _interval(samples: Sequence[float]) -> tuple[float, float]:
    mean, half = fmean(samples), margin(variance(samples), len(samples))
    return mean - half, mean + half


def _mean(samples: Sequence[float]) -> float | None:
    return _rounded(fmean(samples)) if samples else None


def _rounded(value: float) -> float:
    return round(value, 4)
