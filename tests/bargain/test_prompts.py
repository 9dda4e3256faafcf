"""What a model is told of `bargain`, and how runs of numbers are shown."""

import json
from random import Random

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parley_bots.prompted.dialogue import Dialogue
from parley_games.bargain import BARGAIN, GAME, PRICE
from parley_games.bargain.wording import ranges, span
from parley_protocol import IllegalMove
from parley_protocol.bargain import propose, reject
from tests.bargain.support import after, flat, scenario_of, start, view_to_move

# tests/web/test_bargain.py puts the same to the page's module.
RUNS = [
    ([str(n) for n in range(101)], ["0 to 100 in steps of 1"]),
    ([str(n) for n in range(4, -6, -1)], ["4 to -5 in steps of 1"]),
    ([f"${n:,}" for n in range(500, 9_001, 500)], ["$500 to $9,000 in steps of 500"]),
    ([f"{n / 10:g}%" for n in range(12)], ["0% to 1.1% in steps of 0.1"]),
    (
        ["None", *(f"{n} days" for n in range(2, 12)), "30 days"],
        ["None", "2 days to 11 days in steps of 1", "30 days"],
    ),
    ([str(n) for n in range(8)], [str(n) for n in range(8)]),
    ([f"1.{n}00 €" for n in range(10)], [f"1.{n}00 €" for n in range(10)]),
    ([str(2**n) for n in range(10)], [str(2**n) for n in range(10)]),
    ([f"{n} {'ab'[n % 2]}" for n in range(10)], [f"{n} {'ab'[n % 2]}" for n in range(10)]),
]


def dialogue(state):
    view = view_to_move(state)
    return Dialogue(GAME, view, view.seat, state.rules)


@pytest.mark.parametrize(("options", "shown"), RUNS)
def test_evenly_spaced_numbers_are_a_range(options, shown):
    assert [span(stretch) for stretch in ranges(options)] == shown


@given(st.lists(st.tuples(st.integers(1, 15), st.integers(-3, 3)), min_size=1, max_size=5))
def test_the_ends_of_a_range_give_the_points_of_all_its_options(slopes):
    steps = [slope / 10 for length, slope in slopes for _ in range(length)]
    points = {str(at): sum(steps[:at]) for at in range(len(steps))}
    rebuilt = {
        option: points[each[0]] + (points[each[-1]] - points[each[0]]) * at / max(len(each) - 1, 1)
        for each in ranges(list(points), points)
        for at, option in enumerate(each)
    }
    assert list(rebuilt) == list(points) and rebuilt == pytest.approx(points, abs=1e-6)


def test_a_price_is_told_as_a_range_and_asked_for_as_a_number():
    state = GAME.start(PRICE.config, GAME.deal(PRICE.config, Random(0)))
    asked, value = dialogue(state), state.scenario.points["A"]["price"]["0"]
    text = asked.system_instruction("") + asked.question() + json.dumps(asked.schema)
    assert f'"0" to "100" in steps of 1 (points go evenly from {value} to {value - 100})' in text
    assert '"57"' not in text
    jsonschema.validate({"action": "propose", "deal": {"price": 57}, "message": ""}, asked.schema)
    for price in (57, 57.0, "57"):
        assert asked.read(json.dumps({"action": "propose", "deal": {"price": price}}))[0] == propose(
            {"price": "57"}
        )
    for price in (101, 57.5):
        with pytest.raises(IllegalMove, match="'0' to '100'"):
            asked.read(json.dumps({"action": "propose", "deal": {"price": price}}))


def test_a_number_that_two_options_hold_is_not_guessed():
    asked = dialogue(start(scenario_of(term={"6 months": (1, 0), "6 years": (0, 1), "9 years": (0, 2)})))
    assert asked.read('{"action": "propose", "deal": {"term": 9}}')[0] == propose({"term": "9 years"})
    with pytest.raises(IllegalMove):
        asked.read('{"action": "propose", "deal": {"term": 6}}')


def test_a_fixed_scenario_is_told_nothing_of_how_others_are_drawn():
    assert "0.4" in dialogue(
        GAME.start(BARGAIN.config, GAME.deal(BARGAIN.config, Random(0)))
    ).system_instruction("")
    text = dialogue(start(flat(reserve=(40, 40)))).system_instruction("")
    assert "Your reserve is 40" in text and not any(word in text for word in ("0.4", "draw", "max_"))


def test_a_bot_that_does_not_know_the_settings_is_still_told_the_rules():
    assert "standing offer, which only" in Dialogue(
        GAME, view_to_move(start(flat())), "A"
    ).system_instruction("")


@pytest.mark.parametrize("open_points", [False, True])
def test_the_opponents_points_are_told_only_if_they_are_open(open_points):
    text = dialogue(start(flat(), open_points=open_points)).system_instruction("")
    assert '"yes" 16, "no" 0' in text and ('"yes" 0, "no" 4' in text) == open_points


def test_a_long_history_keeps_the_opening_the_best_offer_and_the_latest_moves():
    usual, best = (
        propose({"rent": "high", "pets": "no"}),
        propose({"rent": "low", "pets": "no"}, "Once only."),
    )
    moves = [reject("Hello."), usual, *[reject(), usual] * 9, reject(), best, *[reject(), usual] * 400]
    short, long = (
        dialogue(after(start(flat(), rounds=999), *moves[:n])).question() for n in (30, len(moves))
    )
    assert short.count("\nRound ") == 30 and "left out" not in short
    assert long.count("\nRound ") == 31 and "left out: 19." in long and "left out: 772." in long
    assert all(text in long for text in ("Hello.", "Once only.", "Round 411, your opponent"))
