"""The server's own trouble costs bots nothing, and what it keeps stays bounded."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from parley_server.runtime.clock import PlayClock
from tests.support.live import live_server, until


class Wall:
    """Stands in for `time.monotonic`."""

    seconds = 0.0

    def __call__(self):
        return self.seconds


@pytest.fixture
async def in_play(tmp_path):
    """A server with its real clock on a wall that the test moves, and one bot that owes a 10 s turn."""
    wall = Wall()
    async with live_server(tmp_path / "parley.db", clock=PlayClock(wall)) as live:
        await live.create(matches_per_pair=1, move_seconds=10)
        ada, _ = await live.raw_bot("ada"), await live.raw_bot("bob")
        await live.control("start")
        yield live, wall, ada, await ada.expect("turn")


async def first_turn_once_played(live, bot, turn):
    await bot.move(turn, action="reject")

    async def turns():
        return (await live.get(f"/api/matches/{turn['match']}"))["turns"]

    return (await until(turns))[0]


async def test_a_frozen_process_is_not_charged_to_bots(in_play):
    live, wall, ada, turn = in_play
    wall.seconds += 3_600
    assert await first_turn_once_played(live, ada, turn) == {"seat": "A", "ms": 500}


async def test_a_slow_commit_is_not_charged_to_bots(in_play, monkeypatch):
    live, wall, ada, turn = in_play
    store = live.server.services.store
    commit = store.commit

    async def take_a_minute(*arguments):
        monkeypatch.setattr(store, "commit", commit)
        for _ in range(240):
            wall.seconds += 0.25
            live.clock.now()
            await asyncio.sleep(0)
        return await commit(*arguments)

    monkeypatch.setattr(store, "commit", take_a_minute)
    await live.info()
    assert wall.seconds == 60
    assert await first_turn_once_played(live, ada, turn) == {"seat": "A", "ms": 100}


async def test_the_journal_is_compacted_as_play_goes_on(live):
    await live.create(matches_per_pair=100, concurrency=1)
    enough, moves = asyncio.Event(), 0

    async def wordy(view, turn):
        nonlocal moves
        if (moves := moves + 1) > 200:
            enough.set()
            await asyncio.Future()
        turn.note = "x" * 8_000
        return {"action": "reject"}

    for name in ("ada", "bob"):
        await live.sdk_bot(name, wordy)
    await live.control("start")
    await enough.wait()
    with closing(sqlite3.connect(live.server.options.db)) as database:
        (kept,) = database.execute("SELECT total(length(page)) FROM journal").fetchone()
    assert kept < 200 * 8_000 / 2


async def test_a_practice_ends_once_its_guest_has_been_gone_for_a_while(live):
    bot = await live.raw_bot("ada", join=None)
    await bot.send(type="practice", matches=1_000, move_seconds=60)
    practice = (await bot.skip_to("joined"))["tournament"]
    # The wait starts again when the house bot connects, and a turn shows that it has.
    await bot.skip_to("turn")
    await bot.socket.close()
    await until(lambda: "ada" not in live.server.services.node.referee.presence.connected)

    live.clock.advance(59)
    assert (await live.info(practice))["status"] == "running"
    live.clock.advance(2)

    async def is_over():
        return (await live.info(practice))["status"] == "finished"

    await until(is_over)
