"""What commit 97b1327 stored must open whole. It made the fixtures, so never make them again."""

import asyncio
import json
import shutil
from functools import partial
from pathlib import Path

import msgspec
import pytest

import parley_arena as arena
from parley_arena.mediation.retention import Retention
from parley_bots.classic import linear
from parley_protocol.tournaments import Settings
from parley_server.store.backup import back_up
from tests.cli.conftest import parley  # noqa: F401
from tests.hosting.events import verified, when
from tests.release.test_stored import cut_to
from tests.support import live
from tests.support.live import HOST, live_server
from tests.support.uploads import start_worker, uploads

FIXTURES = Path(__file__).with_name("fixtures") / "97b1327"
REPLIES = json.loads((FIXTURES / "replies.json").read_text(encoding="utf-8"))
FINISHED = ["lesson", "cup", "ladder"]


@pytest.fixture
async def upgraded(tmp_path, monkeypatch):
    # Or the mediations would have expired by the time of the test.
    monkeypatch.setattr(live, "full_server", partial(live.full_server, retention=Retention(0)))
    async with live_server(shutil.copy(FIXTURES / "database.sqlite", tmp_path)) as server:
        yield server


async def test_the_database_gives_the_same_answers(upgraded):
    for path, released in REPLIES.items():
        reply = (await upgraded.http.get(path, headers=HOST)).json()
        assert cut_to(released, reply) == released, path


@pytest.mark.parametrize("tournament", FINISHED)
async def test_a_finished_tournament_exports_again_and_verifies(upgraded, tournament):
    assert (await verified(upgraded, tournament))["played"] == REPLIES[f"/api/tournaments/{tournament}"][
        "played"
    ]


async def test_a_paused_ladder_goes_on_to_a_verified_end(upgraded):
    for name in ("hal", "ivy"):
        await upgraded.sdk_bot(name, linear, "climbing")
    before = (await upgraded.control("resume", "climbing"))["played"]
    await when(upgraded, lambda info: info["played"] > before + 2, "climbing")
    await upgraded.control("end", "climbing", now=True)
    await verified(upgraded, "climbing")


async def test_one_that_starts_after_the_upgrade_has_the_intervals_that_its_export_states(upgraded):
    services = upgraded.server.services
    state = services.tournaments.new_state(Settings(id="new", house=["thirds", "linear", "random"]))
    snapshot = msgspec.json.encode({"charter": msgspec.to_builtins(state) | {"ranking_version": 2}})
    await services.store.create("new", b"{}", snapshot, listed=True)
    await upgraded.control("start", "new")
    await when(upgraded, lambda info: info["status"] == "finished", "new")
    await verified(upgraded, "new")


@pytest.mark.slow
async def test_an_upload_plays_and_a_prompt_is_still_awaited(upgraded):
    attendance = (await upgraded.http.get("/api/tournaments/t/roster", headers=HOST)).json()["entrants"]
    assert [each["name"] for each in attendance if each["prompted"]] == ["lee"]
    assert (await uploads(upgraded))["kim"]["trial"]["verdict"] == "cannot start"
    for name in ("lee", "kim"):
        await upgraded.control("disqualify", name=name)
    await upgraded.control("start")
    await asyncio.wait([start_worker(upgraded)])
    assert {row["name"]: row["matches"] for row in (await verified(upgraded))["standings"]}["jo"] == 2


@pytest.mark.parametrize("tournament", FINISHED)
def test_an_export_verifies_and_loads_with_its_standings(parley, tournament):  # noqa: F811
    assert "Verified:" in parley(f"verify {FIXTURES / tournament}.jsonl")
    results, released = (
        arena.load(FIXTURES / f"{tournament}.jsonl"),
        REPLIES[f"/api/tournaments/{tournament}"],
    )
    assert cut_to(released["standings"], results.to_dict()["standings"]) == released["standings"]
    assert all(match.analysis() for match in results.matches)


def test_a_saved_run_and_printed_results_load_and_replay(parley):  # noqa: F811
    stats = json.loads((FIXTURES / "run.json").read_text())["stats"]
    (row,) = arena.load(FIXTURES / "run.json").standings
    assert (row.mean, row.low, row.high) == pytest.approx(
        (stats["mean"], stats["low"], stats["high"]), abs=1e-4
    )
    assert "No difference" in parley(f"replay {FIXTURES / 'run.json'} --match 3 random")
    assert "No difference" in parley(f"replay {FIXTURES / 'printed.json'} --match 1 random")


def test_its_seed_still_gives_a_comparison_the_same_games():
    again = arena.compare(
        ["linear"], against=["conceder", "random"], game="bargain", games=2, seed=3, rules={"case": "none"}
    )
    assert [each.scores for each in again.matches] == [
        each.scores for each in arena.load(FIXTURES / "run.json").matches
    ]


@pytest.mark.parametrize(("game", "issue"), [("bargain", "issue 1"), ("job-offer", "Salary")])
def test_progress_in_bargain_keeps_its_scenarios_though_new_ones_are_drawn_otherwise(parley, game, issue):  # noqa: F811
    shutil.copytree(FIXTURES / f"{game}-progress", "kept")
    released = json.loads((FIXTURES / f"{game}-progress.json").read_text())
    for out in ("migrated", "again"):
        parley(f"run linear boulware --game {game} --matches-per-pair 2 --resume kept --out {out}")
        matches = arena.load(out).matches
        assert [each.scores for each in matches] == released
        assert issue in matches[0].to_dict()["scenario"]["issues"]


@pytest.mark.parametrize("line", ["run tiring.py thirds", "test tiring.py"])
def test_a_folder_of_progress_is_carried_on(parley, monkeypatch, line):  # noqa: F811
    shutil.copy(FIXTURES / "tiring.py", ".")
    shutil.copytree(FIXTURES / f"{line.split()[0]}-progress", "kept")
    monkeypatch.setenv("STAMINA", "9")
    parley(f"{line} -n 4 --resume kept --out out")
    said = [row["message"] for row in arena.load("out").move_rows() if row["action"] == "accept"]
    assert sorted(said) == ["2", "2", "9", "9"] and "Verified: 4" in parley("verify out")


def test_a_backup_finds_no_damage(tmp_path):
    source = Path(shutil.copy(FIXTURES / "database.sqlite", tmp_path))
    backup = back_up(source, tmp_path / "copy.db")
    assert backup.matches and backup.damage == []
