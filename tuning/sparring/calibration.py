"""Contest bots that the styles are not fitted to, and by which the strategist's settings are chosen."""

from random import Random

import numpy as np

from parley_bots.strategist.board import Floats
from tuning.sparring.contest import Contestant, Sheet


class Filterer(Contestant):
    """Averages the value lists that survive its filter, and seeks the largest weighted sum of points."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.greed = rng.uniform(0.5, 2)
        self.variety = rng.choice((0, 1, 4))

    def merits(self, sheet: Sheet) -> Floats:
        guess = self.guess(sheet)
        joint = self.greed * sheet.mine + guess - self.variety * sheet.times_sent - 20 * (guess < 1)
        return self.enough(sheet) + joint


class Cycler(Contestant):
    """Sorts its passable splits once, and goes round the list. It never guesses values."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.least = rng.choice((5, 6, 7, 7, 8))
        self.tie_break = rng.choice((-0.1, -0.1, 0.1))
        self.keeps_useless = rng.random() < 0.4

    def merits(self, sheet: Sheet) -> Floats:
        unfit = (sheet.mine < self.least) | (sheet.objects == sheet.objects.max())
        unfit |= (sheet.useless > 0) & (not self.keeps_useless)
        merits: Floats = sheet.mine + self.tie_break * sheet.objects - 20.0 * sheet.times_sent - 200 * unfit
        return merits


class Tallier(Contestant):
    """Counts the objects that the other seat offers, takes those to be cheap, and asks for them."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.by_object = rng.random() < 0.5

    def merits(self, sheet: Sheet) -> Floats:
        return self.enough(sheet) + self.guess(sheet) + 0.1 * sheet.mine

    def guess(self, sheet: Sheet) -> Floats:
        board = sheet.board
        kept = (board.counts - board.splits[sheet.received]).sum(axis=0) + 0.5
        weights = kept if self.by_object else kept / board.counts**2
        guess: Floats = 10 * ((board.counts - board.splits) * weights).sum(axis=1) / (weights @ board.counts)
        return guess


class Punisher(Filterer):
    """Takes even deals early, and at the end would rather have nothing than far less than the other seat."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.gap = rng.choice((4, 6, 7, 8, 8))

    def agrees(self, sheet: Sheet, offered: int, planned: int) -> bool:
        is_even = sheet.mine[offered] >= max(6, self.guess(sheet)[offered])
        return is_even or super().agrees(sheet, offered, planned)

    def settles(self, sheet: Sheet, offered: int) -> bool:
        return bool(sheet.mine[offered] >= max(1, self.guess(sheet)[offered] - self.gap))


class Closer(Contestant):
    """Shows little until the end. Then it leaves the other seat the least that it surely values."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.asks = self.takes = rng.choice(((10, 10, 9, 9, 8), (9, 9, 9, 8, 8), (10, 9, 9, 7, 7)))
        self.crumb = rng.choice((1, 1, 2, 3, 4))
        self.takes_last = rng.choice((0, 1, 1))
        self.hides = rng.choice((0, 3))

    def merits(self, sheet: Sheet) -> Floats:
        if sheet.is_ultimatum:
            chances: Floats = (self.candidates(sheet) >= self.crumb).mean(axis=0)
            return chances * sheet.mine - 0.01 * sheet.objects
        hidden = self.hides * np.minimum(sheet.useless, 1) * (sheet.round < 4)
        merits: Floats = self.enough(sheet) + self.guess(sheet) + hidden
        return merits


class Dicer(Contestant):
    """Draws any split that meets its table and leaves the other seat an object."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.thrift = rng.choice((0, 0.2, 5))

    def merits(self, sheet: Sheet) -> Floats:
        luck = sheet.board.chance.random(len(sheet.mine))
        merits: Floats = (
            self.enough(sheet) + luck - self.thrift * sheet.useless - (sheet.objects == sheet.objects.max())
        )
        return merits
