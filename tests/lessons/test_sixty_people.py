"""A whole class, on the real server, which is killed in mid-lesson."""

import asyncio
from contextlib import suppress
from random import Random

import httpx2
import pytest
from websockets.exceptions import WebSocketException

from tests.hosting.events import verified, when
from tests.lessons.support import pairs_in_play
from tests.support.live import Remote, token_of

NAMES = [f"student {number}" for number in range(60)]
OFFERS_BEFORE_ACCEPTING = 5


class Person:
    """Like the page, it reads its seat whenever the socket brings news, and signs in again if cut off."""

    def __init__(self, remote, name, on_move):
        self.seen = {}
        self._remote, self._name, self._on_move, self._rng = remote, name, on_move, Random(name)

    async def attend(self):
        while True:
            with suppress(OSError, WebSocketException, httpx2.TransportError):
                wire = await self._remote.raw_bot(self._name, join=None, max_matches=1)
                await wire.send(type="join", tournament="t")
                while (await wire.receive())["type"] != "finished":
                    await self._look(wire)
                return
            await asyncio.sleep(0.1)

    async def _look(self, wire):
        headers = {"Authorization": f"Bearer {token_of(self._name)}"}
        playing = (await self._remote.http.get("/api/tournaments/t/me/seat", headers=headers)).json()[
            "playing"
        ]
        if playing is None:
            return
        match, view = playing["match"], playing["view"]
        earlier = self.seen.get(match["id"], [])
        assert match["history"][: len(earlier)] == earlier
        self.seen[match["id"]] = match["history"]
        if playing["turn"] is not None:
            deal = {issue: self._rng.choice(options) for issue, options in view["issues"].items()}
            is_last = playing["turn"] >= OFFERS_BEFORE_ACCEPTING
            move = {"action": "accept"} if is_last else {"action": "propose", "deal": deal}
            await wire.move({"match": match["id"], "turn": playing["turn"]}, **move)
            self._on_move()


@pytest.mark.slow
async def test_sixty_people_keep_their_seats_and_their_moves_through_a_kill_in_each_round(processes):
    server, moves_until_kill, killed = processes.serve(), 0, asyncio.Event()

    def on_move():
        nonlocal moves_until_kill
        moves_until_kill -= 1
        if moves_until_kill == 0:
            server.kill()
            killed.set()

    async with Remote(server.url) as remote, Remote(server.url) as phones:
        await remote.create(game="job-offer", format="pairs", people=True, hold_open=True)
        people = [Person(phones, name, on_move) for name in NAMES]
        tasks = [phones.spawn(person.attend()) for person in people]
        await when(remote, lambda info: info["entrant_count"] == 60)
        for control in ("start", "pair-again"):
            moves_until_kill = 80
            await remote.control(control)
            await killed.wait()
            killed.clear()
            server.wait()
            server = processes.serve(port=server.port)
            await when(remote, lambda info: info["played"] == info["scheduled"])
            assert await pairs_in_play(remote) == []
        await remote.control("end")
        await asyncio.gather(*tasks)
        info, records = await verified(remote), {each["id"]: each for each in await remote.matches()}
        debrief = await remote.get("/api/tournaments/t/debrief")

    assert [(row["matches"], row["deals"], row["faults"]) for row in info["standings"]] == [(2, 2, 0)] * 60
    assert (debrief["deals"], len({tuple(match["seats"].values()) for match in debrief["matches"]})) == (
        60,
        60,
    )
    for person in people:
        assert len(person.seen) == 2
        assert all(records[match]["history"][: len(seen)] == seen for match, seen in person.seen.items())
