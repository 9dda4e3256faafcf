"""Several models in one command."""

import asyncio
import csv
import json
import re
from itertools import count
from pathlib import Path

import pytest

import parley_arena as arena
from parley_cli.output.terminal import console
from parley_protocol.errors import Refusal
from tests.support.gemini import CONTEXT_LENGTH, CREDITS_DEPLETED, HANG, KEY, Http, StandIn, agreeable
from tests.support.live import until

ROUTER_KEY = "a-key-for-the-router"
TABLES = ("moves.csv", "matches.csv")


@pytest.fixture
def router(gemini, monkeypatch):
    with StandIn() as stand_in:
        monkeypatch.setenv("OPENROUTER_BASE_URL", stand_in.url)
        monkeypatch.setenv("OPENROUTER_API_KEY", ROUTER_KEY)
        yield stand_in


def sent(stand_in):
    return {(asked.body["model"], asked.key, asked.body.get("temperature")) for asked in stand_in.requests}


def test_each_entrant_has_its_model_and_each_key_its_provider(parley, gemini, router):
    Path("run.toml").write_text(
        '[entrants.listed]\nspec = "aggressive"\nprovider = "openrouter"\nmodel = "m3"\ntemperature = 0.2\n'
    )
    specs = "cooperative cooperative@provider=openrouter,model=a/m2:free,temperature=.5 listed"
    flags = f"--config run.toml --model m1 --base-url {gemini.url} --matches-per-pair 2 --json"
    printed = json.loads(parley(f"run {specs} {flags}"))
    assert sent(gemini) == {("m1", KEY, None)}
    assert sent(router) == {("a/m2:free", ROUTER_KEY, 0.5), ("m3", ROUTER_KEY, 0.2)}
    assert printed["entrants"][::2] == ["cooperative", "listed"]
    assert printed["not_a_result"] is None
    listed = printed["players"]["listed"]
    assert (listed["provider"], listed["model"], listed["temperature"]) == ("openrouter", "m3", 0.2)
    questions = [asked["question"] for match in printed["prompts"].values() for asked in match]
    assert sorted(questions) == sorted(asked.prompt for asked in gemini.requests + router.requests)


def test_the_library_keeps_the_same_players_and_prompts(parley, router):
    specs = ["cooperative@provider=openrouter,model=m", "thirds"]
    printed = json.loads(parley(f"run {' '.join(specs)} --matches-per-pair 2 --seed 1 --json"))
    played = arena.tournament(specs, matches_per_pair=2, seed=1).to_dict()
    assert list(played["players"]) == specs[:1] and played["players"] == printed["players"]
    assert len(played["prompts"]) == 2 and [*played["prompts"].values()] == [*printed["prompts"].values()]


def test_long_names_break_no_figure_in_a_narrow_terminal(parley, router, monkeypatch):
    monkeypatch.setattr(console, "width", 80)
    names = [f"baseline@provider=openrouter,model=a-maker/a-model-{size}" for size in ("8b", "70b")]
    output = parley(f"compare {' '.join(names)} hardliner --against thirds -n 2 -s 1")
    for name in names:
        (mark,) = set(re.findall(rf"(\[\d+\])\s{name}", output))
        assert re.search(rf"{re.escape(mark)} +-?\d\.\d+ +-?\d\.\d+ to -?\d\.\d+ +2 ", output)
        assert re.search(rf"{re.escape(mark)} +100% +0 ", output)


def test_a_file_alone_lists_the_entrants_by_paths_beside_it(parley, router):
    Path("class").mkdir()
    Path("class/long.txt").write_text("x" * 2_500)
    entrants = (
        '[entrants.a]\nspec = "long.txt@provider=openrouter"\nmodel = "m"\n[entrants.b]\nspec = "thirds"'
    )
    Path("class/run.toml").write_text(f"matches_per_pair = 1\nprompt_length = 2500\n{entrants}")
    assert json.loads(parley("run --config class/run.toml --json"))["entrants"] == ["a", "b"]
    assert router.requests[0].system.endswith("x" * 2_500)


