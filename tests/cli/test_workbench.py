import asyncio
import json
import logging
import signal
from itertools import count
from pathlib import Path

import pytest

from parley_arena.workbench.figures import Difference
from parley_bots.classic import thirds
from parley_cli.main import app
from parley_protocol.errors import Refusal
from tests.support.gemini import HANG, KEY, THOUGHT, agreeable, failure, rate_limit
from tests.support.live import PATIENCE, until

# In the harness's format, with none of our fields.
HARNESS_RUN = {
    "prompt": "Ask for the hats.",
    "provider": "gemini",
    "seed": None,
    "games": [
        {
            "scenario_seed": 7,
            "deal_reached": True,
            "final_round": 1,
            "user_score": 0.8,
            "baseline_score": 0.9,
            "turns": [
                {
                    "round": 1,
                    "player": "A",
                    "action": "propose",
                    "message": "Books for me.\x1b[2J",
                    "reasoning": "They may like hats.",
                    "offer": {"my_share": {"books": 2, "hats": 0}, "their_share": {"books": 0, "hats": 5}},
                },
                {
                    "round": 1,
                    "player": "B",
                    "action": "accept",
                    "message": "",
                    "reasoning": None,
                    "offer": None,
                },
            ],
            "pool": {"books": 2, "hats": 5},
            "valuations_user": {"books": 10, "hats": 16},
            "valuations_baseline": {"books": 45, "hats": 2},
            "user_role": "B",
        }
    ],
    "stats": dict.fromkeys(["mean", "median", "min", "max"], 0.8)
    | {"std": 0, "deals_reached": 1, "games_played": 1, "deal_rate": 1.0},
    "elapsed": 1.5,
}


@pytest.fixture
def parley(gemini, capsys, monkeypatch):
    """Runs a command in this process, which spares each run the Gemini SDK's slow import."""
    monkeypatch.setattr(logging.root, "handlers", [logging.NullHandler()])

    def run(line):
        app(line.split(), standalone_mode=False)
        return capsys.readouterr().out

    return run


def saved(path="run.json"):
    return json.loads(Path(path).read_text())


def fields(value, path=""):
    if isinstance(value, list):
        return {field for item in value for field in fields(item, path)}
    if isinstance(value, dict):
        return {path}.union(*(fields(item, f"{path}.{key}") for key, item in value.items()))
    return {path}


def test_a_run_survives_rate_limits_and_garbled_replies(processes, parley, gemini):
    gemini.script += [rate_limit(), '{"action": "prop', rate_limit()]
    line = "test prompts/cooperative.txt -n 4 -s 42 --reasoning --save out/run.json"
    ran = processes.run(*line.split())
    run = saved("out/run.json")
    assert [game["user_role"] for game in run["games"]] == list("ABAB")
    assert len({game["scenario_seed"] for game in run["games"]}) == 4
    assert fields(HARNESS_RUN) <= fields(run)
    assert run["stats"]["mean"] == pytest.approx(sum(game["user_score"] for game in run["games"]) / 4)
    assert (run["usage"]["calls"], run["usage"]["retries"], run["usage"]["input_tokens"]) == (9, 2, 900)
    assert {asked.system.endswith(run["prompt"]) for asked in gemini.requests} == {True, False}
    assert THOUGHT in ran.stdout and "4/4" in ran.stdout
    assert KEY not in ran.stdout + ran.stderr + json.dumps(run)
    assert f"{run['stats']['mean']:.3f}" in parley("inspect out/run.json")
    one = parley("inspect out/run.json --game 3")
    assert one.startswith("Game 3: baseline (A) v cooperative (B)") and THOUGHT not in one


