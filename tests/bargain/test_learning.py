import pytest
from pettingzoo.test import api_test, seed_test

import parley_arena as arena
from parley_games.bargain import BARGAIN, GAME
from parley_protocol.bargain import propose
from parley_sdk import Refusal
from tests.bargain.support import after, every_deal, flat, start, view_to_move

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")

SMALL = {"max_issues": 4, "max_options": 4}


@pytest.mark.parametrize(
    ("game", "rules", "opponent"), [("bargain", SMALL, None), ("job-offer", {}, "micro")]
)
def test_it_passes_pettingzoos_own_tests(game, rules, opponent):
    api_test(arena.env(game, rules=rules, opponent=opponent), num_cycles=30)
    seed_test(lambda: arena.env(game, rules=rules, opponent=opponent), num_cycles=30)


def test_the_actions_that_are_not_masked_are_the_legal_moves_each_once():
    encoding, view = GAME.encoding(BARGAIN.configure(SMALL), None), view_to_move(start(flat()))
    moves = [encoding.move(view, action) for action, is_legal in enumerate(encoding.mask(view)) if is_legal]
    assert [move.action for move in moves[:2]] == ["reject", "walk_away"]
    assert moves[2:] == list(map(propose, every_deal(view.issues)))


def test_the_features_describe_the_turn_and_then_each_option():
    scenario = flat(reserve=(23, 0), discount=(0.5, 1.0))
    moves = propose({"rent": "low", "pets": "yes"}), propose({"rent": "high", "pets": "yes"})
    view = view_to_move(after(start(scenario, rounds=4), *moves))
    assert GAME.encoding(BARGAIN.config, scenario).observe(view) == [
        *(0, 0.5, 0, 0.5, 1, 16 / 46, 0.5),
        *(1, 30 / 46, 0, 0, 1),
        *(1, 15 / 46, 0, 0, 0),
        *(1, 0, 1, 1, 0),
        *(1, 16 / 46, 1, 1, 1),
        *(1, 0, 0, 0, 0),
    ]


def test_too_many_deals_to_number_are_refused():
    with pytest.raises(Refusal, match="over 500,000 deals"):
        arena.env("bargain", rules={"max_issues": 20})
