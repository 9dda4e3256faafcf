import asyncio
import json
import re
import signal
from itertools import count
from pathlib import Path

import pytest

from parley_bots.classic import thirds
from parley_protocol.errors import Refusal
from tests.support.gemini import HANG, KEY, THOUGHT, agreeable, failure, incomplete, rate_limit
from tests.support.live import PATIENCE, until

RELEASED_RUN = Path(__file__).parents[1] / "release" / "fixtures" / "run.json"

# In the harness's format, with none of our fields.
HARNESS_RUN = {
    "prompt": "Ask for the hats.",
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


def saved(path="run.json"):
    return json.loads(Path(path).read_text())


def scenario_with(hats):
    values = {"A": {"books": 1, "hats": 4}, "B": {"books": 3, "hats": 1}}
    return {"pool": {"books": 3, "hats": hats}, "values": values}


def fields(value, path=""):
    if isinstance(value, list):
        return {field for item in value for field in fields(item, path)}
    if isinstance(value, dict):
        return {path}.union(*(fields(item, f"{path}.{key}") for key, item in value.items()))
    return {path}


@pytest.mark.slow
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
    assert THOUGHT in ran.stdout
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
        parley("test cooperative --save run.json")
    assert len(saved()["games"]) == 2


def test_a_run_that_stops_in_a_fixed_scenario_keeps_its_games_whole(parley, gemini):
    Path("one.json").write_text(json.dumps(scenario_with(hats=2)))
    with pytest.raises(Refusal, match="limit of 3 model calls"):
        parley("test aggressive --scenario one.json --concurrency 1 --max-calls 3 --save run.json")
    (game,) = saved()["games"]
    assert (game["pool"]["hats"], len(game["prompts"]), saved()["usage"]["calls"]) == (2, 2, 2)


@pytest.mark.slow
def test_intervals_over_fixed_scenarios_say_so(parley, processes):
    Path("set").mkdir()
    for hats in (2, 3):
        Path(f"set/{hats}.json").write_text(json.dumps(scenario_with(hats)))
    even = parley("compare linear boulware --scenario set -n 4 --save out")
    assert "\nchallenge, seed" in even and "over 2 scenarios" in even and "unevenly" not in even
    assert "from 2 fixed scenarios" in even and "from 2 fixed scenarios" in parley("inspect out/a.json")
    assert (
        "unevenly in 2 games; 4 would" in processes.run("test", "linear", "--scenario", "set", "-n", 2).stderr
    )
    assert "the same scenario" in parley("test linear --scenario set/2.json -n 2")
    assert "scenario" not in parley("test linear --game bargain -n 2")


def test_the_last_line_has_the_cost_of_both_sides(parley, gemini):
    output = parley("test cooperative -n 2 --price 1000/10000 --save run.json")
    assert (len(gemini.requests), saved()["stats"]["usage"]["cost"]) == (4, 0.74)
    assert "Cost: 1.4800." in output and "Cost: 1.4800." in parley("inspect run.json")
    assert "Cost:" not in parley("test cooperative@price=1/1 -n 2 --against aggressive")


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
    assert "Traceback" not in process.stderr.read() and saved()["stopped"]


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
        ("test cooperative --harness --game council", "the harness plays only split games"),
        ("test linear --show-prompt", "linear is not a prompt"),
        ("test mediator --game council --against mediator", "no seat left for mediator"),
        ("compare mediator delegate --game council", "mediator and party are scored apart"),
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


@pytest.mark.slow
def test_compare_tells_a_real_difference_from_none(parley):
    Path("meek.py").write_text("def meek(view):\n    return {'action': 'propose', 'keep': {}}\n")
    assert "linear is better" in parley("compare meek.py linear -n 8 -s 1 --save out")
    first, second = ([game["scenario_seed"] for game in saved(f"out/{run}.json")["games"]] for run in "ab")
    assert first == second
    same = parley("compare linear linear -n 8 -s 1")
    assert "+0.000" in same and "within noise" in same


def test_inspect_reads_the_harness_format(parley):
    Path("run.json").write_text(json.dumps(HARNESS_RUN), encoding="utf-16")
    output = " ".join(parley("inspect run.json --reasoning").split())
    for expected in (
        "baseline (A) v user (B)",
        "They may like hats.",
        "Mean score 0.800",
        "efficient deals 100%",
    ):
        assert expected in output
    assert "\x1b" not in output
    with pytest.raises(Refusal, match="games 0 to 0"):
        parley("inspect run.json --game 1")


def test_a_deal_that_is_worth_nothing_counts_against_joint_welfare(parley):
    (game,) = HARNESS_RUN["games"]
    wasted = game | {
        "user_score": 0,
        "baseline_score": 0,
        "valuations_user": {"books": 50, "hats": 0},
        "valuations_baseline": {"books": 0, "hats": 20},
    }
    ideal = game | {
        "user_score": 1,
        "baseline_score": 1,
        "valuations_user": {"books": 0, "hats": 20},
        "valuations_baseline": {"books": 50, "hats": 0},
    }
    Path("run.json").write_text(json.dumps(HARNESS_RUN | {"games": [wasted, ideal]}))
    assert "Joint welfare of deals 50%" in " ".join(parley("inspect run.json").split())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"elapsed": 1.5}', "", "not a saved run"),
        ('"elapsed"', '"version": 3.0, "elapsed"', "upgrade Parley"),
        ('"user_role": "B"', '"user_role": "C"', "user_role"),
        ('"my_share": {"books"', '"my_share": {"cats"', "game 0: round 1: keep names 'cats'"),
        ('"hats": 16', '"caps": 16', "game 0: 'caps' must be both"),
        ('"user_score": 0.8', '"user_score": 0.81', "game 0: user_score is 0.81, but its moves give 0.8"),
        ('"baseline_score": ', '"baseline_score": -', "game 0: baseline_score is -"),
        ('"deal_reached": true', '"deal_reached": false', "its moves end in a deal"),
        ('"accept"', '"reject"', "deal_reached is true, but its moves end in no deal"),
    ],
)
def test_inspect_names_what_is_wrong_with_a_file(parley, old, new, cause):
    Path("run.json").write_text(json.dumps(HARNESS_RUN).replace(old, new))
    with pytest.raises(Refusal, match=cause):
        parley("inspect run.json")


