"""The spread of a tournament's scores, and the differences between its entrants."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from math import ceil, inf
from statistics import NormalDist
from typing import NamedTuple, TypedDict

from msgspec.structs import replace

from parley_protocol.helpers.stats import Sample, Spread, p_value, residual_margin, standard_error
from parley_protocol.records import MatchRecord, Scores
from parley_protocol.tournaments import Standing
from parley_server.export.lines import Header
from parley_server.referee.standings.tally import Sampler

_LEVEL, _POWER = 0.05, 0.8


class Scored(NamedTuple):
    """As much of a finished match as statistics need, which takes no replay."""

    seats: Mapping[str, str]
    scores: Scores
    stage: int
    repeat: int
    is_spoiled: bool
    """The provider lost some side a turn, so the scores are not the strategies' alone."""
    versions: Mapping[str, int] = {}

    @classmethod
    def of(cls, record: MatchRecord) -> "Scored":
        is_spoiled = any(turn.fault == "provider" for turn in record.turns)
        return cls(
            record.seats, record.scores or {}, record.stage, record.repeat, is_spoiled, record.versions
        )


class Comparison(TypedDict):
    a: str
    b: str
    difference: float
    low: float | None
    high: float | None
    p_value: float | None
    """After Holm's correction."""
    is_significant: bool
    samples: int
    needed: int | None
    """The scenarios of a set, or else the matches for each pair, that would show it four times in five."""


class Sampling(Sampler):
    """One tournament's samples, which are those of its standings."""

    def __init__(self, header: Header) -> None:
        info = header.tournament
        super().__init__(replace(info.settings, scenario=None if header.cases else header.scenario))
        self._matches_per_pair = info.settings.matches_per_pair
        self._is_ladder = info.endless

    def spread(self, scores: Iterable[tuple[Scored, float]]) -> Spread | None:
        samples: dict[Sample, tuple[int, float]] = {}
        for match, score in scores:
            sample: Sample = self.sample_of(tuple(match.seats.values()), match.repeat)
            if self._is_ladder and not self.is_set:
                # Its opponents are a matter of chance too.
                sample = (), sample
            count, total = samples.get(sample, (0, 0))
            samples[sample] = count + 1, total + score
        return Spread(samples) if samples else None

    def comparisons(
        self, rows: Sequence[Standing], scores: Mapping[str, Iterable[tuple[Scored, float]]]
    ) -> list[Comparison]:
        """Of each two rows that were ranked against each other. `scores` are those behind each row."""
        spreads = {
            row.name: spread
            for row in rows
            if (spread := self.spread(each for each in scores.get(row.name, ()) if not each[0].is_spoiled))
        }
        shared = _Shared(spreads)
        pairs = [
            (a, b)
            for a, b in combinations([row for row in rows if row.name in spreads], 2)
            if (a.role, stage_of(a)) == (b.role, stage_of(b))
        ]
        found = [self._compared(a, b, spreads, shared, len(pairs)) for a, b in pairs]
        tested, adjusted = sorted((each for each in found if each["low"] is not None), key=_p_of), 0.0
        for place, each in enumerate(tested):
            each["p_value"] = adjusted = min(max(adjusted, _p_of(each) * (len(tested) - place)), 1)
            if adjusted < _LEVEL:
                each["is_significant"], each["needed"] = True, None
        return found

    def _compared(
        self, a: Standing, b: Standing, spreads: Mapping[str, Spread], shared: "_Shared", pairs: int
    ) -> Comparison:
        first, second, pair = spreads[a.name], spreads[b.name], (a.name, b.name)
        gap = round(first.mean + a.correction - second.mean - b.correction, 12) + 0.0
        squares = first.squares + second.squares - 2 * shared.products.get(pair, 0)
        samples = len(first.residuals) + len(second.residuals) - shared.samples[pair]
        strata = len(first.strata) + len(second.strata) - shared.strata[pair]
        low = high = p = needed = None
        half = residual_margin(squares, samples, strata)
        if half is not None and min(len(first.residuals), len(second.residuals)) > 1:
            error = standard_error(squares, samples, strata)
            t = gap / error if error else inf if gap else 0
            low, high, p = gap - half, gap + half, p_value(t, samples - strata)
            so_far = samples if self.is_set else self._matches_per_pair
            if gap and not self._is_ladder:
                needed = max(ceil(so_far * samples_needed(t, samples, pairs) / samples), so_far + 1)
        return Comparison(
            a=a.name,
            b=b.name,
            difference=gap,
            low=low,
            high=high,
            p_value=p,
            is_significant=False,
            samples=samples,
            needed=needed,
        )


class _Shared:
    """What each two entrants have in common. It goes by sample, since most pairs share few."""

    def __init__(self, spreads: Mapping[str, Spread]) -> None:
        by_sample: dict[Sample, list[tuple[str, float]]] = defaultdict(list)
        by_stratum: dict[Hashable, list[str]] = defaultdict(list)
        for name, spread in spreads.items():
            for sample, residual in spread.residuals.items():
                by_sample[sample].append((name, residual))
            for stratum in spread.strata:
                by_stratum[stratum].append(name)
        self.strata = Counter(pair for names in by_stratum.values() for pair in combinations(names, 2))
        self.samples: Counter[tuple[str, str]] = Counter()
        self.products: dict[tuple[str, str], float] = defaultdict(float)
        for members in by_sample.values():
            for (a, first), (b, second) in combinations(members, 2):
                self.samples[a, b] += 1
                self.products[a, b] += first * second


def samples_needed(t: float, samples: int, pairs: int) -> float:
    """For 80% power at Holm's strictest level, if the difference and the noise are as they were found."""
    level, power = NormalDist().inv_cdf(1 - _LEVEL / pairs / 2), NormalDist().inv_cdf(_POWER)
    # The second term allows for Student's wider tails.
    return samples * ((level + power) / t) ** 2 + level**2 / 2


def stage_of(row: Standing) -> int:
    """The stage whose matches a row of the standings sums up."""
    return int(row.finalist and not row.without_final_score)


def _p_of(comparison: Comparison) -> float:
    return comparison["p_value"] or 0
