"""A ladder's corrections: fit score = skill(me) + generosity(opponent), and take the generosity out."""

from collections.abc import Iterable
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from parley_protocol import Meeting

_MOST_PASSES = 50
_CLOSE_ENOUGH = 1e-5


def corrections(given: Iterable[Meeting]) -> dict[str, float]:
    meetings = list(given)
    if not meetings:
        return {}
    names, me = _numbered(list(map(attrgetter("name"), meetings)))
    _, other = _numbered(list(map(attrgetter("opponent"), meetings)))
    # Sums are taken in one order, so that the order in which matches ended can't change a digit.
    order = np.argsort(me * len(meetings) + other)
    me, other = me[order], other[order]
    matches, means = (
        np.fromiter(map(attrgetter(field), meetings), float, len(meetings))[order]
        for field in ("matches", "mean")
    )
    played, faced = np.bincount(me, matches), np.bincount(other, matches)
    first_faced = np.full(len(faced), len(meetings))
    np.minimum.at(first_faced, other, np.arange(len(meetings)))
    generosity = np.zeros(len(faced))
    raw = skill = np.bincount(me, matches * means) / played
    for _ in range(_MOST_PASSES):
        # One imagined average match keeps an opponent met once from swinging a rating.
        previous, generosity = generosity, np.bincount(other, matches * (means - skill[me])) / (faced + 1)
        generosity -= sum(generosity[np.argsort(first_faced)].tolist()) / len(faced)
        skill = np.bincount(me, matches * (means - generosity[other])) / played
        if np.all(abs(generosity - previous) < _CLOSE_ENOUGH):
            break
    return dict(zip(names, (skill - raw).tolist(), strict=True))


def _numbered(column: list[str]) -> tuple[list[str], NDArray[np.int64]]:
    """The distinct names in order, and each entry's place among them."""
    names = sorted(set(column))
    places = {name: place for place, name in enumerate(names)}
    return names, np.fromiter(map(places.__getitem__, column), np.int64, len(column))
