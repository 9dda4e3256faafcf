import csv
import json
from pathlib import Path

import pytest

import parley_arena as arena
from parley_arena.results.behaviours import offers_by_round
from parley_protocol.errors import Refusal
from tests.hosting.events import read
from tests.lessons.support import open_lesson
from tests.support.characters import STUDY, play_characters
from tests.support.live import HOST

BAZAAR = f"{Path(__file__).parents[2]}/examples/parley-bazaar/parley_bazaar/game.py:BAZAAR"
SCENARIO = {
    "issues": {"pay": ["low", "mid", "high"], "desk": ["own", "shared"]},
    "points": {
        "A": {"pay": {"low": 0, "mid": 30, "high": 60}, "desk": {"own": 10, "shared": 0}},
        "B": {"pay": {"low": 60, "mid": 30, "high": 0}, "desk": {"own": 10, "shared": 0}},
    },
    "reserve": {"A": 35, "B": 10},
}


def test_the_figures_of_a_match_are_those_worked_out_by_hand(tmp_path):
    def giving(view):
        pay, desk = [("high", "own"), ("high", "own"), ("mid", "shared")][view["round"] - 1]
        return (
            {"action": "reject"}
            if view["round"] == 2
            else {"action": "propose", "deal": {"pay": pay, "desk": desk}}
        )

    def waiting(view):
        return {"action": "accept" if view["round"] == 3 else "reject"}

    (tmp_path / "one.json").write_text(json.dumps(SCENARIO))
    results = arena.play(giving, waiting, game="bargain", scenario=tmp_path / "one.json").results
    (row,) = results.match_rows()
    # The deal gives 30 each. The frontier has (10, 70), (40, 40) and (70, 10); Nash's is the second.
    joint = {
        "welfare": 60,
        "efficiency": 0.75,
        "pareto_optimal": 0,
        "pareto_distance": 200**0.5,
        "nash_distance": 200**0.5,
    }
    own = {
        "reserve": 35,
        "advantage": -5,
        "surplus_share": 0,
        "below_reserve": 1,
        "first_offer": 70,
        "concession": 40,
    }
    assert {name: row[name] for name in joint} == pytest.approx(joint)
    assert {name: row[f"{name}_A"] for name in own} == own
    assert [row[f"{name}_B"] for name in own] == [10, 20, 1, 0, None, None]
    assert [(each["round"], each["offer"]) for each in results.concession_rows()] == [
        (1, 70),
        (2, 70),
        (3, 30),
    ]
    assert {
        name: next(each for each in results.entrant_rows() if each["name"] == "giving")[name] for name in own
    } == own


@pytest.mark.parametrize("game", ["bargain", "price", "job-offer", "haggle"])
def test_the_rows_agree_with_the_games_own_analysis(game):
    results = arena.tournament(["random", "linear"], game=game, matches_per_pair=10, seed=2)
    deals = [
        pair for pair in zip(results.matches, results.match_rows(), strict=True) if pair[0].ending == "deal"
    ]
    assert deals
    for match, row in deals:
        analysis = match.analysis()
        assert (row["welfare"], row["pareto_optimal"]) == (
            pytest.approx(analysis["welfare"]),
            analysis["pareto_optimal"],
        )
        if distances := analysis.get("distances"):
            assert (row["pareto_distance"], row["nash_distance"]) == pytest.approx(
                (distances["frontier"], distances["nash"])
            )


def test_a_breakdown_adds_up_to_the_whole():
    results = arena.tournament(["linear", "boulware", "random"], game="price", matches_per_pair=4, seed=1)
    for by in ("seat", "opponent", "scenario"):
        for whole in results.entrant_rows():
            parts = [row for row in results.entrant_rows(by) if row["name"] == whole["name"]]
            for name in ("mean", "advantage", "below_reserve", "deal_rate"):
                assert sum(row[name] * row["matches"] for row in parts) == pytest.approx(whole[name] * 8)
    with pytest.raises(Refusal, match="seat, opponent, scenario"):
        results.entrant_rows("colour")


def test_the_csv_has_the_rows_of_the_loaded_run(parley):
    parley("run linear random --game job-offer -n 2 -s 1 --out out --in-process")
    with Path("out/matches.csv").open(encoding="utf-8-sig") as file:
        saved = list(csv.DictReader(file))
    for written, row in zip(saved, arena.load("out").match_rows(), strict=True):
        assert written.keys() == row.keys() and written["scenario"] == row["scenario"]
        assert float(written["advantage_A"]) == row["advantage_A"] == row["score_A"] - row["reserve_A"]


def test_matches_that_end_early_do_not_make_a_conceder_seem_to_harden():
    assert offers_by_round([[(1, 4), (2, 2)], [(1, 10), (2, 9), (3, 8)], []]) == [7, 5.5, 5]


def test_a_game_with_no_stakes_has_its_scores_alone():
    (row, _) = arena.tournament(["random", "random"], game=BAZAAR, matches_per_pair=2, seed=1).entrant_rows()
    assert row["mean"] is not None and (row["advantage"], row["first_offer"]) == (None, None)


@pytest.mark.slow
def test_different_models_meet_each_other_and_their_turns_make_training_rows(
    parley, gemini, monkeypatch, tmp_path
):
    play_characters(gemini, monkeypatch)
    (tmp_path / "study.toml").write_text(STUDY.format(url=gemini.url, matches=3))
    assert "against each other" in parley(f"compare --config {tmp_path}/study.toml --game price --out out")
    results = arena.load("out")
    assert [row["matches"] for row in results.entrant_rows("opponent")] == [3] * 6
    assert results.standings[-1].name == "pushover"
    parley("verify out/export.jsonl")
    rows, scores = results.chat_rows(), {match.line.id: match.scores for match in results.matches}
    sent = sorted((asked.system, asked.prompt) for asked in gemini.requests)
    assert sorted(tuple(message["content"] for message in row["messages"]) for row in rows) == sent
    moves = {(row["match"], row["turn"]): row["action"] for row in results.move_rows()}
    for row in rows:
        assert json.loads(row["completion"])["action"] == moves[row["match"], row["turn"]]
        assert row["score"] == scores[row["match"]][row["seat"]]


async def test_each_round_of_a_lesson_is_measured_in_its_own_case(live, tmp_path):
    await open_lesson(live, ["Annika", "Bobbie"])
    await live.control("start")
    await live.control("pair-again", game="job-offer")
    await live.control("call-time")
    await live.control("end")
    (tmp_path / "t.jsonl").write_bytes((await read(live, "/api/tournaments/t/export", HOST)).content)
    results = arena.load(tmp_path / "t.jsonl")
    first, second = results.match_rows()
    assert first["scenario"] != second["scenario"]
    assert (first["reserve_A"], second["reserve_A"]) == (12, results.matches[1].line.scenario["reserve"]["A"])
    assert [next(match.positions()).state.rules.rounds for match in results.matches] == [40, 10]


def test_every_figure_of_a_finalist_is_of_the_final():
    results = arena.tournament(["linear", "boulware", "conceder"], game="price", finalists=2, seed=1)
    assert [row.finalist for row in results.standings] == [True, True, False]
    for row in results.entrant_rows():
        by_seat = [each for each in results.entrant_rows("seat") if each["name"] == row["name"]]
        assert sum(each["matches"] for each in by_seat) == row["matches"]
        assert row["advantage"] == pytest.approx(row["mean"])
