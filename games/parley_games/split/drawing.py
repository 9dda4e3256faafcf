"""Drawing scenarios. The rule is public, so bots may use `ValueLists` as their prior."""

from collections.abc import Iterator
from functools import lru_cache
from random import Random

from msgspec import Struct

from parley_protocol.split import Count, ItemName, Round, SplitRules

_ATTEMPTS = 5_000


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
        self._spare = None if total is None else total - lowest * sum(counts)
        if self._spare is None:
            self.size: int = (self._span + 1) ** len(counts)
        elif self._spare < 0:
            self.size = 0
        else:
            self._ways = self._count_ways(self._spare)
            self.size = self._ways[0][self._spare]

    def _count_ways(self, spare: int) -> list[list[int]]:
        """Row i, column p: the ways to spend exactly p points above the minimum on items i onwards."""
        rows = [[1] + [0] * spare]
        for count in reversed(self._counts):
            later, row, too_much = rows[0], [0] * (spare + 1), (self._span + 1) * count
            for points in range(spare + 1):
                row[points] = later[points]
                if points >= count:
                    row[points] += row[points - count]
                if points >= too_much:
                    row[points] -= later[points - too_much]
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
    for _ in range(_ATTEMPTS):
        counts = tuple([rng.randint(rules.min_count, rules.max_count) for _ in rules.items])
        if rules.max_objects is not None and sum(counts) > rules.max_objects:
            continue
        lists = value_lists(rules, counts)
        if lists.size < 2:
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


def _check_ranges(rules: SplitRules) -> None:
    if rules.min_count > rules.max_count:
        raise ValueError(f"min_count is {rules.min_count}, above max_count ({rules.max_count})")
    if rules.min_value > rules.max_value:
        raise ValueError(f"min_value is {rules.min_value}, above max_value ({rules.max_value})")
    if rules.total_value is not None and rules.min_value < 0:
        raise ValueError('negative values need total_value = "none"')
    if len(set(rules.items)) < len(rules.items):
        raise ValueError("items names the same item twice")
