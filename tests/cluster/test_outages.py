"""A tournament across three `parley serve` processes, while everything that can fail does."""

import asyncio
import signal

import pytest

from parley_bots.classic import linear, thirds
from tests.support.balancer import balancer
from tests.support.live import HOST, Remote, until
from tests.support.metrics import scrape

STRATEGIES = {"ada": linear, "bob": thirds, "cy": linear, "di": thirds}
MATCHES = 6 * 60
# Each outage lasts longer than this, so a clock that ran on would cost someone a turn.
MOVE_SECONDS = 3


async def gauges(node):
    async with Remote(node.url) as remote:
        return await scrape(remote)


async def owner_among(nodes):
    for node in nodes:
        if (await gauges(node))["parley_matches_live"]:
            return node
    return None


@pytest.mark.slow
async def test_a_kill_a_freeze_and_two_restarts_lose_nothing_and_cost_nobody(
    processes, postgres, database, nats, tmp_path
):
    starting = (asyncio.to_thread(processes.serve, "--db", database, "--bus", nats.url) for _ in range(3))
    nodes = list(await asyncio.gather(*starting))
    in_rotation = [node.port for node in nodes]
    announced, changed, views, thinking_seconds = {}, [], {}, 0.1

    def thoughtful(strategy):
        async def bot(view, turn):
            views.setdefault(turn.match, []).append(view)
            await asyncio.sleep(thinking_seconds)
            return strategy(view)

        return bot

    def on_result(result):
        if announced.setdefault(result.match, result.scores) != result.scores:
            changed.append(result.match)

    async def play_goes_on():
        """More results than could have been on their way already."""
        target = len(announced) + 10
        await until(lambda: len(announced) >= target)

    async def take_out_owner(signal_number):
        owner = await until(lambda: owner_among(nodes))
        assert (await gauges(owner))["parley_bots_connected"] > 0
        owner.send_signal(signal_number)
        nodes.remove(owner)
        in_rotation.remove(owner.port)
        await until(lambda: owner_among(nodes))
        await play_goes_on()
        return owner

    async def restart(backend):
        backend.crash()
        await asyncio.sleep(MOVE_SECONDS + 0.5)
        await asyncio.to_thread(backend.start)
        await play_goes_on()

    async with balancer(in_rotation) as url, Remote(url) as front, Remote(nodes[0].url) as direct:
        await direct.create(matches_per_pair=MATCHES // 6, move_seconds=MOVE_SECONDS)
        bots = [
            await front.sdk_bot(name, thoughtful(strategy), max_matches=4, on_result=on_result)
            for name, strategy in STRATEGIES.items()
        ]
        await direct.control("start")
        await play_goes_on()

        await take_out_owner(signal.SIGKILL)

        sleeper = await take_out_owner(signal.SIGSTOP)
        async with Remote(sleeper.url) as waking:
            played = len(announced)
            first_read = waking.spawn(waking.info())
            sleeper.send_signal(signal.SIGCONT)
            assert (await first_read)["played"] >= played
            await play_goes_on()

            await restart(nats)
            await restart(postgres)

            thinking_seconds = 0
            await asyncio.gather(*bots)
            info, records = await waking.info(), await waking.matches()
            export = await waking.http.get("/api/tournaments/t/export", headers=HOST)

    assert (info["status"], info["played"], info["scheduled"]) == ("finished", MATCHES, MATCHES)
    assert len({(*each["seats"].values(), each["repeat"]) for each in records}) == len(records) == MATCHES
    stored = {record["id"]: record for record in records}
    assert not changed and {match: stored[match]["scores"] for match in announced} == announced
    assert [(row["faults"], row["forfeits"]) for row in info["standings"]] == [(0, 0)] * 4
    for match, seen in views.items():
        assert all(view.values == stored[match]["scenario"]["values"][view.seat] for view in seen)
    (tmp_path / "export.jsonl").write_bytes(export.content)
    processes.run("verify", "export.jsonl")
    assert "Traceback" not in (tmp_path / "server.log").read_text()
