from collections import Counter
from functools import cache
from itertools import permutations, product
from math import sqrt
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parley_games.split import CHALLENGE, HAGGLE, OVERTIME, SPLIT
from parley_games.split.drawing import ValueLists, draw_last_round, draw_scenario
from parley_protocol.split import SplitRules, worth
from tests.support.split import RULE_SETS


@cache
def draws(name, count=1_000):
    rng = Random(name)
    return [SPLIT.deal(RULE_SETS[name].config, rng) for _ in range(count)]


def fitting(counts, lowest, highest, total):
    lists = product(range(lowest, highest + 1), repeat=len(counts))
    return [
        values
        for values in lists
        if total is None or sum(value * count for value, count in zip(values, counts, strict=True)) == total
    ]


def assert_distributed(samples, chances):
    """Pearson's test, allowing four standard deviations."""
    seen = Counter(samples)
    assert seen.keys() == chances.keys()
    expected = {outcome: chance * seen.total() for outcome, chance in chances.items()}
    statistic = sum((seen[outcome] - mean) ** 2 / mean for outcome, mean in expected.items())
    freedom = len(chances) - 1
    assert statistic < freedom + 4 * sqrt(2 * freedom)


def uniform(outcomes):
    return dict.fromkeys(outcomes, 1 / len(outcomes))


@pytest.mark.parametrize(
    ("name", "counts", "values", "total"),
    [
        ("challenge", range(1, 11), range(1, 99), 100),
        ("overtime", range(3, 16), range(1, 13), 100),
        ("haggle", range(1, 5), range(11), 10),
        ("items", [1], range(-3, 11), None),
    ],
)
def test_every_draw_fits_its_rule_set(name, counts, values, total):
    assert {count for scenario in draws(name) for count in scenario.pool.values()} == set(counts)
    drawn = {value for scenario in draws(name) for own in scenario.values.values() for value in own.values()}
    assert drawn <= set(values) and min(drawn) == values[0]
    for scenario in draws(name):
        assert scenario.values["A"] != scenario.values["B"]
        assert total is None or {worth(own, scenario.pool) for own in scenario.values.values()} == {total}
        assert (scenario.last_round is not None) == (name == "overtime")


def test_haggle_draws_its_twenty_pools_uniformly():
    pools = [pool for pool in product(range(1, 7), repeat=3) if sum(pool) <= 6]
    assert len(pools) == 20
    assert_distributed([tuple(scenario.pool.values()) for scenario in draws("haggle", 4_000)], uniform(pools))


def test_the_two_value_lists_are_a_uniform_pair_of_different_ones():
    rules, rng = HAGGLE.configure({"min_count": 2, "max_count": 2, "total_value": 6}), Random(0)
    dealt = [SPLIT.deal(rules, rng).values for _ in range(4_000)]
    pairs = list(permutations(fitting((2, 2, 2), 0, 10, 6), 2))
    assert_distributed(
        [tuple(tuple(own.values()) for own in values.values()) for values in dealt], uniform(pairs)
    )


def test_overtime_ends_with_chance_three_in_ten_from_round_five_to_fifteen():
    rng = Random(0)
    chances = {last: 0.7 ** (last - 5) * (0.3 if last < 15 else 1) for last in range(5, 16)}
    assert_distributed([draw_last_round(OVERTIME.config, rng) for _ in range(20_000)], chances)


@given(
    st.lists(st.integers(1, 4), min_size=1, max_size=3).map(tuple),
    st.integers(0, 2),
    st.integers(2, 6),
    st.none() | st.integers(1, 25),
)
def test_value_lists_are_exactly_those_that_fit(counts, lowest, highest, total):
    assert sorted(ValueLists(counts, lowest, highest, total)) == fitting(counts, lowest, highest, total)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"min_count": 11}, "min_count is 11, above max_count"),
        ({"min_value": 200}, "min_value is 200, above max_value"),
        ({"min_value": -1}, "negative values need"),
        ({"items": ["hats", "hats"]}, "same item twice"),
        ({"total_value": 2}, "no pool fits"),
    ],
)
def test_settings_that_no_scenario_fits_are_refused(rules, cause):
    with pytest.raises(ValueError, match=cause):
        SPLIT.deal(CHALLENGE.configure(rules), Random(0))


def many(items):
    return tuple(f"item{number}" for number in range(items))


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (SplitRules(total_value=10_000), "no pool fits"),
        (SplitRules(items=many(101)), 'need total_value = "none"'),
        (SplitRules(items=many(1_000), total_value=None, rounds=21), "1,000 items allow 20 rounds"),
    ],
)
def test_rules_that_cant_be_drawn_are_refused_without_making_a_table(rules, cause, monkeypatch):
    monkeypatch.delattr(ValueLists, "_count_ways")
    with pytest.raises(ValueError, match=cause):
        draw_scenario(rules, Random(1))


def test_a_thousand_items_can_be_drawn():
    assert len(draw_scenario(SplitRules(items=many(1_000), total_value=None), Random(1)).pool) == 1_000
