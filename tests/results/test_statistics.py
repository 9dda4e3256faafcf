import json
from math import sqrt
from pathlib import Path
from random import Random
from statistics import fmean, stdev

import pytest

import parley_arena as arena
from parley_arena.results.statistics import samples_needed
from parley_bots.classic import boulware, conceder, linear
from parley_protocol.helpers.stats import p_value
from tests.hosting.events import read
from tests.results.simulation import DESIGNS, World, coverage, share_with_a_finding
from tests.support.live import HOST, live_server


@pytest.fixture
def domains(tmp_path):
    (folder := tmp_path / "domains").mkdir()
    for seed in range(6):
        scenario = arena.play("linear", "linear", game="bargain", seed=seed).to_dict()["scenario"]
        (folder / f"{seed}.json").write_text(json.dumps(scenario | {"name": f"domain {seed}"}))
    return folder


@pytest.mark.parametrize(
    ("t", "freedom", "p"),
    [(12.706, 1, 0.05), (9.925, 2, 0.01), (2.571, 5, 0.05), (4.587, 10, 0.001), (2.639, 80, 0.01), (0, 7, 1)],
)
def test_p_values_are_those_of_students_table(t, freedom, p):
    assert p_value(-t, freedom) == pytest.approx(p, rel=0.002)


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_cover_the_truth_and_equal_bots_are_seldom_told_apart(design):
    assert coverage(DESIGNS[design], runs=200) == pytest.approx((0.95, 0.95), abs=0.03)
    assert share_with_a_finding([0] * 8, DESIGNS[design], runs=60) <= 0.1


@pytest.mark.slow
def test_the_advised_number_of_games_finds_a_difference_four_times_in_five():
    # A game's difference has two bots' own luck and two lineups', so a deviation of 2.
    games = round(samples_needed(1 / (2 / sqrt(100)), 100, pairs=1))
    assert share_with_a_finding([0, 1], {"matches": games, "opponents": (0,)}, 500) == pytest.approx(
        0.8, abs=0.06
    )


def test_holm_steps_down_from_the_smallest_p_value():
    pairs = World([0, 0.5, 3], matches=20, opponents=(0,)).play(Random(3)).comparisons()
    # With 20 games in two seats there are 18 degrees of freedom, for which the quantile is 2.101.
    alone = [p_value(2.1009 * each["difference"] / (each["high"] - each["difference"]), 18) for each in pairs]
    least, middle, most = sorted(alone)
    expected = [3 * least, max(3 * least, 2 * middle), max(3 * least, 2 * middle, most)]
    assert sorted(each["p_value"] for each in pairs) == pytest.approx(expected, rel=0.01)
    assert [each["is_significant"] for each in pairs] == [each["p_value"] < 0.05 for each in pairs]


@pytest.mark.parametrize("against", [None, ["conceder"]])
def test_playing_a_set_again_changes_no_interval_and_no_verdict(domains, against):
    def played(matches):
        given = {"game": "bargain", "rules": {"rounds": 4}, "scenario": domains, "seed": 1}
        if against:
            return arena.compare(["linear", "boulware"], against=against, games=matches, **given)
        return arena.tournament(["linear", "boulware", "conceder"], matches_per_pair=matches, **given)

    once, often = played(12), played(36)
    for first, second in zip(once.comparisons(), often.comparisons(), strict=True):
        assert first == pytest.approx(second) and first["samples"] == 6
    for row, again in zip(once.standings, often.standings, strict=True):
        means = [each["mean"] for each in once.entrant_rows("scenario") if each["name"] == row.name]
        half = 2.5706 * stdev(means) / sqrt(6)
        assert (row.low, row.high) == pytest.approx((fmean(means) - half, fmean(means) + half))
        assert (again.low, again.high) == pytest.approx((row.low, row.high))
    assert {row["scenario"] for row in once.match_rows()} == {f"domain {at}" for at in range(6)}


def test_the_referee_pairs_neighbours_scenario_by_scenario():
    world, rng = World([0, 1], matches=12, scenarios=6), Random(4)
    runs = [world.play(rng) for _ in range(30)]
    tied = [results.info.standings[0].tied_with_next for results in runs]
    assert tied == [not results.comparisons()[0]["is_significant"] for results in runs]
    assert set(tied) == {True, False}


@pytest.mark.parametrize("command", ["run", "compare"])
@pytest.mark.parametrize("has_set", [True, False])
def test_every_output_of_a_run_has_the_same_figures(parley, domains, command, has_set):
    options = f"--game bargain -n 12 -s 1 --out out --save saved {f'--scenario {domains}' * has_set}"
    options += " --against hardliner --against random" * (command == "compare")
    printed = parley(f"{command} linear boulware conceder {options}")
    results = arena.load("out")
    (row,) = (row for row in results.entrant_rows() if row["name"] == "linear")
    figures = [row[name] for name in ("mean", "low", "high")]
    stats, (reopened,) = (
        json.loads(Path("saved/a.json").read_text())["stats"],
        arena.load("saved/a.json").standings,
    )
    assert (
        [stats["mean"], stats["low"], stats["high"]]
        == [reopened.mean, reopened.low, reopened.high]
        == figures
    )
    header = json.loads(Path("out/export.jsonl").read_text("utf-8").partition("\n")[0])
    (stored,) = (each for each in header["tournament"]["standings"] if each["name"] == "linear")
    margin = results.sampling.spread(results.counted["linear"]).margin
    assert stored["high"] - stored["mean"] == pytest.approx(margin) and stored["low"] == row["low"]
    assert f"{row['low']:.3f} to {row['high']:.3f}" in printed
    assert f'"low":{row["low"]!r},' in Path("out/report.html").read_text("utf-8")
    assert printed.count(" minus ") == len(results.comparisons()) == 3
    assert ("Scenarios needed" in printed) == has_set
    Path("printed.json").write_text(json.dumps(results.to_dict()))
    assert arena.load("printed.json").comparisons() == results.comparisons()
    parley("verify out/export.jsonl")


async def test_a_sets_intervals_survive_rulings_and_a_restart(tmp_path):
    def scenario(hats):
        values = {"A": {"books": 1, "hats": 4}, "B": {"books": 3, "hats": 1}}
        return {"pool": {"books": 3, "hats": hats}, "values": values}

    bots = {"linear": linear, "boulware": boulware, "conceder": conceder}
    async with live_server(tmp_path / "db") as live:
        await live.play_out(bots, scenario={"scenario_set": [*map(scenario, (1, 4, 9))]}, matches_per_pair=12)
    async with live_server(tmp_path / "db") as live:
        await live.host("/api/matches/t.5/void", reason="a complaint")
        await live.control("disqualify", name="conceder")
        (tmp_path / "t.jsonl").write_bytes((await read(live, "/api/tournaments/t/export", HOST)).content)
    results = arena.load(tmp_path / "t.jsonl")
    assert len(results.standings) == 2
    results.report(tmp_path / "report.html")
    assert "Disqualified: conceder" in (tmp_path / "report.html").read_text("utf-8")
    for row in results.standings:
        spread = results.sampling.spread(results.counted[row.name])
        assert (len(spread.residuals), row.high - row.mean) == (3, pytest.approx(spread.margin))
