"""A joint belief about the other seat's values and its style."""

import numpy as np

from parley_bots.strategist.board import Board, Floats, Indices
from parley_bots.strategist.position import replay
from parley_bots.strategist.styles import Styles, fitted_styles

_SURPRISE = 0.03
"""The chance that a move follows no style, so that one odd move can't rule out the truth."""
_FIRST_CHOICES, _LAST_CHOICES = 4, 12


class Belief:
    """Bayes' rule over every claim that they made and every offer that they refused."""

    def __init__(self, board: Board, styles: Styles | None = None) -> None:
        self.board = board
        self.styles = styles or fitted_styles(board.view.rules)
        choices, self.position = replay(board)
        # The middle of a long match mostly repeats itself.
        del choices[_FIRST_CHOICES:-_LAST_CHOICES]
        weights = np.outer(self.styles.prior, np.ones(len(board.their_values)))
        for choice in choices:
            options = 2 if choice.kind == "refusal" else len(board.splits)
            weights *= (1 - _SURPRISE) * self.styles.likelihood(choice) + _SURPRISE / options
        self.weights: Floats = weights / weights.sum()
        """[style, list]: the probability of each pair."""

    @property
    def expected_values(self) -> dict[str, float]:
        """What one of each item is worth to them."""
        means = np.average(self.board.their_values, axis=0, weights=self.weights.sum(axis=0))
        return dict(zip(self.board.view.pool, means.tolist(), strict=True))

    @property
    def expected_shares(self) -> Floats:
        """[split]: their share."""
        means: Floats = np.average(self.board.their_shares, axis=0, weights=self.weights.sum(axis=0))
        return means

    def imagine(self, count: int) -> tuple[Indices, Indices]:
        """The styles and value lists of that many opponents, spread evenly over the belief."""
        marks = (np.arange(count) + self.board.chance.random()) / count
        cells = self.weights.T.cumsum()[:-1].searchsorted(marks)
        lists, styles = np.divmod(cells, len(self.weights))
        return styles, lists
