"""Training families that concede on a schedule, and differ in what they offer at each step."""

from random import Random

import numpy as np

from parley_bots.strategist.board import Board, Floats
from tuning.sparring.base import ROUNDING, Sparrer, best
from tuning.sparring.reading import by_appetite, expectation, my_rows, their_rows


class Timed(Sparrer):
    """Ignores the other seat, and meets its target with as few objects or as little to spare as it can."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.counts_objects = rng.random() < 0.5

    def proposal(self, board: Board) -> int:
        excess = board.splits.sum(axis=1) / board.counts.sum() if self.counts_objects else 0
        return best(self.allowed(board, self.target(board)) - excess - 0.1 * board.my_shares)


class Ladder(Sparrer):
    """Walks down its splits from the best, never repeating one, until it reaches its floor."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.regard = rng.choice((0.01, 0.3, 0.7))

    def proposal(self, board: Board) -> int:
        allowed, appeal = self.allowed(board, self.floor), self.appeal(board)
        untried = allowed + board.my_shares + self.regard * appeal - 2 * (appeal <= 0)
        untried[my_rows(board)] -= 5
        return best(untried) if untried.max() > -1 else best(allowed + appeal)


class Considerate(Sparrer):
    """Of the splits that meet its target, proposes the one that it thinks best for the other seat."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.self_regard = rng.choice((0.01, 0.01, 0.5, 1))
        self.boredom = rng.choice((0, 0, 0.3))

    def proposal(self, board: Board) -> int:
        merits = self.allowed(board, self.target(board)) + self.appeal(board)
        merits[my_rows(board)] -= self.boredom
        return best(merits + self.self_regard * board.my_shares)


class Bayesian(Sparrer):
    """Proposes what has the best expected gain, for a guess at how much the other seat needs."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.needed = rng.uniform(0.35, 0.65)
        self.doubt = rng.uniform(0.04, 0.2)
        self.daring = rng.uniform(0, 0.15)

    def proposal(self, board: Board) -> int:
        chances = expectation(self.read(board), _step(board.their_shares - self.needed, self.doubt))
        chances[my_rows(board)] *= 0.6
        gains = chances * (board.my_shares - (0 if board.view.end_chance else 0.4))
        return best(self.allowed(board, self.target(board) - self.daring) + gains)


class Fair(Sparrer):
    """Seeks the largest sum or product of the two shares in which its own is not the smaller."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.multiplies = rng.random() < 0.5
        self.opens_high = rng.random() < 0.6

    def proposal(self, board: Board) -> int:
        mine, appeal = board.my_shares, self.appeal(board)
        joint = mine * appeal if self.multiplies else (1.05 * mine + appeal) / 2
        joint[my_rows(board)] -= 0.04
        target = self.opening if self.opens_high and board.view.round == 1 else self.floor
        return best(self.allowed(board, target) + joint - (mine < appeal))

    def accepts(self, board: Board, offered: float, planned: int) -> bool:
        assert board.view.offer
        is_fair = offered >= max(self.floor, self.appeal(board)[board.row(board.view.offer)])
        return is_fair or super().accepts(board, offered, planned)


class Reciprocal(Considerate):
    """Concedes as much as it has been offered, and resents an ultimatum more often than most."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.generosity = rng.uniform(0.4, 0.9)
        self.reserve = max(self.reserve, rng.choice((0, 0, 0.3, 0.4)))

    def target(self, board: Board) -> float:
        received = float(board.my_shares[their_rows(board)].max(initial=0))
        answer = max(self.floor, self.opening - self.generosity * received)
        return min(answer, super().target(board) + 0.15 * (not board.view.is_last_turn))


class Stubborn(Considerate):
    """Has one price, which it lowers only at the very end, if at all."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.opening = self.floor = rng.choice((0.6, 0.7, 0.7, 0.8, 0.8, 0.9))
        self.last_chance = rng.choice((0, 0.1, 0.2, 0.3))


class Exploiter(Considerate):
    """Holds out, and counts on its ultimatum or on the other seat's nerves."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.opening, self.floor, self.curve = 1, rng.choice((0.6, 0.7, 0.8)), rng.uniform(1.5, 4)
        self.plenty, self.slack, self.reserve = rng.choice((0.9, 1)), 0, 0.01
        self.counts_on = rng.choice((0.01, 0.01, 0.2, 0.3))


class Noisy(Considerate):
    """Draws its proposal from the passable ones, and has moods about accepting."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.noise = rng.uniform(0.05, 0.4)

    def target(self, board: Board) -> float:
        return min(1, super().target(board) + board.chance.normal(0, self.noise / 3))

    def appeal(self, board: Board) -> Floats:
        return super().appeal(board) + board.chance.gumbel(0, self.noise, len(board.splits))


class Sketch(Sparrer):
    """The first strategist: one belief about values, no look-ahead, firm early, and an ultimatum."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.reserve, self.counts_on = 0.01, None
        self.opening, self.floor = 0.95, rng.uniform(0.55, 0.7)
        self.curve, self.last_chance = 1, 0

    def proposal(self, board: Board) -> int:
        return best(self._gains(board))

    def accepts(self, board: Board, offered: float, planned: int) -> bool:
        gain = float(self._gains(board)[planned])
        return offered >= (gain if board.view.end_chance else max(gain, self.target(board)))

    def _gains(self, board: Board) -> Floats:
        view, target = board.view, self.target(board)
        fallback = 0.6 + view.end_chance * (board.no_deal - 0.6)
        needed = 0.15 if view.is_last_turn else target - 0.15
        chances = expectation(by_appetite(board), _step(board.their_shares - needed, 0.07))
        gains = fallback + chances * (board.my_shares - fallback)
        return gains if view.end_chance else np.where(board.my_shares >= target - ROUNDING, gains, -np.inf)


def _step(margins: Floats, width: float) -> Floats:
    chances: Floats = (1 + np.tanh(margins / width / 2)) / 2
    return chances
