"""A match as arrays: the splits worth weighing, and the value lists that the other seat may hold."""

from collections.abc import Mapping
from functools import cached_property
from math import prod
from random import Random

import numpy as np
from numpy.typing import NDArray

from parley_games.split.drawing import value_lists
from parley_protocol.split import Bundle, SplitView

Floats = NDArray[np.floating]
Indices = NDArray[np.integer]

_MOST_LISTED = 72
"""Enough for every pool of `haggle`."""
_SAMPLED_LISTS = 48
_MOST_SPLITS = 40
_FRONTIER_DRAWS = 160
_FEW_ITEMS = 4


class Board:
    """Lists every split and every value list where they are few, and samples them where they are many.

    A split is known by its row in `splits`, which holds what I would keep.
    """

    def __init__(self, view: SplitView, rng: Random, their_values: Floats | None = None) -> None:
        """Pass `their_values` to replace the prior that the rules give."""
        self.view = view
        self.chance = np.random.default_rng(rng.getrandbits(64))
        self.counts: Indices = np.array(list(view.pool.values()))
        self.my_values: Floats = np.array([view.values[item] for item in view.pool], dtype=float)
        self.their_values: Floats = self._value_lists(rng) if their_values is None else their_values
        """[list, item]"""
        self._rows = {split: row for row, split in enumerate(dict.fromkeys(self._splits()))}
        self.splits: Indices = np.array(list(self._rows))
        """[split, item]"""
        self.my_shares: Floats = _shares(self.my_values, self.splits, self.counts)
        """[split]"""
        self.their_shares: Floats = _shares(self.their_values, self.counts - self.splits, self.counts)
        """[list, split]"""

    @property
    def no_deal(self) -> float:
        """No deal, on the scale of `my_shares`."""
        return self.view.no_deal / self.as_score(1)

    def as_score(self, share: float) -> float:
        return share * (self.view.max_worth or 1) if self.view.rules.scoring == "points" else share

    @cached_property
    def portions(self) -> Floats:
        """[split, item]: the part of each item that I keep."""
        return (self.splits / self.counts).astype(np.float32)

    @cached_property
    def distances(self) -> Floats:
        """[split, split]: the part of the pool that changes hands between them."""
        by_item = np.ascontiguousarray(self.portions.T)
        distances: Floats = np.abs(by_item[:, None] - by_item[:, :, None]).mean(axis=0)
        return distances

    def row(self, keep: Mapping[str, int]) -> int:
        """The split in which I keep this. Every split proposed so far has a row."""
        return self._rows[self._as_tuple(keep)]

    def bundle(self, row: int) -> Bundle:
        return dict(zip(self.view.pool, self.splits[row].tolist(), strict=True))

    def _as_tuple(self, bundle: Mapping[str, int]) -> tuple[int, ...]:
        return tuple([bundle.get(item, 0) for item in self.view.pool])

    def _value_lists(self, rng: Random) -> Floats:
        if self.view.rules.fixed:
            return self._favour_their_claims(self._guess_values())
        lists = value_lists(self.view.rules, tuple(self.view.pool.values()))
        listable = lists.size <= _MOST_LISTED
        values = np.array(list(lists) if listable else [lists.sample(rng) for _ in range(_SAMPLED_LISTS)])
        if values.size:
            # The draw never gives both seats one list, nor a seat nothing to gain.
            values = values[(values != self.my_values).any(axis=1) & (values > 0).any(axis=1)]
        if not values.size:
            return self._guess_values()
        return values.astype(float) if listable else self._favour_their_claims(values.astype(float))

    def _guess_values(self) -> Floats:
        """For a host's own scenario, where the only clue is the range of my values."""
        shape = _SAMPLED_LISTS, len(self.counts)
        like_mine = self.chance.choice(self.my_values, shape)
        spread = self.chance.uniform(min(0, self.my_values.min()), np.abs(self.my_values).max() or 1, shape)
        return np.where(self.chance.random(shape) < 0.5, like_mine, spread)

    def _favour_their_claims(self, values: Floats) -> Floats:
        """Among many items a blind sample never comes close, so deal its high values to what they claim.

        Values move only between items of one count, which keeps each list one that the rules could draw.
        """
        claims = [self._as_tuple(claim) for claim in self.view.their_claims]
        if len(self.counts) <= _FEW_ITEMS or not claims:
            return values
        keenness = np.mean(claims, axis=0) / self.counts + self.chance.normal(0, 0.15, values.shape)
        for count in set(self.counts.tolist()):
            alike = self.counts == count
            ranks = keenness[:, alike].argsort().argsort()
            values[:, alike] = np.take_along_axis(np.sort(values[:, alike]), ranks, axis=1)
        return values

    def _splits(self) -> list[tuple[int, ...]]:
        view = self.view
        if prod([count + 1 for count in view.pool.values()]) <= _MOST_SPLITS:
            return list(np.ndindex(*(self.counts + 1)))
        proposed = [view.wanted, *view.my_claims, *map(view.rest, view.their_claims)]
        efficient = list(dict.fromkeys(map(tuple, self._efficient_splits().tolist())))
        return [*map(self._as_tuple, proposed), *efficient[:_MOST_SPLITS]]

    def _efficient_splits(self) -> Indices:
        """For a random value list and target each: I take what costs them least for my gain."""
        theirs = self.chance.choice(self.their_values, _FRONTIER_DRAWS)
        targets = self.view.max_worth * self.chance.random((_FRONTIER_DRAWS, 1)) ** 0.6
        wanted = self.my_values > 0
        unit_gain = np.where(wanted, self.my_values, 1)
        order = (theirs / unit_gain).argsort()
        gains = (unit_gain * self.counts * wanted)[order]
        gained_before = np.take_along_axis(gains.cumsum(axis=1) - gains, order.argsort(), axis=1)
        needed = np.ceil((targets - gained_before) / unit_gain).clip(0, self.counts)
        costs_them_nothing = (theirs <= 0) & (self.my_values >= 0)
        splits: Indices = np.where(costs_them_nothing, self.counts, needed * wanted).astype(int)
        return splits


def _shares(values: Floats, bundles: Indices, counts: Indices) -> Floats:
    """[..., bundle]: each bundle's worth, as a share of the most that each value list can get."""
    most = (np.maximum(values, 0) * counts).sum(axis=-1, keepdims=True)
    # A product of this size through `@` could start BLAS threads under the SDK's own.
    worths: Floats = np.einsum("...i,ki->...k", values, bundles)
    return worths / np.where(most > 0, most, 1)
