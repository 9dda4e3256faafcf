"""What a finished match of `split` could have reached. docs/games.md explains each field."""

from msgspec import Struct

from parley_games.split.frontier import Frontier
from parley_games.split.state import SplitState
from parley_protocol import Seat
from parley_protocol.split import Bundle, worth


class Division(Struct, frozen=True):
    bundles: dict[Seat, Bundle]
    points: dict[Seat, float]
    scores: dict[Seat, float]


class Offer(Struct, frozen=True):
    turn: int
    """Its place in the history, from 0."""
    round: int
    seat: Seat
    points: dict[Seat, float]
    scores: dict[Seat, float]


class SplitAnalysis(Struct, frozen=True, kw_only=True):
    frontier: list[dict[Seat, float]]
    """The scores of each Pareto-optimal division, from B's best to A's best."""
    exact: bool
    """False if the frontier was too large to list, and is a sample."""
    no_deal: float
    nash: Division | None
    """Null if no division is as good as no deal for both."""
    deal: Division | None
    pareto_optimal: bool | None
    """Null without a deal, or if a sampled frontier can't tell."""
    welfare: float | None
    """The sum of both scores. Null if the match was cut short."""
    max_welfare: float
    offers: list[Offer]


def analyse(state: SplitState) -> SplitAnalysis:
    frontier = Frontier(state.scenario)
    scores = frontier_scores(state, frontier)
    deal = _valued(state, state.deal) if state.deal else None
    welfare = 2 * state.no_deal if state.is_out_of_rounds else None
    return SplitAnalysis(
        frontier=scores,
        exact=frontier.exact,
        no_deal=state.no_deal,
        nash=_nash(state, frontier, scores),
        deal=deal,
        pareto_optimal=_is_optimal(deal, frontier) if deal else None,
        welfare=sum(deal.scores.values()) if deal else welfare,
        max_welfare=max_welfare(state),
        offers=_offers(state),
    )


def frontier_scores(state: SplitState, frontier: Frontier) -> list[dict[Seat, float]]:
    scale_a, scale_b = state.points_per_score("A"), state.points_per_score("B")
    return [{"A": point.a / scale_a, "B": point.b / scale_b} for point in frontier.points]


def _valued(state: SplitState, bundles: dict[Seat, Bundle]) -> Division:
    return Division(
        bundles,
        points={seat: worth(state.scenario.values[seat], bundle) for seat, bundle in bundles.items()},
        scores={seat: state.score(seat, bundle) for seat, bundle in bundles.items()},
    )


def _nash(state: SplitState, frontier: Frontier, scores: list[dict[Seat, float]]) -> Division | None:
    """The division with the greatest product of gains over no deal."""
    gains = [(pair["A"] - state.no_deal, pair["B"] - state.no_deal) for pair in scores]
    products = {point: a * b for point, (a, b) in zip(frontier.points, gains, strict=True) if min(a, b) >= 0}
    if not products:
        return None
    best = max(products, key=products.__getitem__)
    return _valued(state, state.division("A", frontier.bundle_of_a(best)))


def _is_optimal(deal: Division, frontier: Frontier) -> bool | None:
    if frontier.improves_on(deal.bundles["A"]):
        return False
    return True if frontier.exact else None


def max_welfare(state: SplitState) -> float:
    pool = state.scenario.pool
    return sum(max(state.score(seat, {item: count}) for seat in "AB") for item, count in pool.items())


def _offers(state: SplitState) -> list[Offer]:
    offers = []
    for turn, entry in enumerate(state.history):
        if entry.keep is not None:
            division = _valued(state, state.division(entry.seat, entry.keep))
            offers.append(Offer(turn, turn // 2 + 1, entry.seat, division.points, division.scores))
    return offers
