from itertools import product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parley_bots.classic import linear, thirds
from parley_games.split import CHALLENGE, SPLIT
from parley_games.split.analysis import MOST_POINTS
from parley_protocol.split import accept, propose, reject, rest, worth
from tests.support.split import after, play_out, scenario_of, start

PICNIC = scenario_of(figs=(6, 2), cheese=(3, 3), bread=(1, 5))


def test_a_worked_example():
    state = after(start(PICNIC), propose({"figs": 1, "cheese": 1}), reject(), propose({"bread": 1}), accept())
    analysis = SPLIT.analyse(state)
    assert [(point["A"], point["B"]) for point in analysis.frontier] == [(0, 10), (6, 8), (9, 5), (10, 0)]
    assert analysis.nash.bundles == {
        "A": {"figs": 1, "cheese": 0, "bread": 0},
        "B": {"figs": 0, "cheese": 1, "bread": 1},
    }
    assert (analysis.deal.points, analysis.pareto_optimal) == ({"A": 1, "B": 5}, False)
    assert (analysis.welfare, analysis.max_welfare) == (6, 14)
    assert [(offer.turn, offer.round, offer.seat, offer.points) for offer in analysis.offers] == [
        (0, 1, "A", {"A": 9, "B": 5}),
        (2, 2, "A", {"A": 1, "B": 5}),
    ]


def test_shares_are_on_the_scale_of_the_scores():
    state = after(start(PICNIC, CHALLENGE), propose({"figs": 1}), accept())
    analysis = SPLIT.analyse(state)
    assert analysis.deal.scores == SPLIT.outcome(state).scores == analysis.frontier[1] == {"A": 0.6, "B": 0.8}
    assert analysis.pareto_optimal is True


def test_without_a_deal_welfare_is_the_penalties_unless_the_match_was_cut_short():
    cut_short = after(start(PICNIC, rounds=1), reject())
    no_deal = SPLIT.analyse(after(cut_short, reject()))
    assert (no_deal.deal, no_deal.pareto_optimal, no_deal.welfare) == (None, None, -6)
    assert SPLIT.analyse(cut_short).welfare is None


def test_there_is_no_nash_point_when_every_deal_is_worse_for_someone_than_none():
    assert SPLIT.analyse(start(scenario_of(wasps=(-9, -9)))).nash is None


def test_decimal_values_that_tie_do_not_dominate_each_other():
    scenario = scenario_of(pin=(0.1, 0.1), peg=(0.2, 0.2), nail=(0.3, 0.3))
    analysis = SPLIT.analyse(after(start(scenario), propose({"nail": 1}), accept()))
    assert (analysis.pareto_optimal, len(analysis.frontier)) == (True, 7)


@given(
    st.lists(st.tuples(st.integers(-4, 9), st.integers(-4, 9), st.integers(1, 5)), min_size=1, max_size=3),
    st.data(),
)
def test_it_agrees_with_listing_every_division(items, data):
    scenario = scenario_of(**{f"item{index}": row for index, row in enumerate(items)})
    pool, values = scenario.pool, scenario.values

    def points(keep):
        return worth(values["A"], keep), worth(values["B"], rest(pool, keep))

    keeps = [
        dict(zip(pool, counts, strict=True)) for counts in product(*(range(n + 1) for n in pool.values()))
    ]
    pairs = set(map(points, keeps))
    best = {(a, b) for a, b in pairs if not any(x >= a and y >= b for x, y in pairs - {(a, b)})}
    keep = data.draw(st.sampled_from(keeps))
    analysis = SPLIT.analyse(after(start(scenario), propose(keep), accept()))

    assert [(point["A"], point["B"]) for point in analysis.frontier] == sorted(best)
    assert analysis.pareto_optimal == (points(keep) in best)
    assert analysis.max_welfare == max(map(sum, pairs))
    gains = [(a + len(pool)) * (b + len(pool)) for a, b in pairs if min(a, b) >= -len(pool)]
    if gains:
        a, b = points(analysis.nash.bundles["A"])
        assert (a + len(pool)) * (b + len(pool)) == max(gains)
    else:
        assert analysis.nash is None


def test_forty_items_are_analysed_exactly():
    rng = Random(0)
    scenario = scenario_of(**{f"item{n}": (rng.randint(-20, 100), rng.randint(-20, 100)) for n in range(40)})
    analysis = SPLIT.analyse(play_out(start(scenario), linear, thirds))
    assert analysis.exact
    assert max(point["A"] + point["B"] for point in analysis.frontier) == analysis.max_welfare


def test_when_all_of_two_to_the_forty_divisions_are_optimal_the_frontier_is_a_sample():
    values = [2**power / 1_000 for power in range(40)]
    scenario = scenario_of(**{f"item{n}": (value, value) for n, value in enumerate(values)})
    analysis = SPLIT.analyse(after(start(scenario), propose({"item3": 1}), accept()))
    assert (analysis.exact, analysis.pareto_optimal) == (False, None)
    assert 100 < len(analysis.frontier) <= MOST_POINTS
    assert (analysis.frontier[0]["A"], analysis.frontier[-1]["B"]) == (0, 0)
    assert analysis.nash.points["A"] == pytest.approx(sum(values) / 2, rel=0.01)
