"""What a finished match of `bargain` could have reached. docs/bargain.md explains each field."""

from math import dist

from msgspec import Struct

from parley_games.bargain.frontier import Frontier, Point
from parley_games.bargain.state import BargainState
from parley_protocol import Seat
from parley_protocol.bargain import BargainScenario, Deal


class ValuedDeal(Struct, frozen=True):
    deal: Deal
    points: dict[Seat, float]
    scores: dict[Seat, float]
    """After the discount, for the deal that was made. The others are valued as if made at once."""


class Offer(Struct, frozen=True, gc=False):
    turn: int
    """Its place in the history, from 0."""
    round: int
    seat: Seat
    points: dict[Seat, float]
    scores: dict[Seat, float]
    """Had it been accepted with the next move."""


class Distances(Struct, frozen=True):
    """From the deal, in a straight line, in points before the discount."""

    frontier: float
    nash: float | None
    kalai: float | None
    max_welfare: float


class BargainAnalysis(Struct, frozen=True, kw_only=True):
    frontier: list[dict[Seat, float]]
    """The points of each Pareto-optimal deal, from B's best to A's best."""
    exact: bool
    """False if the frontier was too large to list, and is a sample."""
    reserve: dict[Seat, float]
    nash: ValuedDeal | None
    """Null, like `kalai`, if no deal gives both seats their reserves."""
    kalai: ValuedDeal | None
    best_for_both: ValuedDeal
    """The deal with the greatest sum of points."""
    deal: ValuedDeal | None
    pareto_optimal: bool | None
    """Null without a deal, or if a sampled frontier can't tell."""
    distances: Distances | None
    welfare: float | None
    """The sum of both scores. Null if the match was cut short."""
    max_welfare: float
    """The greatest sum of points, with a deal or without."""
    offers: list[Offer]


def analyse(state: BargainState) -> BargainAnalysis:
    frontier, time = Frontier(state.scenario), state.time_of_ending

    def valued(deal: Deal, time: float = 0) -> ValuedDeal:
        return ValuedDeal(deal, state.points(deal), state.scores(deal, time))

    gains = _gains(state.scenario, frontier)
    nash = valued(frontier.deal(_nash(gains))) if gains else None
    kalai = valued(frontier.deal(_kalai_smorodinsky(gains))) if gains else None
    best_for_both = valued(_best_for_both(state.scenario))
    deal = valued(state.deal, time or 0) if state.deal else None
    return BargainAnalysis(
        frontier=[state.points(frontier.deal(point)) for point in frontier.points],
        exact=frontier.exact,
        reserve=state.points(None),
        nash=nash,
        kalai=kalai,
        best_for_both=best_for_both,
        deal=deal,
        pareto_optimal=_is_optimal(deal, frontier) if deal else None,
        distances=_distances(deal, frontier, nash, kalai, best_for_both) if deal else None,
        welfare=None if time is None else sum(state.scores(state.deal, time).values()),
        max_welfare=max_welfare(state),
        offers=[
            Offer(
                turn,
                turn // 2 + 1,
                entry.seat,
                state.points(entry.deal),
                state.scores(entry.deal, state.time_of(turn + 1)),
            )
            for turn, entry in enumerate(state.history.entries)
            if entry.deal
        ],
    )


def max_welfare(state: BargainState) -> float:
    return max(sum(state.points(deal).values()) for deal in (_best_for_both(state.scenario), None))


_Gains = dict[Point, tuple[float, float]]


def _gains(scenario: BargainScenario, frontier: Frontier) -> _Gains:
    """Each seat's gain over its reserve, at the points where neither loses."""
    reserve, near = scenario.reserve, frontier.tolerance
    return {
        point: (max(point.a - reserve["A"], 0), max(point.b - reserve["B"], 0))
        for point in frontier.points
        if point.a >= reserve["A"] - near["A"] and point.b >= reserve["B"] - near["B"]
    }


def _nash(gains: _Gains) -> Point:
    return max(gains, key=lambda point: gains[point][0] * gains[point][1])


def _kalai_smorodinsky(gains: _Gains) -> Point:
    """The point at which the seats come closest to equal shares of the most that each could gain."""
    most_a, most_b = map(max, zip(*gains.values(), strict=True))
    return min(gains, key=lambda point: abs(gains[point][0] * most_b - gains[point][1] * most_a))


def _best_for_both(scenario: BargainScenario) -> Deal:
    for_a, for_b = scenario.points["A"], scenario.points["B"]
    deal = {}
    for issue, options in scenario.issues.items():
        sums = {option: for_a[issue][option] + for_b[issue][option] for option in options}
        deal[issue] = max(sums, key=sums.__getitem__)
    return deal


def _is_optimal(deal: ValuedDeal, frontier: Frontier) -> bool | None:
    if frontier.improves_on(*_place(deal)):
        return False
    return True if frontier.exact else None


def _distances(
    deal: ValuedDeal, frontier: Frontier, nash: ValuedDeal | None, kalai: ValuedDeal | None, best: ValuedDeal
) -> Distances:
    here = _place(deal)
    is_dominated = frontier.improves_on(*here)
    return Distances(
        frontier=min(dist(here, (point.a, point.b)) for point in frontier.points) if is_dominated else 0,
        nash=dist(here, _place(nash)) if nash else None,
        kalai=dist(here, _place(kalai)) if kalai else None,
        max_welfare=dist(here, _place(best)),
    )


def _place(deal: ValuedDeal) -> tuple[float, float]:
    return deal.points["A"], deal.points["B"]