def test_a_python_bot_needs_no_key_and_a_seed_fixes_the_scenarios(parley, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    Path("mine.py").write_text("def mine(view):\n    return {'action': 'reject'}\n")
    parley("test mine.py -n 3 -s 0 --rules overtime --save short.json")
    parley("test linear -n 6 -s 0 --rules overtime --against random --concurrency 1 --save long.json")
    parley("test linear -n 3 -s 1 --rules overtime --save other.json")
    short, long, other = (
        [(game["pool"], game["valuations_user"]) for game in saved(f"{name}.json")["games"]]
        for name in ("short", "long", "other")
    )
    assert short == long[:3] != other
    assert (saved("short.json")["stats"]["mean"], saved("short.json")["against"]) == (-0.5, "thirds")
    assert parley("inspect short.json").count("No deal after") == 3


def test_a_spent_quota_stops_the_run_and_keeps_the_finished_games(parley, gemini):
    calls = count()
    gemini.answer = lambda asked: agreeable(asked) if next(calls) < 5 else failure(429, "quota_exceeded")
    with pytest.raises(Refusal, match=r"quota .* is spent"):
        parley("test aggressive --concurrency 1 --save run.json")
    assert (len(saved()["games"]), len(gemini.requests)) == (2, 6)
    with pytest.raises(Refusal, match="is spent"):
        parley("test aggressive --save run.json")
    assert len(saved()["games"]) == 2


def test_max_calls_caps_the_run(parley, gemini):
    with pytest.raises(Refusal, match="limit of 3 model calls"):
        parley(f"test aggressive --concurrency 1 --max-calls 3 --provider openai --base-url {gemini.url}/v1")
    assert [asked.path for asked in gemini.requests] == ["/v1/chat/completions"] * 3


@pytest.fixture
def interruptible():
    """A suite that runs as a background job ignores Ctrl-C, and its children would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


async def test_ctrl_c_keeps_the_finished_games(processes, gemini, interruptible):
    calls = count()
    gemini.answer = lambda asked: agreeable(asked) if next(calls) < 2 else HANG
    line = f"test aggressive --concurrency 1 --save run.json --provider openai --base-url {gemini.url}"
    process = processes.start(*line.split())
    await until(lambda: len(gemini.requests) == 3)
    process.send_signal(signal.SIGINT)
    assert await asyncio.to_thread(process.wait, PATIENCE) == 130
    assert len(saved()["games"]) == 1
    assert process.stderr.read() == ""


def test_lost_turns_are_blamed_on_the_provider(parley, gemini):
    gemini.script += ["?", "?"]
    output = parley("test cooperative -n 2 --concurrency 1 --save run.json")
    assert "The provider spoiled 1 of the games" in output
    assert [turn["fault"] for game in saved()["games"] for turn in game["turns"]].count("provider") == 1
    assert "let down by its model provider" in parley("inspect run.json")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("test empty.txt", "empty.txt is empty"),
        ("test missing.txt", "there is no file missing.txt"),
        ("test cooperative --save empty.txt/run.json", "can't save to"),
        ("test cooperative --save .", "can't save to"),
        ("test cooperative --rules poker", "there is no game 'poker'"),
        ("compare cooperative empty.txt", "empty.txt is empty"),
        ("inspect missing.json", "can't read missing.json"),
    ],
)
def test_bad_input_is_refused_before_any_call(parley, gemini, line, cause):
    Path("empty.txt").touch()
    with pytest.raises(Refusal, match=cause):
        parley(line)
    assert gemini.requests == []


def test_a_file_that_plays_on_import_is_stopped(parley, gemini):
    call = f"run(lambda view: None, name='eager', tournament='t', server='{gemini.url}')"
    Path("eager.py").write_text(f"from parley_sdk import run\n{call}\n")
    with pytest.raises(Refusal, match="starts to play as soon as it is imported"):
        parley("test eager.py")


def test_compare_tells_a_real_difference_from_none(parley):
    Path("meek.py").write_text("def meek(view):\n    return {'action': 'propose', 'keep': {}}\n")
    assert "linear is better" in parley("compare meek.py linear -n 8 -s 1 --save out")
    first, second = ([game["scenario_seed"] for game in saved(f"out/{run}.json")["games"]] for run in "ab")
    assert first == second
    same = parley("compare linear linear -n 8 -s 1")
    assert "+0.000" in same and "within noise" in same


def test_halving_an_interval_takes_four_times_the_games():
    gap = Difference(pairs=10, mean=0.25, low=-0.25, high=0.75)
    assert (gap.is_noise, gap.games_to_tell) == (True, 40)


def test_inspect_reads_the_harness_format(parley):
    Path("run.json").write_text(json.dumps(HARNESS_RUN), encoding="utf-16")
    output = " ".join(parley("inspect run.json --reasoning").split())
    for expected in ("baseline (A) v user (B)", "They may like hats.", "Mean 0.800", "efficient deals 100%"):
        assert expected in output
    assert "\x1b" not in output
    with pytest.raises(Refusal, match="games 0 to 0"):
        parley("inspect run.json --game 1")


def test_a_deal_that_is_worth_nothing_counts_against_joint_welfare(parley):
    (game,) = HARNESS_RUN["games"]
    wasted = game | {
        "valuations_user": {"books": 50, "hats": 0},
        "valuations_baseline": {"books": 0, "hats": 20},
    }
    ideal = game | {
        "valuations_user": {"books": 0, "hats": 20},
        "valuations_baseline": {"books": 50, "hats": 0},
    }
    Path("run.json").write_text(json.dumps(HARNESS_RUN | {"games": [wasted, ideal]}))
    assert "Joint welfare of deals 50%" in " ".join(parley("inspect run.json").split())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"elapsed": 1.5}', "", "not a saved run"),
        ('"elapsed"', '"version": 2, "elapsed"', "upgrade Parley"),
        ('"user_role": "B"', '"user_role": "C"', "user_role"),
        ('"my_share": {"books"', '"my_share": {"cats"', "game 0: round 1: keep names 'cats'"),
        ('"hats": 16', '"caps": 16', "game 0: 'caps' must be both"),
    ],
)
def test_inspect_names_what_is_wrong_with_a_file(parley, old, new, cause):
    Path("run.json").write_text(json.dumps(HARNESS_RUN).replace(old, new))
    with pytest.raises(Refusal, match=cause):
        parley("inspect run.json")


async def test_a_prompt_finishes_a_live_tournament(live, processes, gemini):
    await live.create(matches_per_pair=4)
    await live.sdk_bot("thirds", thirds)
    process = processes.start("bot", "cooperative.txt", "--tournament", "t", "--server", live.url)
    assert "cooperative has joined t" in await asyncio.to_thread(process.stdout.readline)
    await live.control("start")
    output, errors = await asyncio.to_thread(process.communicate)
    assert (process.returncode, errors) == (0, "")
    assert f"Model calls: {len(gemini.requests)}," in output
    assert [(row["matches"], row["faults"]) for row in (await live.info())["standings"]] == [(4, 0)] * 2
