"""What survives `kill -9`."""

import asyncio

import pytest

from parley_bots.classic import linear, thirds
from tests.support.live import Remote


@pytest.mark.slow
async def test_three_kills_leave_every_match_whole_and_every_announcement_true(processes):
    server = processes.serve()
    seen_views, announced = {}, {}
    results_until_kill, kill_now = 0, asyncio.Event()

    def watching(strategy):
        async def bot(view, turn):
            seen_views.setdefault(turn.match, []).append(view)
            return strategy(view)

        return bot

    def on_result(result):
        nonlocal results_until_kill
        assert announced.setdefault(result.match, result.scores) == result.scores
        results_until_kill -= 1
        if results_until_kill == 0:
            server.kill()
            kill_now.set()

    async with Remote(server.url) as remote:
        await remote.create(matches_per_pair=100, move_seconds=120)
        strategies = {"ada": linear, "bob": thirds, "cy": linear}
        bots = [
            await remote.sdk_bot(name, watching(strategy), max_matches=8, on_result=on_result)
            for name, strategy in strategies.items()
        ]
        results_until_kill = 100
        await remote.control("start")
        for kills in (1, 2, 3):
            await kill_now.wait()
            kill_now.clear()
            server.wait()
            server = processes.serve(port=server.port)
            results_until_kill = 100 if kills < 3 else 0
        await asyncio.gather(*bots)
        info, records = await remote.info(), await remote.matches()

    assert (info["status"], info["played"], info["scheduled"]) == ("finished", 300, 300)
    assert len({(*record["seats"].values(), record["repeat"]) for record in records}) == len(records) == 300
    assert [row["matches"] for row in info["standings"]] == [200] * 3
    by_id = {record["id"]: record for record in records}
    assert seen_views.keys() == by_id.keys()
    assert {match: by_id[match]["scores"] for match in announced} == announced
    for match, views in seen_views.items():
        record = by_id[match]
        assert record["ending"] in ("deal", "no_deal")
        assert not any("fault" in turn for turn in record["turns"])
        for view in views:
            assert view.values == record["scenario"]["values"][view.seat]
            shown = [(entry.action, entry.keep) for entry in view.history]
            assert shown == [
                (entry["action"], entry.get("keep")) for entry in record["history"][: len(shown)]
            ]
