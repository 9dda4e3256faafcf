"""`split` for learning agents. docs/learning.md lists the features and the actions."""

from collections.abc import Sequence
from math import prod
from typing import Self

import numpy as np

from parley_protocol import Encoding
from parley_protocol.split import Bundle, SplitMove, SplitView, accept, propose, reject

MOST_ACTIONS = 100_000

_REPLIES = (accept(), reject())
_FEATURES_OF_THE_TURN = 7
_FEATURES_OF_AN_ITEM = 6


class SplitEncoding(Encoding):
    def __init__(self, most: Bundle) -> None:
        """`most` is the largest count that each item can have."""
        shape = [count + 1 for count in most.values()]
        if prod(shape) > MOST_ACTIONS:
            raise ValueError(f"this pool has over {MOST_ACTIONS:,} divisions, too many to number as actions")
        self._most = most
        self._claims = np.indices(shape).reshape(len(shape), -1).T
        self.actions = len(_REPLIES) + len(self._claims)
        self.features = _FEATURES_OF_THE_TURN + _FEATURES_OF_AN_ITEM * len(most)

    def covering(self, other: Self) -> Self:
        return type(self)({item: max(most, other._most[item]) for item, most in self._most.items()})

    def observe(self, view: SplitView) -> Sequence[float]:
        best, theirs, mine = view.max_worth or 1, view.their_claims, view.my_claims
        features = [
            view.seat == "B",
            view.round / view.rounds,
            view.is_last_turn,
            view.end_chance,
            view.offer is not None,
            view.offer_worth / best,
            view.no_deal if view.rules.scoring == "share" else view.no_deal / best,
        ]
        for item, most in self._most.items():
            count = view.pool[item]
            features += [
                count / most,
                count * view.values[item] / best,
                view.offer[item] / count if view.offer else 0,
                theirs[0][item] / count if theirs else 0,
                sum(claim[item] for claim in theirs) / count / len(theirs) if theirs else 0,
                mine[-1][item] / count if mine else 0,
            ]
        return features

    def mask(self, view: SplitView) -> Sequence[bool]:
        legal = view.legal_actions
        fits = (self._claims <= [view.pool[item] for item in self._most]).all(axis=1) & ("propose" in legal)
        return [*(reply.action in legal for reply in _REPLIES), *np.ravel(fits).tolist()]

    def move(self, view: SplitView, action: int) -> SplitMove:
        if action < len(_REPLIES):
            return _REPLIES[action]
        return propose(dict(zip(self._most, self._claims[action - len(_REPLIES)].tolist(), strict=True)))
