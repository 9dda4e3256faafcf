"""Correcting means for the opponents met, by fitting score = skill(me) + generosity(opponent)."""

from collections.abc import Iterable
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from parley_protocol import Meeting

_MOST_PASSES = 50
_CLOSE_ENOUGH = 1e-5


def for_an_average_opponent(meetings: Iterable[Meeting]) -> dict[str, float]:
    """For a ladder. The average is of the others, or a pushover would gain from matches against itself."""
    fit = Fit(list(meetings))
    own = dict(zip(fit.opponents, fit.generosity.tolist(), strict=True))
    # Generosity sums to 0, so the others' sum is minus its own.
    usual = np.array([-own.get(name, 0) for name in fit.names]) / max(len(own) - 1, 1)
    return dict(zip(fit.names, (fit.corrections + usual).tolist(), strict=True))


def for_the_opponents_due(meetings: Iterable[Meeting]) -> dict[str, float]:
    """To the mean that it would have had against each opponent equally. One that did so is not corrected.

    Its opponents are all who met anyone that shares an opponent with it. That is everyone else in a round
    robin, and the other side in a gauntlet.
    """
    fit = Fit(list(meetings))
    everyone = sorted({*fit.names, *fit.opponents})
    place = {name: at for at, name in enumerate(everyone)}
    rows, columns = (np.array([place[name] for name in names], int) for names in (fit.names, fit.opponents))
    met = np.zeros((len(everyone), len(everyone)), np.float32)
    met[rows[fit.me], columns[fit.other]] = met[columns[fit.other], rows[fit.me]] = 1
    due = met @ met @ met > 0
    np.fill_diagonal(due, False)
    due = due[np.ix_(rows, columns)]
    usual = (due * fit.generosity).sum(axis=1) / due.sum(axis=1)
    return dict(zip(fit.names, ((fit.corrections + usual).round(12) + 0.0).tolist(), strict=True))


class Fit:
    def __init__(self, meetings: list[Meeting]) -> None:
        self.names, me = _numbered([each.name for each in meetings])
        self.opponents, other = _numbered([each.opponent for each in meetings])
        # Sums are taken in one order, so that the order in which matches ended can't change a digit.
        order = np.argsort(me * len(meetings) + other)
        self.me, self.other = me, other = me[order], other[order]
        matches, means, played, played_means = (
            np.fromiter(map(attrgetter(field), meetings), float, len(meetings))[order]
            for field in ("matches", "mean", "played", "played_mean")
        )
        self.generosity = self._generosity(played, played_means) if meetings else np.zeros(0)
        evened, raw = (np.bincount(me, matches * each) for each in (means - self.generosity[other], means))
        self.corrections = evened / np.bincount(me, matches) - raw / np.bincount(me, matches)

    def _generosity(self, matches: NDArray[np.float64], means: NDArray[np.float64]) -> NDArray[np.float64]:
        me, other = self.me, self.other
        played, faced = np.maximum(np.bincount(me, matches), 1), np.bincount(other, matches)
        first_faced = np.full(len(faced), len(me))
        np.minimum.at(first_faced, other, np.arange(len(me)))
        generosity = np.zeros(len(faced))
        skill = np.bincount(me, matches * means) / played
        for _ in range(_MOST_PASSES):
            # One imagined average match keeps an opponent met once from swinging a rating.
            previous, generosity = generosity, np.bincount(other, matches * (means - skill[me])) / (faced + 1)
            generosity -= sum(generosity[np.argsort(first_faced)].tolist()) / len(faced)
            skill = np.bincount(me, matches * (means - generosity[other])) / played
            if np.all(abs(generosity - previous) < _CLOSE_ENOUGH):
                break
        return generosity


def _numbered(column: list[str]) -> tuple[list[str], NDArray[np.int64]]:
    """The distinct names in order, and each entry's place among them."""
    names = sorted(set(column))
    places = {name: place for place, name in enumerate(names)}
    return names, np.fromiter(map(places.__getitem__, column), np.int64, len(column))
