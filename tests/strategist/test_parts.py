from random import Random

import msgspec
import numpy as np
import pytest

from parley_bots import classic
from parley_bots.strategist import Belief, Board, Planner
from parley_bots.strategist.belief import Styles, fitted_styles
from parley_bots.strategist.position import replay
from parley_games.split import CHALLENGE, HAGGLE, ITEMS, SPLIT
from parley_games.split.drawing import SplitScenario, value_lists
from parley_sdk import propose, reject
from tests.support.split import after, view_to_move

POOL = {"books": 1, "hats": 2, "balls": 2}
A_VALUES = {"books": 4, "hats": 2, "balls": 1}
B_VALUES = {"books": 0, "hats": 1, "balls": 4}
FORTY_ITEMS = ITEMS.configure({"items": [f"item {number}" for number in range(40)]})


def haggle(*moves, a=A_VALUES, b=B_VALUES, **rules):
    state = SPLIT.start(HAGGLE.configure(rules), SplitScenario(POOL, {"A": a, "B": b}))
    return Board(view_to_move(after(state, *moves)), Random(0))


def test_a_small_board_lists_every_split_and_every_value_list_but_mine():
    board = haggle()
    assert len(board.splits) == 2 * 3 * 3
    possible = set(value_lists(HAGGLE.config, (1, 2, 2)))
    assert set(map(tuple, board.their_values.tolist())) == possible - {(4, 2, 1)}
    assert board.my_shares[board.row({"books": 1, "balls": 1})] == 0.5


def test_every_value_list_of_haggle_is_listed_even_for_three_single_objects():
    pool, values = dict.fromkeys(POOL, 1), {"books": 0, "hats": 4, "balls": 6}
    state = SPLIT.start(HAGGLE.config, SplitScenario(pool, {"A": values, "B": values}))
    assert len(set(map(tuple, Board(view_to_move(state), Random(0)).their_values.tolist()))) == 66 - 1


def test_a_large_board_samples_only_value_lists_that_the_rules_could_draw():
    rules = CHALLENGE.configure({"items": list("abcdefgh"), "max_count": 3})
    state = after(SPLIT.start(rules, SPLIT.deal(rules, Random(0))), propose({"a": 1, "c": 1}))
    board = Board(view_to_move(state), Random(0))
    assert set((board.their_values * board.counts).sum(axis=1)) == {100}
    assert board.their_values.min() >= 1
    assert board.bundle(board.row(board.view.offer)) == board.view.offer


def test_what_they_give_away_is_believed_cheap():
    board = haggle(propose(POOL), propose({"hats": 2, "balls": 2}), propose(POOL), propose({"balls": 2}))
    values = Belief(board).expected_values
    assert values["books"] < 1 and values["hats"] < 2 and values["balls"] > 3


def test_a_refusal_is_evidence_too():
    def worth_of_balls(keep):
        return Belief(haggle(*[propose(keep), reject()] * 3)).expected_values["balls"]

    assert worth_of_balls({"books": 1, "hats": 2}) < worth_of_balls({"books": 1, "balls": 2}) - 0.5


def test_a_proposal_that_still_stands_is_refused_again():
    choices, _ = replay(haggle(propose(POOL), reject(), reject(), propose(POOL), reject(), reject()))
    assert [(choice.kind, choice.turn) for choice in choices] == [
        ("refusal", 1),
        ("refusal", 3),
        ("claim", 3),
    ]


def test_it_reads_forty_values_from_claims():
    state = SPLIT.start(FORTY_ITEMS, SPLIT.deal(FORTY_ITEMS, Random(0)))
    for _ in range(4):
        state = after(state, propose(view_to_move(state).wanted))
        state = after(state, classic.linear(view_to_move(state)))
    guess = Belief(Board(view_to_move(state), Random(0))).expected_values
    assert np.corrcoef(list(guess.values()), list(state.scenario.values["B"].values()))[0, 1] > 0.6


def test_imagined_opponents_follow_the_belief():
    belief = Belief(haggle(propose(POOL), propose({"balls": 2})))
    counts = np.zeros_like(belief.weights)
    np.add.at(counts, belief.imagine(500), 1)
    assert np.abs(counts - 500 * belief.weights).max() < 1


def test_the_planner_values_the_last_word():
    as_b = haggle(reject(), a=B_VALUES, b=A_VALUES)
    assert Planner(Belief(haggle())).best().worth > Planner(Belief(as_b)).best().worth + 0.02


def test_a_last_proposal_is_worth_its_chance_of_a_deal():
    board = haggle(rounds=1, no_deal=-1)
    row, chance, worth = Planner(Belief(board)).best()
    assert worth == pytest.approx(chance * board.my_shares[row] - (1 - chance), abs=1e-5)


def test_styles_survive_storage_and_refuse_another_version():
    stored = fitted_styles(HAGGLE.config).encode()
    assert np.array_equal(Styles.decode(stored).accepting, fitted_styles(HAGGLE.config).accepting)
    with pytest.raises(msgspec.ValidationError, match="version"):
        Styles.decode(stored.replace(b'"version":1', b'"version":2'))
