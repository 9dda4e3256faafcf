"""What a match of `bargain` could have reached, for its analysis (see docs/bargain.md) and the debrief."""

from math import dist

from msgspec import Struct

from parley_games.analysis import Analysis, Frontier, Offer, Pair, Point
from parley_games.bargain.state import BargainState
from parley_protocol import Proposal, Seat, Stakes
from parley_protocol.bargain import BargainScenario, Deal

MOST_POINTS = 20_000
_MOST_SUMS = 4_000_000
# Sums closer than this share of a seat's largest are equal, so that 0.1 + 0.2 ties with 0.3.
_ROUNDING = 1e-12


class ValuedDeal(Struct, frozen=True):
    deal: Deal
    points: dict[Seat, float]
    scores: dict[Seat, float]
    """After the discount, for the deal that was made. The others are valued as if made at once."""


class Distances(Struct, frozen=True):
    """From the deal, in a straight line, in points before the discount."""

    frontier: float
    nash: float | None
    kalai: float | None
    max_welfare: float


class BargainAnalysis(Analysis, frozen=True, kw_only=True):
    """Its frontier and its greatest welfare are of points, before any discount."""

    reserve: dict[Seat, float]
    nash: ValuedDeal | None
    """Null, like `kalai`, if no deal gives both seats their reserves."""
    kalai: ValuedDeal | None
    best_for_both: ValuedDeal
    """The deal with the greatest sum of points."""
    deal: ValuedDeal | None
    distances: Distances | None


def analyse(state: BargainState) -> BargainAnalysis:
    scenario, frontier, time = state.scenario, _frontier(state.scenario), state.time_of_ending

    def valued(deal: Deal, time: float = 0) -> ValuedDeal:
        return ValuedDeal(deal, state.points(deal), state.scores(deal, time))

    nash = kalai = deal = distances = is_optimal = None
    if gains := _gains(scenario, frontier):
        nash, kalai = (valued(frontier.deal(find(gains))) for find in (_nash, _kalai))
    best_for_both = valued(_best_for_both(scenario))
    if state.deal:
        deal = valued(state.deal, time or 0)
        here = _place(deal)
        is_optimal = frontier.is_optimal(*here)
        distances = Distances(
            frontier=min(dist(here, point[:2]) for point in frontier.points) if is_optimal is False else 0,
            nash=dist(here, _place(nash)) if nash else None,
            kalai=dist(here, _place(kalai)) if kalai else None,
            max_welfare=dist(here, _place(best_for_both)),
        )
    return BargainAnalysis(
        frontier=[state.points(frontier.deal(point)) for point in frontier.points],
        exact=frontier.exact,
        reserve=state.points(None),
        nash=nash,
        kalai=kalai,
        best_for_both=best_for_both,
        deal=deal,
        pareto_optimal=is_optimal,
        distances=distances,
        welfare=None if time is None else sum(state.scores(state.deal, time).values()),
        max_welfare=_max_welfare(state),
        offers=[
            Offer(turn, turn // 2 + 1, seat, state.points(deal), state.scores(deal, state.time_of(turn + 1)))
            for turn, seat, deal in _proposed(state)
        ],
    )


def stakes(state: BargainState) -> Stakes:
    scenario, frontier = state.scenario, _frontier(state.scenario)
    return Stakes(
        frontier=[state.points(frontier.deal(point)) for point in frontier.points],
        best_joint=_max_welfare(state),
        exact=frontier.exact,
        reserve=state.points(None),
        issues={
            issue: {option: {"A": a, "B": b} for option, (a, b) in options.items()}
            for issue, options in _pairs(scenario).items()
        },
        roles=scenario.roles,
    )


def proposals(state: BargainState) -> list[Proposal]:
    return [Proposal(seat, state.points(deal), deal, turn // 2 + 1) for turn, seat, deal in _proposed(state)]


def _proposed(state: BargainState) -> list[tuple[int, Seat, Deal]]:
    return [(turn, entry.seat, entry.deal) for turn, entry in enumerate(state.history) if entry.deal]


def _pairs(scenario: BargainScenario) -> dict[str, dict[str, Pair]]:
    """Both seats' points, by issue and then by option."""
    for_a, for_b = scenario.points["A"], scenario.points["B"]
    return {
        issue: {option: (for_a[issue][option], for_b[issue][option]) for option in options}
        for issue, options in scenario.issues.items()
    }


def _frontier(scenario: BargainScenario) -> Frontier:
    near_a, near_b = (
        _ROUNDING * sum(max(map(abs, scenario.points[seat][issue].values())) for issue in scenario.issues)
        for seat in "AB"
    )
    return Frontier(_pairs(scenario), MOST_POINTS, _MOST_SUMS, (near_a, near_b))


def _best_for_both(scenario: BargainScenario) -> Deal:
    return {
        issue: max(pairs, key=lambda option: sum(pairs[option])) for issue, pairs in _pairs(scenario).items()
    }


def _max_welfare(state: BargainState) -> float:
    """With a deal or without."""
    return max(sum(state.points(deal).values()) for deal in (_best_for_both(state.scenario), None))


def _gains(scenario: BargainScenario, frontier: Frontier) -> dict[Point, Pair]:
    """Each seat's gain over its reserve, at the points where neither loses."""
    least_a, least_b, (near_a, near_b) = scenario.reserve["A"], scenario.reserve["B"], frontier.near
    return {
        (a, b, number): (max(a - least_a, 0), max(b - least_b, 0))
        for a, b, number in frontier.points
        if a >= least_a - near_a and b >= least_b - near_b
    }


def _nash(gains: dict[Point, Pair]) -> Point:
    return max(gains, key=lambda point: gains[point][0] * gains[point][1])


def _kalai(gains: dict[Point, Pair]) -> Point:
    """The point at which the seats come closest to equal shares of the most that each could gain."""
    most_a, most_b = map(max, zip(*gains.values(), strict=True))
    return min(gains, key=lambda point: abs(gains[point][0] * most_b - gains[point][1] * most_a))


def _place(deal: ValuedDeal) -> Pair:
    return deal.points["A"], deal.points["B"]
