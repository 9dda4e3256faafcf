"""Each game as NegMAS sees it: an outcome is a tuple, with a value for each issue."""

from functools import lru_cache
from typing import Any

from negmas import ExpDiscountedUFun, LinearAdditiveUtilityFunction, make_issue, make_os

from parley_protocol import bargain, split
from parley_protocol.bargain import BargainEntry, BargainMove, BargainView, Deal, Points
from parley_protocol.split import Bundle, SplitEntry, SplitMove, SplitView

Outcome = tuple[Any, ...]

# The weights in a Genius profile often add up to a little over 1.
_ABOUT_ONE = 1.05


class BargainOutcomes:
    def __init__(self, view: BargainView) -> None:
        self._view = view

    def utility(self) -> Any:
        view = self._view
        plain = self._utility_of(view.points, view.reserve)
        if view.discount == 1:
            return plain
        return ExpDiscountedUFun(
            plain,
            view.discount,
            factor=lambda state: state.step / view.rounds,
            reserved_value=plain.reserved_value,
            outcome_space=plain.outcome_space,
        )

    def their_utility(self) -> Any:
        """Under the rule `open_points`. Their reserve stays secret, so it reads as 0."""
        points = self._view.their_points
        return self._utility_of(points, None) if points else None

    def outcome_of(self, deal: Deal) -> Outcome:
        return tuple(deal[issue] for issue in self._view.issues)

    def proposed_in(self, entry: BargainEntry) -> Outcome | None:
        return self.outcome_of(entry.deal) if entry.deal else None

    def move(self, action: bargain.Action, outcome: Outcome | None, message: str | None) -> BargainMove:
        return BargainMove(action, self._deal(outcome) if outcome else None, message)

    def score_if_accepted(self, offer: Outcome) -> float:
        """A answers B's offer in the next round."""
        view = self._view
        return float(view.score(self._deal(offer)) * view.discount ** ((view.seat == "B") / view.rounds))

    def _utility_of(self, points: Points, reserve: float | None) -> Any:
        issues = self._view.issues
        space = _space(*((name, tuple(options)) for name, options in issues.items()))
        return _additive(space, [points[name] for name in issues], reserve)

    def _deal(self, outcome: Outcome) -> Deal:
        return dict(zip(self._view.issues, map(str, outcome), strict=True))


class SplitOutcomes:
    """An outcome is how many of each item the negotiator itself gets."""

    def __init__(self, view: SplitView) -> None:
        self._view = view

    def utility(self) -> Any:
        view = self._view
        points = [
            {kept: kept * view.values[item] for kept in range(count + 1)} for item, count in view.pool.items()
        ]
        reserve = view.no_deal * (view.max_worth if view.rules.scoring == "share" else 1)
        return _additive(_space(*view.pool.items()), points, reserve)

    def their_utility(self) -> None:
        """No rule of this game shows it."""

    def outcome_of(self, mine: Bundle) -> Outcome:
        return tuple(mine[item] for item in self._view.pool)

    def proposed_in(self, entry: SplitEntry) -> Outcome | None:
        if entry.keep is None:
            return None
        mine = entry.keep if entry.seat == self._view.seat else split.rest(self._view.pool, entry.keep)
        return self.outcome_of(mine)

    def move(self, action: bargain.Action, outcome: Outcome | None, message: str | None) -> SplitMove:
        if action == "walk_away" or action not in self._view.legal_actions:
            return split.reject(message)
        keep = dict(zip(self._view.pool, outcome, strict=True)) if outcome else None
        return SplitMove(action, keep, message)

    def score_if_accepted(self, offer: Outcome) -> float:
        return self._view.score(dict(zip(self._view.pool, offer, strict=True)))


def outcomes_of(view: SplitView | BargainView) -> Any:
    return BargainOutcomes(view) if isinstance(view, BargainView) else SplitOutcomes(view)


@lru_cache(maxsize=64)
def _space(*issues: tuple[str, tuple[str, ...] | int]) -> Any:
    """Each issue has its options, or the largest count."""
    return make_os(
        [
            make_issue((0, values) if isinstance(values, int) else list(values), name)
            for name, values in issues
        ]
    )


def _additive(space: Any, points: list[dict[Any, float]], reserve: float | None) -> Any:
    """Agents count on utilities from 0 to 1, so points on any other scale are brought to that one."""
    floors = [min(0, *options.values()) for options in points]
    lowest, highest = sum(floors), sum(max(options.values()) for options in points)
    span = 1 if lowest == 0 and highest <= _ABOUT_ONE else highest - lowest or 1
    return LinearAdditiveUtilityFunction(
        [
            {option: (value - floor) / span for option, value in options.items()}
            for options, floor in zip(points, floors, strict=True)
        ],
        outcome_space=space,
        reserved_value=0.0 if reserve is None else (reserve - lowest) / span,
    )
