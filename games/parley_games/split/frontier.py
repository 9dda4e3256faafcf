"""The Pareto frontier of a pool, found without listing its divisions."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from parley_games.split.drawing import SplitScenario
from parley_protocol.split import Bundle

MOST_POINTS = 4_000
# Sums are of whole billionths, so that 0.1 + 0.2 ties with 0.3.
_GRAINS = 10**9


class Point(NamedTuple):
    a: float
    b: float
    lots: int
    """A bit for each lot that A takes."""


class Frontier:
    """Nemhauser and Ullmann's method: add the pool lot by lot, and drop dominated divisions as you go.

    Only near-identical, finely graded values give more than `MOST_POINTS`. The frontier is then thinned
    and no longer `exact`: every point is still a real division.
    """

    def __init__(self, scenario: SplitScenario) -> None:
        self.exact = True
        self._pool = scenario.pool
        self._lots = [(item, size) for item, count in self._pool.items() for size in _lot_sizes(count)]
        self._for_a, self._for_b = (
            {item: round(Decimal(str(value)) * _GRAINS) for item, value in scenario.values[seat].items()}
            for seat in "AB"
        )
        self._grains = self._search()
        self.points = [Point(a / _GRAINS, b / _GRAINS, lots) for a, b, lots in reversed(self._grains)]
        """From B's best to A's best."""

    def bundle_of_a(self, point: Point) -> Bundle:
        bundle = dict.fromkeys(self._pool, 0)
        for index, (item, size) in enumerate(self._lots):
            bundle[item] += size * (point.lots >> index & 1)
        return bundle

    def improves_on(self, bundle_of_a: Bundle) -> bool:
        """Whether some point is better for one seat and no worse for the other."""
        given_a = sum(self._for_a[item] * count for item, count in bundle_of_a.items())
        given_b = sum(self._for_b[item] * (self._pool[item] - count) for item, count in bundle_of_a.items())
        return any(a >= given_a and b >= given_b and a + b > given_a + given_b for a, b, _ in self._grains)

    def _search(self) -> list[tuple[int, int, int]]:
        points = [(0, 0, 0)]
        for index, (item, size) in enumerate(self._lots):
            for_a, for_b, bit = self._for_a[item] * size, self._for_b[item] * size, 1 << index
            candidates = [(a + for_a, b, lots | bit) for a, b, lots in points]
            candidates += [(a, b + for_b, lots) for a, b, lots in points]
            points = []
            for candidate in sorted(candidates, reverse=True):
                if not points or candidate[1] > points[-1][1]:
                    points.append(candidate)
            if len(points) > MOST_POINTS:
                self.exact = False
                points = _thinned(points)
        return points


def _lot_sizes(count: int) -> Iterator[int]:
    """1, 2, 4 and so on, then the remainder: some of them add up to any number up to `count`."""
    size = 1
    while count:
        yield (taken := min(size, count))
        count, size = count - taken, size * 2


def _thinned(points: list[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
    """Both ends, and points evenly spaced between them."""
    (most_a, least_b, _), (least_a, most_b, _) = points[0], points[-1]
    spacing = (most_a - least_a + most_b - least_b) // (MOST_POINTS // 2) + 1
    return [points[0], *{(a - b) // spacing: (a, b, lots) for a, b, lots in points[1:]}.values()]