@pytest.mark.slow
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


@pytest.mark.slow
async def test_a_prompt_whose_model_lost_most_turns_exits_with_an_error(live, processes, gemini):
    gemini.answer = lambda asked: "I would rather not."
    arguments = "cooperative.txt", "--practice", "challenge", "--matches", "2", "--server", live.url
    ended = await asyncio.to_thread(processes.run, "bot", *arguments, status=1)
    assert "This is not a result. cooperative lost 4 turns, of the 4" in ended.stderr


def test_inspect_numbers_the_harness_games_by_seed_and_knows_its_longer_rules(parley):
    (game,) = HARNESS_RUN["games"]
    rejects = [{"round": at // 2 + 1, "player": "AB"[at % 2], "action": "reject"} for at in range(16)]
    lost = dict.fromkeys(["user_score", "baseline_score"], -0.5)
    long = game | lost | {"scenario_seed": 3, "deal_reached": False, "final_round": 8, "turns": rejects}
    Path("run.json").write_text(json.dumps(HARNESS_RUN | {"games": [game, long]}))
    assert "No deal after" in parley("inspect run.json --game 0")
    assert "Rules: overtime" in parley("inspect run.json")
    Path("run.json").write_text(json.dumps(HARNESS_RUN))
    with pytest.raises(Refusal, match="does not say which rules"):
        parley("replay run.json --match 0 linear")


def test_the_harness_conditions_are_one_option(parley, gemini):
    gemini.script.append("Not a move.")
    output = parley(
        "test cooperative --model m --harness -n 2 --concurrency 1 --against hardliner --save run.json"
    )
    run = saved()
    assert (run["rule_set"], run["stats"]["usage"]["repairs"], run["stats"]["usage"]["calls"]) == (
        "overtime",
        0,
        run["stats"]["usage"]["legal_at_once"] + 1,
    )
    assert {asked.body["generation_config"]["temperature"] for asked in gemini.requests} == {0.7}
    assert not any("points" in asked.prompt for asked in gemini.requests)
    assert "Mean score" in output and "lost" not in output
    assert "cooperative that were unusable, and were played as a reject: 1." in output


def test_the_prompt_is_shown_and_saved_as_it_is_sent(parley, gemini, monkeypatch):
    with monkeypatch.context() as keyless:
        keyless.delenv("GEMINI_API_KEY")
        shown = parley("test cooperative -s 3 --show-prompt")
    assert gemini.requests == []
    parley("test cooperative -s 3 -n 2 --against hardliner --save run.json")
    prompts = [asked for game in saved()["games"] for asked in game["prompts"]]
    assert sorted(asked["question"] for asked in prompts) == sorted(asked.prompt for asked in gemini.requests)
    assert {asked["system"] for asked in prompts if "system" in asked} == {
        each.system for each in gemini.requests
    }
    for text in (shown, parley("inspect run.json --game 0 --prompts")):
        assert prompts[0]["system"] in text and prompts[0]["question"] in text
    assert not list(Path().glob("*.progress"))


def test_a_run_that_its_model_mostly_failed_has_no_figures(parley, gemini):
    gemini.answer = lambda asked: incomplete("")
    with pytest.raises(Refusal, match=r"not a result.*raise --max-tokens"):
        parley("test cooperative -n 2 --against thirds --save run.json")
    assert (saved()["stats"]["mean"], saved()["stats"]["games_played"]) == (None, 2)
    assert "This is not a result" in parley("inspect run.json")


@pytest.mark.slow
def test_a_game_in_a_file_is_played_saved_inspected_and_replayed(processes, tmp_path):
    game = f"{Path(__file__).parents[2] / 'examples/parley-bazaar/parley_bazaar/game.py'}:BAZAAR"
    (tmp_path / "bots.py").write_text("def firm(view):\n    return {'price': 50}\n")
    (tmp_path / "one.json").write_text('{"limits": {"seller": 20, "buyer": 90}}')
    line = ["bots.py", "--game", game, "--scenario", "one.json", "--against", "bots.py@name=twin", "-n", 3]
    assert "the same scenario" in processes.run("test", *line, "--save", "run.json").stdout
    games = saved(tmp_path / "run.json")["games"]
    assert [(game["user_role"], game["user_score"]) for game in games] == [
        ("seller", 30),
        ("buyer", 40),
        ("seller", 30),
    ]
    assert "Scores: twin 30, bots 40" in processes.run("inspect", "run.json").stdout
    said = processes.run("replay", "run.json", "--match", 1, "bots.py", "--game", game).stdout
    assert "in seat buyer" in said and "No difference" in said


def test_a_saved_run_replays_with_its_luck(parley):
    parley("test random -n 2 -s 4 --game overtime --save run.json")
    assert "No difference" in parley("replay run.json --match 1 random")
    assert "first differ" in parley("replay run.json --match 1 hardliner --seat random")
    assert "No difference" in parley(f"replay {RELEASED_RUN} --match 1 linear")


def test_a_larger_table_is_filled_by_the_opponent_and_the_house(parley):
    parley("test delegate --game council -n 2 -s 1 --against random --save run.json")
    first, second = saved()["games"]
    assert first["user_role"] != second["user_role"]
    seated = list(second["match"]["seats"].values())
    assert (seated.count("delegate"), set(seated)) == (1, {"delegate", "random", "house:mediator"})
    assert "Mean score" in parley("inspect run.json")


@pytest.mark.slow
def test_a_sweep_meets_several_opponents_under_the_rules_of_a_file(parley):
    Path("mine.py").write_text(
        "class Mine:\n"
        "    def __init__(self, a_rather_long_name_for_a_setting='', least=0):\n"
        "        self.least = least\n"
        "    def move(self, view):\n"
        "        is_enough = view.offer and view.score(view.offer) >= self.least\n"
        "        return {'action': 'accept' if is_enough else 'reject'}\n"
    )
    Path("run.toml").write_text("matches_per_pair = 4\nseed = 2\n[rules]\nno_deal = -1\n")
    sweep = " ".join(
        f"mine.py@a_rather_long_name_for_a_setting={'x' * 30},least={least}" for least in (2, 0, 0.4)
    )
    output = parley(f"compare {sweep} --against linear --against boulware --config run.toml --save out")
    never, eager, _ = (saved(f"out/{name}.json") for name in "abc")
    assert (never["stats"]["mean"], never["name"][-7:], len(never["name"])) == (-1, "least=2", 64)
    assert [game["against"] for game in eager["games"]] == ["linear"] * 4 + ["boulware"] * 4
    assert "v boulware" in output and output.count(" minus ") == 3
    assert re.search(r"^ *3 .*least=2 +-1.000", output, re.MULTILINE)


def test_meeting_an_opponent_twice_does_not_narrow_the_interval(parley):
    parley("test linear -n 4 -s 1 --save once.json")
    parley("test linear -n 4 -s 1 --against thirds --against thirds --save twice.json")
    once, twice = (saved(f"{name}.json")["stats"] for name in ("once", "twice"))
    assert (twice["games_played"], twice["low"], twice["high"]) == (8, once["low"], once["high"])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda game: game.update(user_role="C"), "game 0: there is no seat 'C'"),
        (lambda game: game.update(user_score=9), "game 0: user_score is not"),
        (lambda game: game["match"].update(history=[1]), "game 0 does not hold together"),
        (lambda game: game.pop("match"), "not a saved run"),
    ],
)
def test_inspect_names_what_is_wrong_with_one_of_our_files(parley, damage, cause):
    parley("test linear -n 1 --save run.json")
    run = saved()
    damage(run["games"][0])
    Path("run.json").write_text(json.dumps(run))
    with pytest.raises(Refusal, match=cause):
        parley("inspect run.json")


def test_inspect_points_into_the_folder_of_a_comparison(parley):
    parley("compare thirds linear -n 1 --save runs")
    with pytest.raises(Refusal, match=r"runs is a folder; name one saved run, such as runs.a\.json"):
        parley("inspect runs")


@pytest.mark.slow
def test_a_prompt_plays_a_council_without_a_repair(parley, gemini):
    parley("test cooperative --game council -n 1 --save run.json")
    (game,) = saved()["games"]
    assert game["match"]["ending"] == "no_deal"
    assert len(gemini.requests) == 4 * 7
