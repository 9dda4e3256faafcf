import runpy
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import parley_arena as arena
from parley_protocol import IllegalMove
from parley_sdk import Refusal

EXAMPLES = Path(__file__).parents[2] / "examples"

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


@pytest.mark.parametrize("opponent", [None, "random"])
@pytest.mark.parametrize("game", ["challenge", "overtime", "haggle", "items"])
def test_it_passes_pettingzoos_own_tests(game, opponent):
    api_test(arena.env(game, opponent=opponent), num_cycles=30)
    seed_test(lambda: arena.env(game, opponent=opponent), num_cycles=30)


def test_the_rewards_are_the_scores_of_the_deal():
    env = arena.env("challenge")
    env.reset(seed=1)
    keep_nothing, accept = 2, 0
    assert not env.observe("A")["action_mask"][accept]
    assert not env.observe("B")["action_mask"].any()
    with pytest.raises(IllegalMove, match="no offer"):
        env.step(accept)
    env.step(keep_nothing)
    env.step(accept)
    assert (env.rewards, env.terminations) == ({"A": 0, "B": 1}, {"A": True, "B": True})


def test_the_opponent_opens_when_the_learner_sits_second():
    env = arena.env("challenge", opponent="hardliner", seat="B")
    env.reset()
    assert (env.agents, env.view("learner").offer_worth) == (["learner"], 0)


def test_what_cannot_be_an_environment_is_refused():
    with pytest.raises(Refusal, match="two seats"):
        arena.env("council")
    with pytest.raises(Refusal, match="too many"):
        arena.env("items", rules={"items": list("abcdefghijklmnopqrst")})


@pytest.mark.slow
def test_the_example_trains_a_policy_that_beats_random():
    trained = runpy.run_path(EXAMPLES / "train_policy.py")["trained"]
    first, second = arena.tournament(
        [trained, "random"], game="haggle", matches_per_pair=400, seed=2
    ).standings
    assert (first.name, first.faults) == ("trained", 0)
    assert first.low > second.high


def test_a_numpy_number_is_the_same_seed_as_a_plain_one():
    def first_view(seed):
        env = arena.env("haggle", seed=seed)
        env.reset(seed=seed)
        return env.view("A")

    assert first_view(np.int64(3)) == first_view(3)


def test_a_step_before_the_first_reset_says_so():
    with pytest.raises(RuntimeError, match="call reset"):
        arena.env("challenge").step(0)
