"""A match as arrays. A deal is a row of option numbers, one for each issue."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from parley_bots.strategist.board import Floats, Indices
from parley_protocol.bargain import BargainView, Deal

_ROUNDS_READ = 48
_LATEST_ROUNDS = 12


class Offers(NamedTuple):
    turns: Indices
    """[offer]: its place in the history."""
    deals: Indices
    """[offer, issue]"""


class Record:
    """It reads a bounded number of moves, so a move costs the same however long the match."""

    def __init__(self, view: BargainView) -> None:
        self.view = view
        self.my_points = [
            np.array([view.points[issue][option] for option in options], float)
            for issue, options in view.issues.items()
        ]
        """[option] for each issue."""
        self.span = view.max_worth - view.min_worth or 1
        self._numbers = {
            issue: {option: number for number, option in enumerate(options)}
            for issue, options in view.issues.items()
        }
        now = len(view.history)
        self.sent = self._offers(range(now % 2, now, 2))
        self.received = self._offers(range(1 - now % 2, now, 2))

    def rows(self, deals: Iterable[Deal]) -> Indices:
        rows = [[numbers[deal[issue]] for issue, numbers in self._numbers.items()] for deal in deals]
        return np.array(rows, int).reshape(-1, len(self._numbers))

    def deal(self, row: Indices) -> Deal:
        return {
            issue: options[at] for (issue, options), at in zip(self.view.issues.items(), row, strict=True)
        }

    def _offers(self, turns: range) -> Offers:
        stride = len(turns) // (_ROUNDS_READ - _LATEST_ROUNDS) + 1 if len(turns) > _ROUNDS_READ else 1
        read = [*turns[:-_LATEST_ROUNDS:stride], *turns[-_LATEST_ROUNDS:]]
        deals = {turn: deal for turn in read if (deal := self.view.history[turn].deal)}
        return Offers(np.array(list(deals), int), self.rows(deals.values()))


def worths(points: Sequence[Floats], deals: Indices) -> Floats:
    """[..., deal], from [..., option] for each issue."""
    total: Floats = np.sum([options[..., at] for options, at in zip(points, deals.T, strict=True)], axis=0)
    return total


def distinct(deals: Indices) -> Indices:
    """Each deal once, in the order of first appearance."""
    return np.array(list(dict.fromkeys(map(tuple, deals.tolist()))), int).reshape(-1, deals.shape[1])
