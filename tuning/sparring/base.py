"""What the sparring families have in common: a temperament, and the frame of a turn."""

from random import Random

import numpy as np

from parley_bots.strategist.board import Board, Floats
from parley_bots.strategist.position import certain_rounds
from parley_sdk import SplitMove, SplitView, Turn, accept, propose, reject
from tuning.sparring.reading import READERS, expectation, their_rows

ROUNDING = 1e-6


class Sparrer:
    """Concedes on a schedule. A family says which split to propose, and overrides what else it likes."""

    def __init__(self, rng: Random) -> None:
        self.opening = rng.choices((1, 0.9, 0.8), (7, 2, 1))[0]
        self.floor = rng.choices((0.4, 0.5, 0.6, 0.7, 0.8), (1, 4, 6, 6, 1))[0]
        self.curve = rng.choice((0.6, 1, 1, 1.5, 2.5))
        self.slack = rng.choices((0, 0.1, 0.2), (6, 3, 1))[0]
        self.plenty = rng.choices((0.7, 0.8, 0.9, 1), (2, 3, 2, 3))[0]
        """An offer of this much is accepted at any time."""
        self.reserve = rng.choices((0, 0.01, 0.2, 0.3, 0.4, 0.5, 0.6), (18, 63, 5, 5, 4, 4.5, 0.5))[0]
        """The least that it takes on its last decision."""
        self.fairness = rng.choices((0, 0.3, 0.5, 0.8), (94, 3, 2, 1))[0]
        """On its last decision it also wants this part of what it thinks that the other seat gets."""
        self.spite = rng.choices((None, "a worse offer", "no concession"), (94, 3, 3))[0]
        """What makes it refuse a last offer of under a half."""
        self.counts_on = rng.choices((None, 0.01, 0.2, 0.3, 0.4, 0.5), (7, 5, 2, 2, 2, 2))[0]
        """The least that it expects an ultimatum to get away with. None if it makes none."""
        self.last_chance = rng.choices((0, 0.1, 0.2), (6, 3, 1))[0]
        """What it gives up in its last proposal that can be answered, for fear of no deal."""
        self.hoards_until = rng.choices((0, 1, 3, 1000), (16, 2, 1, 1))[0]
        """The round up to which it also claims what is worthless to it."""
        self.read = rng.choice(READERS)

    def __call__(self, view: SplitView, turn: Turn) -> SplitMove:
        board = Board(view, turn.rng)
        if not view.can_be_answered:
            return (
                accept() if view.offer and self._takes_last_offer(board, board.row(view.offer)) else reject()
            )
        if view.is_last_turn and self.counts_on is not None:
            row = self.ultimatum(board, self.counts_on)
        else:
            row = self.proposal(board)
        if view.offer and self.accepts(board, board.my_shares[board.row(view.offer)] + ROUNDING, row):
            return accept()
        return propose(board.bundle(row))

    def proposal(self, board: Board) -> int:
        raise NotImplementedError

    def target(self, board: Board) -> float:
        view = board.view
        rounds = min(view.rounds, certain_rounds(view.rules) + (0 if self.last_chance else 2))
        progress = min(1, (view.round - 1) / max(rounds - 1, 1))
        is_last_chance = view.round == rounds - (view.seat == "B")
        conceded = (self.opening - self.floor) * float(progress**self.curve)
        return self.opening - conceded - self.last_chance * is_last_chance

    def accepts(self, board: Board, offered: float, planned: int) -> bool:
        hoped_for = float(board.my_shares[planned])
        if self.counts_on is not None and board.view.seat == "B":
            hoped_for += board.view.end_chance * (board.no_deal - hoped_for)
        return offered >= min(self.plenty, self.target(board) - self.slack, hoped_for)

    def ultimatum(self, board: Board, enough: float) -> int:
        chances = expectation(self.read(board), np.where(board.their_shares >= enough - ROUNDING, 1.0, 0))
        return best(chances * (board.my_shares - board.no_deal) + 0.01 * self.appeal(board))

    def appeal(self, board: Board) -> Floats:
        """[split]: its guess at the other seat's share."""
        return expectation(self.read(board), board.their_shares)

    def allowed(self, board: Board, target: float) -> Floats:
        """[split]: 0 for the splits that it would propose at this target, and a steep cost for the rest."""
        worthless = board.my_values <= 0
        kept = board.splits[:, worthless] / board.counts[worthless]
        misplaced = 1 - kept if board.view.round <= self.hoards_until else kept
        costs: Floats = 100 * (board.my_shares < target - ROUNDING) + 10 * misplaced.sum(axis=1)
        return -costs

    def _takes_last_offer(self, board: Board, row: int) -> bool:
        offered, received = board.my_shares[row] + ROUNDING, board.my_shares[their_rows(board)]
        if offered < 0.5 and self.spite == "a worse offer" and offered < received.max():
            return False
        if offered < 0.5 and self.spite == "no concession" and received.max() <= received[0]:
            return False
        return bool(offered >= max(self.reserve, self.fairness * self.appeal(board)[row]))


def best(merits: Floats) -> int:
    return int(merits.argmax())
