"""What a match of `split` could have reached, for its analysis (see docs/games.md) and for the debrief."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec import Struct

from parley_games.analysis import Analysis, Frontier, Offer, Point
from parley_games.split.state import SplitState
from parley_protocol import Proposal, Seat, Stakes
from parley_protocol.split import Bundle, worth

MOST_POINTS = 4_000
# Sums are of whole billionths, so that 0.1 + 0.2 ties with 0.3.
_GRAINS = 10**9


class Division(Struct, frozen=True):
    bundles: dict[Seat, Bundle]
    points: dict[Seat, float]
    scores: dict[Seat, float]


class SplitAnalysis(Analysis, frozen=True, kw_only=True):
    """Its frontier is of scores."""

    no_deal: float
    nash: Division | None
    """Null if no division is as good as no deal for both."""
    deal: Division | None


class _Divisions:
    """The frontier of a pool. Each lot of an item is an issue, of which A gets all or none."""

    def __init__(self, state: SplitState) -> None:
        pool, values = state.scenario.pool, state.scenario.values
        self._state = state
        self._a, self._b = (
            {item: round(Decimal(str(value)) * _GRAINS) for item, value in values[seat].items()}
            for seat in "AB"
        )
        lots = {
            (item, place): {0: (0, self._b[item] * size), size: (self._a[item] * size, 0)}
            for item, count in pool.items()
            for place, size in enumerate(_lot_sizes(count))
        }
        self.frontier = Frontier(lots, MOST_POINTS)
        per_a, per_b = map(state.points_per_score, "AB")
        self.scores = [
            {"A": a / _GRAINS / per_a, "B": b / _GRAINS / per_b} for a, b, _ in self.frontier.points
        ]

    def is_optimal(self, bundles: dict[Seat, Bundle]) -> bool | None:
        return self.frontier.is_optimal(worth(self._a, bundles["A"]), worth(self._b, bundles["B"]))

    def nash(self) -> Division | None:
        """The division with the greatest product of gains over no deal."""
        state, products = self._state, dict[Point, float]()
        for point, scores in zip(self.frontier.points, self.scores, strict=True):
            if min(scores.values()) >= state.no_deal:
                products[point] = (scores["A"] - state.no_deal) * (scores["B"] - state.no_deal)
        if not products:
            return None
        taken, best = dict.fromkeys(state.scenario.pool, 0), max(products, key=products.__getitem__)
        for (item, _), to_a in self.frontier.deal(best).items():
            taken[item] += to_a
        return _valued(state, state.division("A", taken))


def analyse(state: SplitState) -> SplitAnalysis:
    divisions = _Divisions(state)
    deal = _valued(state, state.deal) if state.deal else None
    welfare = 2 * state.no_deal if state.is_out_of_rounds else None
    return SplitAnalysis(
        frontier=divisions.scores,
        exact=divisions.frontier.exact,
        no_deal=state.no_deal,
        nash=divisions.nash(),
        deal=deal,
        pareto_optimal=divisions.is_optimal(deal.bundles) if deal else None,
        welfare=sum(deal.scores.values()) if deal else welfare,
        max_welfare=_max_welfare(state),
        offers=[
            Offer(turn, turn // 2 + 1, seat, division.points, division.scores)
            for turn, seat, division in _proposed(state)
        ],
    )


def stakes(state: SplitState) -> Stakes:
    """Each item is an issue, and each way to share it an option."""
    divisions, issues = _Divisions(state), {}
    for item, count in state.scenario.pool.items():
        one_to_a, one_to_b = (state.score(seat, {item: 1}) for seat in "AB")
        issues[item] = {
            _option(to_a, count): {"A": to_a * one_to_a, "B": (count - to_a) * one_to_b}
            for to_a in range(count + 1)
        }
    return Stakes(
        frontier=divisions.scores,
        best_joint=max(_max_welfare(state), 2 * state.no_deal),
        exact=divisions.frontier.exact,
        reserve=dict.fromkeys("AB", state.no_deal),
        issues=issues,
    )


def proposals(state: SplitState) -> list[Proposal]:
    made = []
    for turn, seat, division in _proposed(state):
        to_a = division.bundles["A"]
        terms = {item: _option(to_a.get(item, 0), count) for item, count in state.scenario.pool.items()}
        made.append(Proposal(seat, division.scores, terms, turn // 2 + 1))
    return made


def _proposed(state: SplitState) -> Iterator[tuple[int, Seat, Division]]:
    for turn, entry in enumerate(state.history):
        if entry.keep is not None:
            yield turn, entry.seat, _valued(state, state.division(entry.seat, entry.keep))


def _valued(state: SplitState, bundles: dict[Seat, Bundle]) -> Division:
    return Division(
        bundles,
        points={seat: worth(state.scenario.values[seat], bundle) for seat, bundle in bundles.items()},
        scores={seat: state.score(seat, bundle) for seat, bundle in bundles.items()},
    )


def _max_welfare(state: SplitState) -> float:
    pool = state.scenario.pool
    return sum(max(state.score(seat, {item: count}) for seat in "AB") for item, count in pool.items())


def _option(to_a: int, count: int) -> str:
    return f"{to_a} to A, {count - to_a} to B"


def _lot_sizes(count: int) -> Iterator[int]:
    """1, 2, 4 and so on, then the remainder: some of them add up to any number up to `count`."""
    size = 1
    while count:
        yield (taken := min(size, count))
        count, size = count - taken, size * 2
