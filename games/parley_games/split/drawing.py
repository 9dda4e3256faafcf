"""Drawing scenarios. The rule is public, so bots may use `ValueLists` as their prior."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from math import gcd
from operator import sub
from random import Random

from msgspec import Struct

from parley_protocol import limits
from parley_protocol.split import Count, ItemName, Round, SplitRules

_ATTEMPTS = 5_000
# Of the tables made for pools that turn out not to fit.
_WASTED_CELLS = 10_000_000


class SplitScenario(Struct, frozen=True, omit_defaults=True):
    pool: dict[ItemName, Count]
    values: dict[str, dict[str, int | float]]
    rounds: Round | None = None
    """A scenario file's own round limit."""
    last_round: Round | None = None
    """The secret deadline, where the rules draw one."""


class ValueLists:
    """Every value list that fits a pool, numbered from 0 so that none need be listed to draw one."""

    def __init__(self, counts: tuple[int, ...], lowest: int, highest: int, total: int | None) -> None:
        self._counts = counts
        self._lowest = lowest
        self._span = highest - lowest
        self._ways: list[list[int]] = []
        self._spare = None if total is None else total - lowest * sum(counts)
        if self._spare is None:
            self.size: int = (self._span + 1) ** len(counts)
        elif not 0 <= self._spare <= self._span * sum(counts) or self._spare % gcd(*counts):
            self.size = 0
        else:
            self._ways = self._count_ways(self._spare)
            self.size = self._ways[0][self._spare]

    @property
    def cells(self) -> int:
        """The size of the table, which is what it cost to make."""
        return sum(map(len, self._ways))

    def _count_ways(self, spare: int) -> list[list[int]]:
        """Row i, column p: the ways to spend exactly p points above the minimum on items i onwards."""
        rows = [[1] + [0] * spare]
        for count in reversed(self._counts):
            # Running sums in steps of `count`, less the ways that give this item more than the maximum.
            row, too_much = rows[0].copy(), (self._span + 1) * count
            row[too_much:] = map(sub, row[too_much:], rows[0])
            for start in range(min(count, spare + 1)):
                row[start::count] = accumulate(row[start::count])
            rows.insert(0, row)
        return rows

    def nth(self, index: int) -> tuple[int, ...]:
        values = []
        if self._spare is None:
            for _ in self._counts:
                index, extra = divmod(index, self._span + 1)
                values.append(self._lowest + extra)
            return tuple(values)
        points = self._spare
        for count, later in zip(self._counts[:-1], self._ways[1:], strict=False):
            value = self._lowest
            while index >= later[points]:
                index -= later[points]
                points -= count
                value += 1
            values.append(value)
        return (*values, self._lowest + points // self._counts[-1])

    def sample(self, rng: Random) -> tuple[int, ...]:
        return self.nth(rng.randrange(self.size))

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return map(self.nth, range(self.size))


_cached_value_lists = lru_cache(maxsize=4_096)(ValueLists)


def value_lists(rules: SplitRules, counts: tuple[int, ...]) -> ValueLists:
    # Tables for many items are large, and their pools hardly ever recur.
    build = _cached_value_lists if len(counts) <= 4 and (rules.total_value or 0) <= 200 else ValueLists
    return build(counts, rules.min_value, rules.max_value, rules.total_value)


def draw_scenario(rules: SplitRules, rng: Random) -> SplitScenario:
    _check_ranges(rules)
    unfit: set[tuple[int, ...]] = set()
    wasted = 0
    for _ in range(_ATTEMPTS):
        counts = tuple([rng.randint(rules.min_count, rules.max_count) for _ in rules.items])
        if counts in unfit or (rules.max_objects is not None and sum(counts) > rules.max_objects):
            continue
        lists = value_lists(rules, counts)
        if lists.size < 2:
            unfit.add(counts)
            if (wasted := wasted + lists.cells) > _WASTED_CELLS:
                break
            continue
        first, second = rng.randrange(lists.size), rng.randrange(lists.size - 1)
        for_a, for_b = lists.nth(first), lists.nth(second + (second >= first))
        if max(for_a) > 0 and max(for_b) > 0:
            return SplitScenario(
                pool=dict(zip(rules.items, counts, strict=True)),
                values={
                    "A": dict(zip(rules.items, for_a, strict=True)),
                    "B": dict(zip(rules.items, for_b, strict=True)),
                },
                last_round=draw_last_round(rules, rng),
            )
    raise ValueError("no pool fits these counts, max_objects, values and total_value; widen one of them")


def draw_last_round(rules: SplitRules, rng: Random) -> int | None:
    if not rules.end_chance:
        return None
    last = min(rules.end_from_round, rules.rounds)
    while last < rules.rounds and rng.random() >= rules.end_chance:
        last += 1
    return last


def check_size(rules: SplitRules) -> None:
    """Every view holds every earlier offer, so a match's cost grows with items times rounds."""
    if len(rules.items) * rules.rounds > limits.ITEMS_TIMES_ROUNDS:
        most = limits.ITEMS_TIMES_ROUNDS // len(rules.items)
        raise ValueError(f"{len(rules.items):,} items allow {most} rounds at most, not {rules.rounds}")


def _check_ranges(rules: SplitRules) -> None:
    check_size(rules)
    if rules.total_value is not None and len(rules.items) > limits.ITEMS_WITH_A_TOTAL:
        raise ValueError(f'more than {limits.ITEMS_WITH_A_TOTAL} items need total_value = "none"')
    if rules.min_count > rules.max_count:
        raise ValueError(f"min_count is {rules.min_count}, above max_count ({rules.max_count})")
    if rules.min_value > rules.max_value:
        raise ValueError(f"min_value is {rules.min_value}, above max_value ({rules.max_value})")
    if rules.total_value is not None and rules.min_value < 0:
        raise ValueError('negative values need total_value = "none"')
    if len(set(rules.items)) < len(rules.items):
        raise ValueError("items names the same item twice")
