"""Contest bots for measuring only: nothing is fitted to them, and no setting is chosen by them."""

from random import Random

import numpy as np

from parley_bots.strategist.board import Floats
from tuning.sparring.contest import Contestant, Sheet


class Statistician(Contestant):
    """Has a table of how often offers are taken, as from logs of play, and maximises its expected points."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.typical = rng.uniform(5.5, 7.5)
        self.fallback = rng.uniform(4, 6.5)
        self.takes_last = rng.choice((0, 1, 1, 1, 2))

    def merits(self, sheet: Sheet) -> Floats:
        needed = 2.0 if sheet.is_ultimatum else self.typical + 1 - 0.5 * sheet.round
        theirs = self.candidates(sheet)
        chances = ((theirs > 0) / (1 + np.exp(needed - theirs))).mean(axis=0) * 0.4**sheet.times_sent
        later = 0 if sheet.is_ultimatum else self.fallback + 0.5 * (5 - sheet.round)
        expected: Floats = later + chances * (sheet.mine - later)
        return expected

    def agrees(self, sheet: Sheet, offered: int, planned: int) -> bool:
        return bool(sheet.mine[offered] >= self.merits(sheet)[planned])


class Guesser(Contestant):
    """Trusts the one value list that fits best, right or wrong, and seeks the largest product of points."""

    def merits(self, sheet: Sheet) -> Floats:
        return self.enough(sheet) + sheet.mine * (self.guess(sheet) + 1) - 5 * sheet.times_sent

    def guess(self, sheet: Sheet) -> Floats:
        if not sheet.received:
            return super().guess(sheet)
        guess: Floats = sheet.theirs[sheet.theirs[:, sheet.received].sum(axis=1).argmax()].astype(float)
        return guess


class Returner(Contestant):
    """Comes down by its table, then hands back the best offer that it has had. It resents a worse one."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.least = rng.choice((3, 4, 5, 6))
        self.resents = rng.random() < 0.3

    def merits(self, sheet: Sheet) -> Floats:
        merits = self.enough(sheet) + self.guess(sheet) - sheet.useless
        if sheet.round >= 4 + (sheet.board.view.seat == "A"):
            passable = [row for row in sheet.received if sheet.mine[row] >= self.least]
            merits[passable] = 100 + sheet.mine[passable]
        return merits

    def settles(self, sheet: Sheet, offered: int) -> bool:
        is_slight = self.resents and sheet.mine[offered] < min(5, sheet.mine[sheet.received].max())
        return not is_slight and super().settles(sheet, offered)


class Peeler(Contestant):
    """Starts from the whole pool, and drops its cheapest objects for as long as its table allows."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.pace = rng.choice((1, 1, 2, 6))
        self.head_start = rng.choice((0, 1))

    def merits(self, sheet: Sheet) -> Floats:
        dropped = sheet.objects.max() - sheet.objects
        due = self.pace * (sheet.round - 1 + self.head_start)
        merits: Floats = self.enough(sheet) - 20 * np.abs(dropped - due) + sheet.mine
        return merits


class Sampler(Contestant):
    """Asks for a different item in each early round, to see what is refused, and then seeks an even deal."""

    def merits(self, sheet: Sheet) -> Floats:
        if sheet.round <= 3:
            given = 1 - sheet.board.portions[:, (sheet.round - 1) % len(sheet.board.counts)]
            merits: Floats = 3.0 * given + sheet.mine - 10 * (sheet.mine < 6)
            return merits
        return self.enough(sheet) + np.minimum(sheet.mine, self.guess(sheet) + 2) + 0.1 * sheet.mine


class Matcher(Contestant):
    """Gives up a point for each that it gains, and at the end refuses scraps from a seat that gave none."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.least = rng.choice((5, 6, 7))
        self.grudge = rng.choice((0, 0, 3, 4))

    def merits(self, sheet: Sheet) -> Floats:
        asked = max(self.least, 10 - self._gained(sheet) - sheet.round // 2)
        merits: Floats = self.guess(sheet) + 0.3 * sheet.mine - 100 * (sheet.mine < asked)
        return merits

    def settles(self, sheet: Sheet, offered: int) -> bool:
        is_spurned = not self._gained(sheet) and sheet.mine[offered] < self.grudge
        return not is_spurned and super().settles(sheet, offered)

    @staticmethod
    def _gained(sheet: Sheet) -> int:
        offers = sheet.mine[sheet.received]
        return int(offers.max() - offers[0]) if sheet.received else 0
