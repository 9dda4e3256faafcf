import copy
import json
import pickle
import runpy
import sys
from importlib.metadata import EntryPoint
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import parley_arena as arena
from parley_protocol import IllegalMove
from parley_protocol.plugins import Plugins
from parley_sdk import Refusal
from tests.entries.support import AGREEABLE_JS, needs_node
from tests.support.gemini import gemini  # noqa: F401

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


@pytest.mark.parametrize("action", [2.7, -1, None, 10**6])
def test_an_action_is_never_rounded_or_wrapped(action):
    env = arena.gym_env("haggle", opponent="thirds")
    env.reset(seed=1)
    with pytest.raises(IllegalMove):
        env.step(action)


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


@pytest.mark.filterwarnings("ignore:.*not having a spec")
@pytest.mark.parametrize("game", ["haggle", "price"])
def test_it_passes_gymnasiums_own_check(game):
    check_env(arena.gym_env(game, opponent="random"))


def test_a_masked_action_plays_the_default_move():
    env, accept = arena.gym_env("challenge", opponent="hardliner", seat="A"), 0
    env.reset(seed=1)
    assert not env.action_masks()[accept]
    *_, info = env.step(accept)
    assert info["was_masked"] and env.view().history[0].action == "reject"


def deal_of(sizes):
    issues = {f"issue {size}": [str(option) for option in range(size)] for size in sizes}
    points = {issue: {option: int(option) for option in options} for issue, options in issues.items()}
    return {"issues": issues, "points": dict.fromkeys("AB", points), "reserve": dict.fromkeys("AB", 0)}


def pool_of(sizes):
    pool = {item: size - 1 for item, size in zip("abc", sizes, strict=True)}
    return {"pool": pool, "values": dict.fromkeys("AB", dict.fromkeys(pool, 1))}


@pytest.mark.parametrize(
    ("game", "scenarios"),
    [("bargain", map(deal_of, [(2, 3, 4), (5, 4)])), ("challenge", map(pool_of, [(2, 3, 4), (5, 2, 2)]))],
)
def test_in_a_set_of_scenarios_the_actions_are_each_ones_offers(tmp_path, game, scenarios):
    for number, scenario in enumerate(scenarios):
        (tmp_path / f"{number}.json").write_text(json.dumps(scenario))
    env, counts = arena.gym_env(game, opponent="hardliner", scenario=tmp_path, seat="A", seed=1), set()
    for _ in range(12):
        assert env.reset()[0] in env.observation_space
        moves = [env.encoding.move(env.view(), action) for action in np.flatnonzero(env.action_masks())]
        offers = [str(move) for move in moves if move.action == "propose"]
        assert len(set(offers)) == len(offers)
        counts.add(len(offers))
        env.step(np.flatnonzero(env.action_masks())[-1])
    assert counts == {24, 20}


class Counter:
    """An opponent whose moves depend on its memory and on its luck."""

    turns = 0

    def move(self, view, turn):
        self.turns += 1
        return {"action": "propose", "deal": {"price": str(10 * self.turns + turn.rng.randrange(10))}}


def rejecting(env):
    if hasattr(env, "last"):
        env.step(None if env.last()[2] else 1)
    else:
        env.step(1 if hasattr(env, "action_masks") else '{"action": "reject"}')
    return env.render()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("make", ["env", "gym_env", "text_env"])
def test_a_copy_goes_on_as_the_original_does(make, duplicate):
    def go_on(env):
        rest = [rejecting(env), rejecting(env)]
        env.reset()
        return [*rest, rejecting(env)]

    env = duplicate(getattr(arena, make)("price", opponent=Counter, seed=1))
    env.reset()
    rejecting(env)
    assert go_on(duplicate(env)) == go_on(env)


def test_a_text_env_asks_and_scores_as_a_match_of_a_prompt_does(gemini, tmp_path):  # noqa: F811
    answers = ["no move", '{"action": "reject"}', "none", "nor here", '{"action": "accept"}']
    (scenario := tmp_path / "deal.json").write_text(json.dumps(deal_of((3, 4))))
    (prompt := tmp_path / "mine.txt").write_text("Be firm.")
    gemini.script += answers
    match = arena.play(str(prompt), "linear", game="bargain", scenario=scenario, raise_errors=False)

    env = arena.text_env("bargain", opponent="linear", scenario=scenario, seat="A", strategy="Be firm.")
    messages, info = env.reset()
    for answer, asked in zip(answers, gemini.requests, strict=True):
        assert [each["content"] for each in messages] == [asked.system, asked.prompt]
        messages, reward, is_over, _, info = env.step(answer)
    assert (is_over, info["ending"], reward) == (True, "deal", match.record.scores["A"])
    with pytest.raises(RuntimeError, match="call reset"):
        env.step(answer)


def test_a_model_that_never_gives_a_move_forfeits_as_in_a_match():
    env = arena.text_env("challenge", opponent="hardliner")
    env.reset(seed=1)
    steps = [env.step("Hello.") for _ in range(4)]
    assert [step[2] for step in steps] == [False, False, False, True]
    forfeited = arena.play(lambda view: None, "hardliner", raise_errors=False).record.scores["A"]
    assert (steps[-1][1], steps[-1][4]["ending"]) == (forfeited, "forfeit")


@pytest.mark.slow
@pytest.mark.parametrize("opponent", ["baseline", pytest.param("bot.mjs", marks=needs_node)])
async def test_the_opponent_may_be_a_prompt_or_a_process_even_in_a_notebook(gemini, tmp_path, opponent):  # noqa: F811
    (tmp_path / "bot.mjs").write_text(AGREEABLE_JS)
    gemini.answer = lambda asked: {"action": "accept"}
    env = arena.gym_env("challenge", opponent=opponent, seat="A")
    for each in (env, env, copy.deepcopy(env)):
        each.reset()
        assert each.step(np.flatnonzero(each.action_masks())[-1])[1:3] == (1, True)
    env.close()
    each.close()


def test_the_example_writes_training_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(file := tmp_path / "rows.jsonl")])
    runpy.run_path(EXAMPLES / "training_rows.py")
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    assert {tuple(row) for row in rows} == {("messages", "completion", "score")}
    assert len(rows) > 20 and len({row["score"] for row in rows}) > 2


@pytest.mark.parametrize("is_installed", [False, True])
def test_an_opponents_luck_leaves_the_learners_alone(tmp_path, monkeypatch, is_installed):
    (file := tmp_path / "lucky.py").write_text(
        "import random\ndef bot(view): return {'action': 'reject', 'message': str(random.random())}"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(Plugins().bots.entry_points, "lucky", EntryPoint("lucky", "lucky:bot", "parley.bots"))
    opponent = "lucky" if is_installed else str(file)
    env, draws, matches = arena.gym_env("challenge", opponent=opponent, seat="B"), set(), set()
    for _ in range(2):
        env.reset(seed=1)
        draws.add(np.random.random())
        matches.add(env.render())
    assert (len(draws), len(matches)) == (2, 1)
