"""What commit c18c3ee stored must open whole. It made the fixtures, so never make them again.

replies.json holds what that release answered, by path, from database.sqlite.
"""

import asyncio
import json
import shutil
from pathlib import Path

import pytest

from parley_bots.classic import linear
from tests.support.live import HOST, live_server

FIXTURES = Path(__file__).with_name("fixtures")
REPLIES = json.loads((FIXTURES / "replies.json").read_text(encoding="utf-8"))
TOKENS = json.loads((FIXTURES / "roster-tokens.json").read_text(encoding="utf-8"))

# The release's wrong answers, corrected. It showed everyone the host's reason for voiding done.1,
REPLIES["/api/tournaments/done/matches"]["matches"][0]["reason"] = "voided by the host"
# kept that match in the timeline,
REPLIES["/api/tournaments/done/timeline"]["means"].update(
    bob=[None, 0.7, 0.7, 0.7, 0.725, 0.69, 0.69, 0.69],
    Zoë=[None, None, 0.63, 0.59, 0.59, 0.573333333333, 0.573333333333, 0.573333333333],
)
# and called a prompt ready that no worker plays.
REPLIES["/api/tournaments/class/roster"]["entrants"][1]["ready"] = False


def cut_to(shape, value):
    """`value` without the fields that were added since `shape` was saved."""
    if isinstance(shape, dict) and isinstance(value, dict):
        return {key: cut_to(shape[key], value[key]) for key in shape if key in value}
    if isinstance(shape, list) and isinstance(value, list) and len(shape) == len(value):
        return [cut_to(*pair) for pair in zip(shape, value, strict=True)]
    return value


@pytest.fixture
async def upgraded(tmp_path):
    async with live_server(shutil.copy(FIXTURES / "database.sqlite", tmp_path)) as server:
        yield server


async def test_the_database_gives_the_same_answers(upgraded):
    for path, released in REPLIES.items():
        reply = (await upgraded.http.get(path, headers=HOST)).json()
        assert cut_to(released, reply) == released, path


async def test_a_tournament_in_mid_play_goes_on_to_a_verified_end(upgraded, processes, tmp_path):
    await asyncio.gather(*[await upgraded.sdk_bot(name, linear, "midway") for name in ("cy", "di")])
    records = await upgraded.matches("midway")
    assert sorted((match["seats"]["A"], match["repeat"]) for match in records) == [
        (name, repeat) for name in ("cy", "di") for repeat in (0, 1)
    ]
    assert records[1]["history"][:2] == REPLIES["/api/matches/midway.1"]["history"]

    export = await upgraded.http.get("/api/tournaments/midway/export", headers=HOST)
    (tmp_path / "midway.jsonl").write_bytes(export.content)
    assert "Verified: 4" in (await asyncio.to_thread(processes.run, "verify", "midway.jsonl")).stdout


async def test_a_finished_tournament_exports_again_and_verifies(upgraded, processes, tmp_path):
    export = await upgraded.http.get("/api/tournaments/done/export", headers=HOST)
    (tmp_path / "done.jsonl").write_bytes(export.content)
    assert "Verified: 8" in (await asyncio.to_thread(processes.run, "verify", "done.jsonl")).stdout


async def test_roster_tokens_still_sign_in_and_read_their_prompts(upgraded):
    await upgraded.raw_bot("Łucja", join="class", token=TOKENS["Łucja"])
    as_omar = {"Authorization": f"Bearer {TOKENS['Omar']}"}
    prompt = await upgraded.http.get("/api/tournaments/class/prompt", headers=as_omar)
    assert prompt.json()["prompt"] == "Ask for two thirds."


def test_the_export_verifies_and_shows_its_void(processes):
    assert "Verified: 8 matches of done" in processes.run("verify", FIXTURES / "export.jsonl").stdout
    assert "Void: a power cut" in processes.run("inspect", FIXTURES / "export.jsonl", "--match", 1).stdout


def test_the_saved_run_opens_with_its_games_and_scores(processes):
    report = processes.run("inspect", FIXTURES / "run.json").stdout
    assert "Scores: linear -0.5, thirds -0.5" in report
    assert "linear 0.82" in report
    assert any(line.startswith(" Mean") and "0.160" in line for line in report.splitlines())