@pytest.mark.parametrize(
    ("specs", "cause"),
    [
        ("cooperative@modle=m", "takes no modle; it takes name, provider, model"),
        ("cooperative@model=", "model has no value"),
        ("cooperative@temperature=0,7", "temperature is a number, and not '0,7'"),
        ("cooperative@temperature=nan", "from 0 to 2"),
        ("cooperative@price=3", "a price is IN/OUT"),
        ("cooperative@prompt_length=10", "the limit is 10"),
        ("cooperative@provider=ollama --model gemini-x", "ollama has no default model"),
        ("cooperative@key_env=sk-pasted", "key_env must name a variable"),
        ("cooperative cooperative@base_url=http://localhost:9", "GEMINI_API_KEY would go to both"),
    ],
)
def test_a_bad_choice_of_model_is_refused_before_any_call(parley, gemini, specs, cause):
    with pytest.raises(Refusal, match=cause):
        parley(f"run thirds {specs}")
    assert gemini.requests == []


def test_several_model_options_are_refused_with_the_way_to_give_each_its_own(processes):
    refused = processes.run("run", "cooperative", "aggressive", "--model", "m1", "--model", "m2", status=2)
    assert "SPEC@model=NAME" in refused.stderr


def test_a_listed_entrant_needs_a_spec(parley):
    Path("run.toml").write_text('[entrants.a]\nspec = ""')
    with pytest.raises(Refusal, match=r"\[entrants.a\] needs a spec"):
        parley("run --config run.toml")


def test_the_cap_on_calls_is_for_all_the_models_together(parley, gemini, router):
    with pytest.raises(Refusal, match="limit of 5 model calls"):
        parley("run baseline@provider=openrouter,model=a baseline@provider=openrouter,model=b --max-calls 5")
    assert len(router.requests) == 5


def test_a_context_that_is_too_small_stops_the_run(parley, router):
    calls = count()
    router.answer = lambda asked: agreeable(asked) if next(calls) < 2 else CONTEXT_LENGTH
    with pytest.raises(Refusal, match="maximum context length is 8192 tokens"):
        parley("run baseline@provider=openrouter,model=m thirds")


def test_tokens_that_a_provider_did_not_count_are_not_shown_as_none_used(parley, router):
    router.answer = lambda asked: Http(200, {"choices": [{"message": {"content": '{"action": "reject"}'}}]})
    printed = parley("test baseline@provider=openrouter,model=m,price=1/1 --against thirds -n 1")
    assert f"besides those of {len(router.requests)} of the replies, which came with no count" in printed
    assert "Cost:" not in printed


def test_a_run_that_lost_most_turns_to_a_model_is_no_result(parley, router, capsys):
    router.answer = lambda asked: "I would rather not."
    with pytest.raises(Refusal, match=r"not a result\. mute lost 8 of its 8 turns .* not JSON"):
        parley("run baseline@provider=openrouter,model=m,name=mute thirds linear --matches-per-pair 2")
    printed = capsys.readouterr().out.partition("Legal at once")[0]
    assert "Not a result" in printed and "linear" in printed and "mute" not in printed


@pytest.mark.slow
def test_a_run_carries_on_without_asking_anything_twice(parley, router, capsys):
    line = "run cooperative@provider=openrouter,model=m thirds --seed 1 --concurrency 1 --json"
    whole, calls_in_all, calls = json.loads(parley(line)), len(router.requests), count()
    router.requests.clear()
    router.answer = lambda asked: agreeable(asked) if next(calls) < 7 else CREDITS_DEPLETED
    with pytest.raises(Refusal, match="prepayment credits are depleted"):
        parley(f"{line} --resume kept")
    assert json.loads(capsys.readouterr().out)["status"] == "running"
    with pytest.raises(Refusal, match="differs in the temperature of cooperative"):
        parley(f"{line} --resume kept --temperature 1")
    router.requests.clear()
    router.answer = agreeable
    for _ in range(2):
        resumed = json.loads(parley(f"{line} --resume kept"))
        assert [row["mean"] for row in resumed["standings"]] == [row["mean"] for row in whole["standings"]]
        assert len(router.requests) == calls_in_all - 7


def test_progress_is_not_kept_among_other_files(parley):
    with pytest.raises(Refusal, match="holds other files"):
        parley("run linear thirds --resume .")


