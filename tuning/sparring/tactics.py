"""Training families that choose their offers by a tactic, more than by a schedule."""

from random import Random

import numpy as np

from parley_bots.strategist.board import Board, Floats
from tuning.sparring.base import ROUNDING, Sparrer, best
from tuning.sparring.reading import expectation, my_rows, their_rows
from tuning.sparring.training import Considerate


class Eliminator(Sparrer):
    """Strikes out the value lists that make the other seat look foolish, and plays safe among the rest."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.caution = rng.uniform(0.2, 0.8)
        self.read = self._survivors

    def proposal(self, board: Board) -> int:
        left = board.their_shares[self._survivors(board) > 0]
        merits = self.caution * left.min(axis=0) + (1 - self.caution) * left.mean(axis=0)
        return best(self.allowed(board, self.target(board)) + merits + 0.05 * board.my_shares)

    @staticmethod
    def _survivors(board: Board) -> Floats:
        claimed, refused = board.their_shares[:, their_rows(board)], board.their_shares[:, my_rows(board)]
        follies = (claimed < 0.5).sum(axis=1) + (np.diff(claimed) > ROUNDING).sum(axis=1)
        follies += (claimed[:, :1] < 0.8).sum(axis=1)
        follies += (refused > claimed.min(axis=1, initial=1, keepdims=True)).sum(axis=1)
        survivors = np.where(follies == follies.min(), 1.0, 0)
        return survivors / float(survivors.sum())


class Bluffer(Sparrer):
    """Pretends to prize its cheapest item, so that giving it up later looks like a sacrifice."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.bluffs_until = rng.choice((2, 3, 3, 4))
        self.hoards_until = self.bluffs_until

    def proposal(self, board: Board) -> int:
        merits = self.allowed(board, self.target(board)) + self.appeal(board)
        if board.view.round <= self.bluffs_until:
            decoy = board.my_values.argmin()
            merits += 2 * board.splits[:, decoy] / board.counts[decoy]
        return best(merits)


class Midpoint(Sparrer):
    """Moves part of the way from its last claim to the best offer so far, and falls back on that offer."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.stride = rng.uniform(0.1, 0.35)

    def target(self, board: Board) -> float:
        target = float(self.opening)
        for received in np.maximum.accumulate(board.my_shares[their_rows(board)]):
            target -= self.stride * max(0, target - max(received, 0.3))
        return max(target, self.floor)

    def proposal(self, board: Board) -> int:
        offers, target = their_rows(board), self.target(board)
        if offers and board.view.round >= 4 and board.my_shares[offers].max() >= self.floor - 0.1:
            return offers[best(board.my_shares[offers])]
        distances = np.abs(board.splits - board.splits[offers[-1]]).sum(axis=1) if offers else 0
        return best(self.allowed(board, target) - distances / board.counts.sum() + 0.1 * board.my_shares)


class Inductive(Sparrer):
    """Reasons backward from the deadline, against a seat that it assumes concedes evenly."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.their_floor = rng.uniform(0.25, 0.55)
        self.hope = rng.uniform(0.3, 0.6)
        self.counts_on = None

    def proposal(self, board: Board) -> int:
        return best(self._prospects(board) + 1e-3 * self.appeal(board))

    def accepts(self, board: Board, offered: float, planned: int) -> bool:
        return offered >= float(self._prospects(board)[planned]) - self.slack / 2

    def _prospects(self, board: Board) -> Floats:
        view, belief = board.view, self.read(board)
        later = self.hope if view.seat == "B" else board.no_deal
        last = min(view.rounds - (view.seat == "B"), view.round + 5)
        for number in range(last, view.round - 1, -1):
            needed = 0.9 - (0.9 - self.their_floor) * number / last
            chances = expectation(belief, (0.5 + 2.5 * (board.their_shares - needed)).clip(0, 0.9))
            prospects = later + chances * (board.my_shares - later)
            # Its tries are not independent, so it credits each with only part of its promise.
            later += (1 if number == last else 0.5) * (prospects.max() - later)
        return prospects


class Trader(Sparrer):
    """Hands over one object a turn: whichever seems to buy the most goodwill for its cost."""

    def proposal(self, board: Board) -> int:
        if not (claims := my_rows(board)):
            return best(self.allowed(board, 1))
        given = board.splits[claims[-1]] - board.splits
        steps = (given >= 0).all(axis=1) & (given.sum(axis=1) <= max(1, board.counts.sum() // 6))
        steps &= board.my_shares >= min(self.floor, self.target(board)) - ROUNDING
        appeal = self.appeal(board)
        costs = board.my_shares[claims[-1]] - board.my_shares
        rates = (appeal - appeal[claims[-1]]) / (np.abs(costs) + 0.05)
        return best(np.where(steps, rates, -np.inf)) if steps.any() else claims[-1]


class Evolved(Sparrer):
    """Ranks splits by a formula whose weights nobody chose, as one bred by a genetic algorithm does."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.seed = rng.getrandbits(32)
        self.noise = rng.choice((0, 0, 0.05, 0.15))

    def proposal(self, board: Board) -> int:
        genes = np.random.default_rng(self.seed)
        kept, used = board.portions, np.isin(np.arange(len(board.splits)), my_rows(board))
        traits = (
            (board.my_shares, 0.4, 0.6),
            (self.appeal(board), 0.6, 0.5),
            (kept.mean(axis=1), 0, 0.6),
            (((kept > 0) & (kept < 1)).mean(axis=1), 0, 0.4),
            (used, -0.15, 0.25),
            (np.einsum("ki,i->k", kept, genes.normal(size=len(board.counts))), 0, 0.15),
            (board.chance.gumbel(size=len(kept)), self.noise, 0),
        )
        merits = sum(trait * genes.normal(mean, spread) for trait, mean, spread in traits)
        wobble = genes.normal(0, 0.08, 5)[board.view.round % 5]
        return best(merits - 100 * (board.my_shares < min(1, self.target(board) + wobble) - ROUNDING))


class Masked(Considerate):
    """Proposes as if its values were another list, for some rounds or for all, but answers by its own."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.seed = rng.getrandbits(32)
        self.masked_until = rng.choice((1, 2, 3, 4, 1000))

    def proposal(self, board: Board) -> int:
        if board.view.round > self.masked_until:
            return super().proposal(board)
        mask = Random(self.seed).choice(range(len(board.their_values)))
        target, pretended = self.target(board), 1 - board.their_shares[mask]
        shortfall = np.maximum(target - pretended, 0) + 10 * (board.my_shares < target - 0.2 - ROUNDING)
        return best(0.3 * self.appeal(board) - shortfall)
