from fractions import Fraction
from math import dist
from random import Random

import pytest

from parley_games.bargain import GAME
from parley_protocol.bargain import accept, propose, reject, walk_away
from tests.bargain.support import after, every_deal, flat, scenario_of, start


@pytest.mark.parametrize("seed", range(30))
def test_the_frontier_is_that_of_exact_arithmetic_over_every_deal(seed):
    rng = Random(seed)
    exact = {
        issue: {
            option: (Fraction(rng.randint(-3, 9), 30), Fraction(rng.randint(-3, 9), 10)) for option in "wxyz"
        }
        for issue in "pqrs"
    }
    scenario = scenario_of(
        **{i: {o: tuple(map(float, pair)) for o, pair in row.items()} for i, row in exact.items()}
    )
    pairs = {
        tuple(sum(exact[i][o][side] for i, o in deal.items()) for side in (0, 1))
        for deal in every_deal(exact)
    }
    best = sorted(p for p in pairs if not any(q != p and q[0] >= p[0] and q[1] >= p[1] for q in pairs))
    found = GAME.analyse(start(scenario)).frontier
    assert [value for point in found for value in point.values()] == pytest.approx(
        [float(v) for p in best for v in p]
    )


def test_nash_and_kalai_count_gains_from_the_reserves():
    curve = {"a": (0, 100), "b": (40, 90), "c": (60, 70), "d": (80, 60), "e": (90, 30), "f": (100, 0)}
    plain = GAME.analyse(start(scenario_of(x=curve)))
    assert (plain.nash.deal, plain.kalai.deal) == ({"x": "d"}, {"x": "c"})
    backed = GAME.analyse(start(scenario_of(reserve=(0, 65), x=curve)))
    assert (backed.nash.deal, backed.kalai.deal) == ({"x": "b"}, {"x": "b"})
    hopeless = GAME.analyse(start(scenario_of(reserve=(85, 65), x=curve)))
    assert (hopeless.nash, hopeless.kalai, hopeless.max_welfare) == (None, None, 150)


def test_a_deal_is_placed_by_its_points_and_scored_with_the_discount():
    opening = start(flat(discount=(0.25, 1.0)), rounds=2)
    analysis = GAME.analyse(after(opening, reject(), propose({"rent": "mid", "pets": "no"}), accept()))
    assert (analysis.deal.points, analysis.deal.scores) == ({"A": 15, "B": 19}, {"A": 7.5, "B": 19})
    assert (analysis.pareto_optimal, analysis.welfare, analysis.max_welfare) == (False, 26.5, 46)
    assert analysis.distances.frontier == dist((15, 19), (16, 30))
    assert analysis.distances.nash == dist((15, 19), (16, 30))
    assert [(offer.turn, offer.seat, offer.scores) for offer in analysis.offers] == [
        (1, "B", analysis.deal.scores)
    ]


def test_without_a_deal_welfare_is_that_of_the_reserves_unless_the_match_was_cut_short():
    opening = start(flat(reserve=(3, 4)))
    assert [GAME.analyse(after(opening, move)).welfare for move in (walk_away(), reject())] == [7, None]


def test_a_frontier_too_large_to_list_says_that_it_is_a_sample(monkeypatch):
    monkeypatch.setattr("parley_games.bargain.analysis.MOST_POINTS", 50)
    scenario = scenario_of(**{f"i{n}": {"mine": (2**n, 0), "yours": (0, 2**n)} for n in range(8)})
    analysis = GAME.analyse(after(start(scenario), propose(dict.fromkeys(scenario.issues, "mine")), accept()))
    assert (analysis.exact, analysis.pareto_optimal) == (False, None)
    assert 25 <= len(analysis.frontier) <= 50
    assert (analysis.frontier[0], analysis.frontier[-1]) == ({"A": 0, "B": 255}, {"A": 255, "B": 0})