def test_moves_standings_and_tables_say_which_model_used_what(parley, gemini, router):
    router.script.append("Let me see.")
    specs = "baseline@name=priced baseline@provider=openrouter,model=m2,name=free thirds"
    flags = (
        "--model m1 --price 1000/10000 --matches-per-pair 2 --moves-csv moves.csv --matches-csv matches.csv"
    )
    printed = json.loads(parley(f"run {specs} {flags} --json"))
    usage = {row["name"]: row["usage"] for row in printed["standings"]}
    calls = len(gemini.requests)
    assert (usage["priced"]["input_tokens"], usage["priced"]["cost"]) == (
        100 * calls,
        pytest.approx(0.37 * calls),
    )
    assert (usage["free"]["calls"], usage["free"]["repairs"], usage["free"]["cost"]) == (
        len(router.requests),
        1,
        None,
    )
    assert usage["thirds"] is None
    moves, matches = (list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines())) for name in TABLES)
    assert {(row["bot"], row["usage.model"]) for row in moves} == {
        ("priced", "m1"),
        ("free", "m2"),
        ("thirds", ""),
    }
    in_tables = sum(int(row[f"usage_{seat}.calls"] or 0) for row in matches for seat in "AB")
    assert in_tables == calls + len(router.requests)


@pytest.mark.slow
async def test_three_models_on_two_providers_in_two_games_outlive_a_kill(gemini, router, processes, tmp_path):
    calls = count()
    router.answer = lambda asked: HANG if next(calls) == 5 else agreeable(asked)
    specs = [
        "cooperative@model=m1,price=1/2",
        "cooperative@provider=openrouter,model=m2,price=3/4",
        "cooperative@provider=openrouter,model=m3,price=5/6",
    ]
    line = ["compare", *specs, "--game", "challenge", "--game", "job-offer", "-n", "4"]
    line += ["--concurrency", "1", "--save", "out"]
    process = processes.start(*line)
    await until(lambda: len(router.requests) == 6)
    process.kill()
    await asyncio.to_thread(process.wait)
    done = await asyncio.to_thread(processes.run, *line)
    output = done.stdout

    runs = [json.loads(path.read_text()) for path in sorted(tmp_path.glob("out/*/*.json"))]
    assert [(run["rule_set"], run["model"], run["stats"]["games_played"]) for run in runs] == [
        (game, model, 8) for game in ("challenge", "job-offer") for model in ("m1", "m2", "m3")
    ]
    assert len({run["seed"] for run in runs}) == 1
    # Only the calls that the kill cut off were made twice, and each provider had at most one.
    counted = sum(run["stats"]["usage"]["calls"] for run in runs)
    assert len(gemini.requests + router.requests) - counted in (1, 2)
    assert "Carrying on" in done.stderr and output.count("Tokens in") == output.count("Mean score") == 2
    for run in runs:
        assert f"{run['stats']['low']:.3f} to {run['stats']['high']:.3f}" in output
        usage, (price_in, price_out) = run["stats"]["usage"], run["players"][run["name"]]["price"]
        written = usage["output_tokens"] + usage["thought_tokens"]
        assert usage["input_tokens"] == 100 * usage["calls"] > 0
        assert usage["cost"] == pytest.approx((usage["input_tokens"] * price_in + written * price_out) / 1e6)
        assert re.search(rf"{re.escape(run['name'])} .* {usage['input_tokens']:,} .* 0\.\d+ *$", output, re.M)


def test_the_baseline_that_is_named_plays_on_the_model_of_the_prompt(parley, gemini, router):
    output = parley("test cooperative@provider=openrouter,model=m,name=mine --against baseline -n 1")
    assert not gemini.requests
    assert {"ADDITIONAL STRATEGY" in asked.system for asked in router.requests} == {True, False}
    assert "The model of mine, baseline was m (openrouter" in output


def test_the_summary_names_the_version_that_answered(parley, gemini):
    assert "(gemini, answering as gemini-stand-in-001)" in parley("test cooperative -n 1")


def test_a_price_that_does_not_apply_gets_a_warning(parley, gemini, caplog):
    parley("compare cooperative cooperative@model=other --price 1/2 -n 1")
    assert caplog.messages == ["--price is not for other, which its SPEC chose; give that SPEC price=IN/OUT"]


def test_tokens_that_nobody_counted_are_not_shown_as_none_used(parley, router):
    router.answer = lambda asked: Http(200, {"choices": [{"message": {"content": '{"action": "reject"}'}}]})
    output = parley("test cooperative --provider openrouter --model m --against thirds -n 1")
    assert "Tokens in – Tokens out –" in " ".join(output.split())
