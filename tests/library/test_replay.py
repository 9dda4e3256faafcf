import asyncio
import json

import pytest

import parley_arena as arena
from parley_bots.classic import random
from tests.support.live import HOST

LATE_REJECTER = """
from parley_bots.classic import hardliner
from parley_sdk import reject

def bot(view):
    return reject() if view.round == 3 else hardliner(view)
"""


@pytest.mark.slow
def test_replay_names_the_first_move_that_differs(processes, tmp_path):
    results = arena.tournament({"mine": "hardliner", "other": "hardliner"}, matches_per_pair=1, seed=1)
    (tmp_path / "run.json").write_text(json.dumps(results.to_dict(), indent=1), encoding="utf-16")
    (tmp_path / "mine.py").write_text(LATE_REJECTER)
    said = processes.run("replay", "run.json", "--match", "local.0", "mine.py").stdout
    assert "mine in seat A" in said
    assert "first differ at turn 4, which is its move 3" in said
    assert 'Now:      {"action":"reject"}' in said
    assert "seat B" not in said

    said = processes.run("replay", "run.json", "--match", 0, "hardliner").stdout
    assert said.count("No difference: it makes the same moves, 5 in all") == 2
    assert "has no match '7'" in processes.run("replay", "run.json", "--match", 7, "thirds", status=1).stderr


async def test_an_export_gives_a_random_bot_the_luck_that_it_had(live, processes, tmp_path):
    await live.create(matches_per_pair=1, seed=8)
    bots = [await live.sdk_bot(name, random, seed=8) for name in ("ada", "bob")]
    await live.control("start")
    await asyncio.gather(*bots)
    (tmp_path / "t.jsonl").write_bytes(
        (await live.http.get("/api/tournaments/t/export", headers=HOST)).content
    )
    said = await asyncio.to_thread(processes.run, "replay", "t.jsonl", "--match", "t.0", "random")
    assert said.stdout.count("No difference") == 2
