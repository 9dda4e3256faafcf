"""The 95% interval that standings and the workbench both report."""

from math import sqrt

_Z = 1.959964
_T_FOR_FEW = (12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469)


def margin(variance: float, count: int) -> float:
    """Half the width of Student's 95% interval for the mean of `count` samples, two or more."""
    return _t_quantile(count - 1) * sqrt(variance / count)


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
