"""`bargain` for learning agents. docs/learning.md lists the features and the actions."""

from collections.abc import Sequence
from itertools import chain, repeat, zip_longest
from math import prod
from typing import Self, cast

import numpy as np
from msgspec.structs import replace

from parley_protocol import Encoding
from parley_protocol.bargain import BargainMove, BargainView, accept, propose, reject, walk_away

MOST_ACTIONS = 500_000

_REPLIES = (accept(), reject(), walk_away())
_FEATURES_OF_THE_TURN = 7
_FEATURES_OF_AN_OPTION = 5
_MOVES_READ = 40


class BargainEncoding(Encoding):
    def __init__(self, shape: Sequence[int]) -> None:
        """`shape` is the most options that each issue can have. A scenario may be smaller."""
        if prod(shape) > MOST_ACTIONS:
            raise ValueError(f"there are over {MOST_ACTIONS:,} deals, too many to number as actions")
        self._shape = shape
        self.actions = len(_REPLIES) + prod(shape)
        self.features = _FEATURES_OF_THE_TURN + _FEATURES_OF_AN_OPTION * sum(shape)

    def covering(self, other: Self) -> Self:
        return type(self)([max(sizes) for sizes in zip_longest(self._shape, other._shape, fillvalue=1)])

    def observe(self, view: BargainView) -> Sequence[float]:
        worst = view.min_worth
        span = view.max_worth - worst or 1
        features = [
            view.seat == "B",
            view.round / view.rounds,
            view.is_last_turn,
            view.discount,
            view.offer is not None,
            (view.offer_worth - worst) / span if view.offer else 0,
            (view.reserve - worst) / span,
        ]
        recent = replace(view, history=view.history[-_MOVES_READ:])
        offer, theirs, mine = view.offer or {}, recent.their_offers, recent.my_last_offer or {}
        for most, issue in zip(self._shape, chain(view.issues, repeat("")), strict=False):
            options, points = view.issues.get(issue, ()), view.points.get(issue, {})
            least = min(points.values(), default=0)
            for option in options:
                features += [
                    1,
                    (points[option] - least) / span,
                    offer.get(issue) == option,
                    sum(deal[issue] == option for deal in theirs) / max(len(theirs), 1),
                    mine.get(issue) == option,
                ]
            features += [0] * _FEATURES_OF_AN_OPTION * (most - len(options))
        return features

    def mask(self, view: BargainView) -> Sequence[bool]:
        sizes = [len(options) for options in view.issues.values()]
        sizes += [1] * (len(self._shape) - len(sizes))
        mask = np.zeros(self.actions, dtype=bool)
        mask[: len(_REPLIES)] = [reply.action in view.legal_actions for reply in _REPLIES]
        mask[len(_REPLIES) :].reshape(self._shape)[tuple(map(slice, sizes))] = True
        return cast(Sequence[bool], mask)

    def move(self, view: BargainView, action: int) -> BargainMove:
        if action < len(_REPLIES):
            return _REPLIES[action]
        digits = np.unravel_index(action - len(_REPLIES), self._shape)
        chosen = zip(view.issues.items(), digits, strict=False)
        return propose({issue: options[digit] for (issue, options), digit in chosen})
