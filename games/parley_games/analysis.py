"""What a match could have reached, in `split` and `bargain`: two seats, and deals that add up by issue."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from typing import Any

from msgspec import Struct

from parley_protocol import Seat
from parley_protocol.narration import figure

Pair = tuple[float, float]
"""A figure for A and one for B."""
Issues = Mapping[Any, Mapping[Any, Pair]]
"""What each option of each issue gives the seats."""
Point = tuple[float, float, int]
"""What a deal gives A and B, and a number that has its option for each issue as a digit."""


class Offer(Struct, frozen=True, gc=False):
    turn: int
    """Its place in the history, from 0."""
    round: int
    seat: Seat
    points: dict[Seat, float]
    scores: dict[Seat, float]
    """Had it been accepted with the next move."""


class Analysis(Struct, frozen=True, kw_only=True):
    frontier: list[dict[Seat, float]]
    """Each Pareto-optimal deal, from B's best to A's best."""
    exact: bool
    """False if the frontier was too large to list, and is a sample."""
    pareto_optimal: bool | None
    """Null without a deal, or if a sampled frontier can't tell."""
    welfare: float | None
    """The sum of both scores. Null if the match was cut short."""
    max_welfare: float
    offers: list[Offer]

    def verdict(self) -> Iterator[str]:
        if self.welfare is not None:
            yield f"Joint welfare: {figure(self.welfare)} of a possible {figure(self.max_welfare)}"
        if self.pareto_optimal:
            yield "Pareto-optimal: yes"
        elif self.pareto_optimal is False:
            yield "Pareto-optimal: no, one seat could have had more at no cost to the other"


class Frontier:
    """The Pareto-optimal deals, by Nemhauser and Ullmann's method: add issues, and drop what is dominated.

    Only near-opposite, finely graded options give too many to keep. The frontier is then thinned and no
    longer `exact`: every point is still a real deal.
    """

    def __init__(self, issues: Issues, most_points: int, most_sums: float = inf, near: Pair = (0, 0)) -> None:
        """Sums that differ by `near` or less are equal."""
        self.exact = True
        self.near = near
        self._options = {issue: list(options) for issue, options in issues.items()}
        points: list[Point] = [(0, 0, 0)]
        place = 1
        for options in issues.values():
            steps = self._undominated((a, b, digit * place) for digit, (a, b) in enumerate(options.values()))
            points = self._at_most(min(most_points, most_sums / len(issues) / len(steps)), points)
            points = self._undominated([(a + x, b + y, n + m) for x, y, m in steps for a, b, n in points])
            place *= len(options)
        self.points = self._at_most(most_points, points)[::-1]
        """From B's best to A's best."""

    def deal(self, point: Point) -> dict[Any, Any]:
        """The point's option for each issue."""
        deal, number = {}, point[2]
        for issue, options in self._options.items():
            number, digit = divmod(number, len(options))
            deal[issue] = options[digit]
        return deal

    def is_optimal(self, a: float, b: float) -> bool | None:
        """Whether no deal is better for one seat and no worse for the other. None if a sample can't tell."""
        near_a, near_b = self.near
        for x, y, _ in self.points:
            if x >= a - near_a and y >= b - near_b and (x > a + near_a or y > b + near_b):
                return False
        return True if self.exact else None

    def _undominated(self, candidates: Iterable[Point]) -> list[Point]:
        """From A's best to B's best."""
        near_a, near_b = self.near
        kept: list[Point] = []
        for point in sorted(candidates, reverse=True):
            if not kept or point[1] > kept[-1][1] + near_b:
                if kept and point[0] >= kept[-1][0] - near_a:
                    kept.pop()
                kept.append(point)
        return kept

    def _at_most(self, count: float, points: list[Point]) -> list[Point]:
        """Both ends, and points evenly spaced between them."""
        if len(points) <= count:
            return points
        self.exact = False
        (most_a, least_b, _), (least_a, most_b, _) = points[0], points[-1]
        span_a, span_b = most_a - least_a, most_b - least_b
        # Each seat on its own scale, since one's points may be thousands and the other's fractions.
        spaced = {(a / span_a - b / span_b) * count // 4: (a, b, n) for a, b, n in points[1:]}
        return [points[0], *spaced.values()]
