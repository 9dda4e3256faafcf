"""Options that are evenly spaced numbers, which are shown as a range. web/ranges.js does so for the page."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from math import isclose

SHORTEST_RANGE = 9

# 1.200 may mean 1200, so options like it are only ever names.
_NUMBERED = re.compile(r"([^\d-]*)(-?\d+(?:,\d{3})*(?:\.(?!\d{3}(?!\d))\d+)?)(\D*)", re.ASCII)


def number_in(option: str) -> Decimal | None:
    """Of an option such as 7, -0.5, $1,200 or 30 days."""
    found = _NUMBERED.fullmatch(option)
    return Decimal(found[2].replace(",", "")) if found else None


def ranges(options: Sequence[str], *points: Mapping[str, float]) -> Iterator[Sequence[str]]:
    """All the options in order: in long stretches over which they and `points` step evenly, or singly."""
    start = 0
    while start < len(options):
        end = start + 1
        while end < len(options) and _continues(options, start, end, points):
            end += 1
        if end - start < SHORTEST_RANGE:
            end = start + 1
        yield options[start:end]
        start = end


def span(stretch: Sequence[str], show: Callable[[str], str] = str) -> str:
    """The name of one of `ranges`."""
    first, last = show(stretch[0]), show(stretch[-1])
    return first if len(stretch) == 1 else f"{first} to {last} in steps of {abs(_step(*stretch[:2]) or 0):,f}"


def _continues(options: Sequence[str], start: int, at: int, points: Sequence[Mapping[str, float]]) -> bool:
    first, second, before, here = options[start], options[start + 1], options[at - 1], options[at]
    step = _step(before, here)
    return (
        bool(step)
        and step == _step(first, second)
        and all(isclose(own[here] - own[before], own[second] - own[first], abs_tol=1e-9) for own in points)
    )


def _step(option: str, following: str) -> Decimal | None:
    """None unless both are numbers with the same words round them."""
    one, other = _NUMBERED.fullmatch(option), _NUMBERED.fullmatch(following)
    if not (one and other and one.group(1, 3) == other.group(1, 3)):
        return None
    return (number_in(following) or Decimal(0)) - (number_in(option) or 0)
