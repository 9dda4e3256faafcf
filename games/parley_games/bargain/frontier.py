"""The Pareto frontier of a scenario, found without listing its deals."""

from collections.abc import Iterable
from typing import NamedTuple

from parley_protocol.bargain import BargainScenario, Deal, Points

MOST_POINTS = 20_000
_MOST_SUMS = 4_000_000
# Sums closer than this share of a seat's largest are equal, so that 0.1 + 0.2 ties with 0.3.
_ROUNDING = 1e-12


class Point(NamedTuple):
    a: float
    b: float
    number: int
    """The deal, with each issue's option as a digit."""


class Frontier:
    """Adds the issues one by one, and drops dominated part-deals as it goes.

    Only near-opposite, finely graded points give too many to keep. The frontier is then thinned and no
    longer `exact`: every point is still a real deal.
    """

    def __init__(self, scenario: BargainScenario) -> None:
        self.exact = True
        self._scenario = scenario
        self.tolerance = {seat: _ROUNDING * _largest_sum(points) for seat, points in scenario.points.items()}
        self.points = self._search()[::-1]
        """From B's best to A's best."""

    def deal(self, point: Point) -> Deal:
        deal, number = {}, point.number
        for issue, options in self._scenario.issues.items():
            number, digit = divmod(number, len(options))
            deal[issue] = options[digit]
        return deal

    def improves_on(self, a: float, b: float) -> bool:
        """Whether some point is better for one seat and no worse for the other."""
        near_a, near_b = self.tolerance["A"], self.tolerance["B"]
        return any(
            point.a >= a - near_a and point.b >= b - near_b and (point.a > a + near_a or point.b > b + near_b)
            for point in self.points
        )

    def _search(self) -> list[Point]:
        scenario = self._scenario
        points, place = [Point(0, 0, 0)], 1
        sums_an_issue = _MOST_SUMS // len(scenario.issues)
        for issue, options in scenario.issues.items():
            for_a, for_b = scenario.points["A"][issue], scenario.points["B"][issue]
            steps = self._undominated(
                (for_a[option], for_b[option], digit * place) for digit, option in enumerate(options)
            )
            points = self._undominated(
                (a + step.a, b + step.b, number + step.number)
                for a, b, number in self._at_most(sums_an_issue // len(steps), points)
                for step in steps
            )
            place *= len(options)
        return self._at_most(MOST_POINTS, points)

    def _undominated(self, candidates: Iterable[tuple[float, float, int]]) -> list[Point]:
        """From A's best to B's best."""
        near_a, near_b = self.tolerance["A"], self.tolerance["B"]
        kept: list[Point] = []
        for a, b, number in sorted(candidates, reverse=True):
            if not kept or b > kept[-1].b + near_b:
                if kept and a >= kept[-1].a - near_a:
                    kept.pop()
                kept.append(Point(a, b, number))
        return kept

    def _at_most(self, count: int, points: list[Point]) -> list[Point]:
        """Both ends, and points evenly spread between them."""
        if len(points) <= count:
            return points
        self.exact = False
        return [points[index * (len(points) - 1) // (count - 1)] for index in range(count)]


def _largest_sum(points: Points) -> float:
    return sum(max(map(abs, options.values())) for options in points.values())
