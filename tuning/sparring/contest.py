"""The frame of a bot as people write them for a contest of `haggle`: whole points, and a table by round.

It shares no habits with the training families: not their schedules, endgames or ways of guessing values.
"""

from dataclasses import dataclass
from random import Random

import numpy as np

from parley_bots.strategist.board import Board, Floats, Indices
from parley_sdk import SplitMove, SplitView, Turn, accept, propose, reject
from tuning.sparring.reading import my_rows, their_rows

_TABLES = (
    (10, 9, 8, 7, 6),
    (10, 9, 8, 7, 5),
    (10, 10, 9, 8, 7),
    (9, 9, 8, 8, 7),
    (9, 8, 8, 7, 6),
    (9, 8, 7, 6, 5),
    (8, 8, 7, 7, 6),
    (8, 8, 8, 7, 4),
    (8, 7, 7, 6, 5),
    (7, 7, 7, 7, 5),
)


@dataclass(frozen=True)
class Sheet:
    """A turn in whole points out of ten."""

    board: Board
    mine: Indices
    """[split]"""
    theirs: Indices
    """[list, split]"""
    sent: list[int]
    received: list[int]

    @property
    def round(self) -> int:
        return self.board.view.round

    @property
    def is_ultimatum(self) -> bool:
        return self.board.view.is_last_turn

    @property
    def objects(self) -> Indices:
        """[split]: how many I keep."""
        objects: Indices = self.board.splits.sum(axis=1)
        return objects

    @property
    def useless(self) -> Indices:
        """[split]: how many I keep that are worth nothing to me."""
        useless: Indices = self.board.splits[:, self.board.my_values <= 0].sum(axis=1)
        return useless

    @property
    def times_sent(self) -> Indices:
        """[split]"""
        return np.bincount(np.array(self.sent, int), minlength=len(self.mine))


class Contestant:
    def __init__(self, rng: Random) -> None:
        self.asks = rng.choice(_TABLES)
        self.takes = rng.choice((self.asks, self.asks, tuple(map(min, self.asks, rng.choice(_TABLES)))))
        self.takes_last = rng.choices((0, 1, 2, 3, 4, 5), (22, 60, 5, 5, 4, 4))[0]
        self.first_claim = rng.choice((1, 6, 7, 8))
        """What it assumes that the other seat's first claim is worth to it, at least."""

    def __call__(self, view: SplitView, turn: Turn) -> SplitMove:
        board = Board(view, turn.rng)
        points = (np.rint(10 * shares).astype(int) for shares in (board.my_shares, board.their_shares))
        mine, theirs = points
        sheet = Sheet(board, mine, theirs, my_rows(board), their_rows(board))
        if not view.can_be_answered:
            return accept() if view.offer and self.settles(sheet, board.row(view.offer)) else reject()
        row = int(self.merits(sheet).argmax())
        if view.offer and self.agrees(sheet, board.row(view.offer), row):
            return accept()
        return propose(board.bundle(row))

    def merits(self, sheet: Sheet) -> Floats:
        """[split]: it proposes the highest."""
        raise NotImplementedError

    def agrees(self, sheet: Sheet, offered: int, planned: int) -> bool:
        return bool(sheet.mine[offered] >= min(self.takes[sheet.round - 1], sheet.mine[planned]))

    def settles(self, sheet: Sheet, offered: int) -> bool:
        """Its last decision, where the other choice is no deal."""
        return bool(sheet.mine[offered] >= self.takes_last)

    def enough(self, sheet: Sheet) -> Floats:
        """[split]: a steep cost for those below its table."""
        return np.where(sheet.mine >= self.asks[sheet.round - 1], 0.0, -1000.0)

    def candidates(self, sheet: Sheet) -> Indices:
        """[list, split]: the other seat's points, by the lists that explain its claims best."""
        claimed = sheet.theirs[:, sheet.received]
        least = np.maximum(self.first_claim - np.arange(claimed.shape[1]), 1)
        faults = (claimed < least).sum(axis=1) + (np.diff(claimed) > 1).sum(axis=1)
        candidates: Indices = sheet.theirs[faults == faults.min()]
        return candidates

    def guess(self, sheet: Sheet) -> Floats:
        """[split]: the other seat's points."""
        guess: Floats = self.candidates(sheet).mean(axis=0)
        return guess
