"""Student's 95% interval and test, which the standings and the results of a run both use."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from math import atan, cos, erfc, fsum, log1p, pi, sin, sqrt

_Z = 1.959964
_T_FOR_FEW = (12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469)
_MOST_FREEDOM_SUMMED = 60

Sample = tuple[Hashable, Hashable]
"""One independent piece of evidence: its stratum, such as a lineup, and its place in that."""


class Spread:
    """How far each sample moved one entrant's mean. Samples are compared within their strata."""

    def __init__(self, samples: Mapping[Sample, tuple[int, float]]) -> None:
        """Takes the count and the sum of each sample's scores, for one sample or more."""
        strata: dict[Hashable, list[Sample]] = defaultdict(list)
        for sample in samples:
            strata[sample[0]].append(sample)
        if not can_stratify(len(samples), len(strata)):
            strata = {(): list(samples)}
        count = sum(scores for scores, _ in samples.values())
        self.mean = fsum(total for _, total in samples.values()) / count
        self.strata = strata.keys()
        self.residuals: dict[Sample, float] = {}
        for members in strata.values():
            usual = fsum(samples[each][1] for each in members) / sum(samples[each][0] for each in members)
            self.residuals |= {
                each: (samples[each][1] - samples[each][0] * usual) / count for each in members
            }
        self.squares = fsum(each * each for each in self.residuals.values())

    @property
    def margin(self) -> float | None:
        return residual_margin(self.squares, len(self.residuals), len(self.strata))


def can_stratify(samples: int, strata: int) -> bool:
    """With fewer than two samples to a stratum, too little is left to judge the noise by."""
    return samples >= 2 * strata


def standard_error(squares: float, samples: int, strata: int) -> float:
    """`squares` is the sum of the squared residuals, as `Spread` has them."""
    return sqrt(max(squares, 0) * samples / (samples - strata))


def margin(variance: float, count: int) -> float:
    """Half the width of the 95% interval for the mean of `count` samples, two or more."""
    return _t_quantile(count - 1) * sqrt(variance / count)


def residual_margin(squares: float, samples: int, strata: int) -> float | None:
    """As `margin`, for samples in strata. None with too few."""
    if samples <= strata:
        return None
    return round(_t_quantile(samples - strata) * standard_error(squares, samples, strata), 12)


def interval(mean: float | None, margin: float | None) -> tuple[float | None, float | None]:
    return (None, None) if mean is None or margin is None else (mean - margin, mean + margin)


def p_value(t: float, freedom: int) -> float:
    """The chance of a t as far from 0 as this, on either side."""
    if freedom > _MOST_FREEDOM_SUMMED:
        return erfc(sqrt((freedom - 0.5) * log1p(t * t / freedom) / 2))
    # For a whole number of degrees of freedom, the distribution is a finite series of cosines.
    angle, is_odd = atan(abs(t) / sqrt(freedom)), freedom % 2
    term, series = cos(angle) ** is_odd, 0.0
    for power in range(is_odd, freedom - 1, 2):
        series += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return max(1 - (2 / pi * (angle + sin(angle) * series) if is_odd else sin(angle) * series), 0)


def _t_quantile(freedom: int) -> float:
    if freedom <= len(_T_FOR_FEW):
        return _T_FOR_FEW[freedom - 1]
    # The Cornish-Fisher series, good to three decimals from here on.
    return (
        _Z
        + (_Z**3 + _Z) / (4 * freedom)
        + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
        + (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / (384 * freedom**3)
    )
