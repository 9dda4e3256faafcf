"""The shell round the referee's core: it feeds in the bus and the clock, stores, then announces."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence, Set
from functools import partial
from typing import Any

import msgspec
from msgspec import Raw

from parley_protocol.errors import Refusal
from parley_protocol.names import HOUSE_PREFIX
from parley_protocol.plugins import Plugins
from parley_server.bus import Bus, Unsubscribe, topics
from parley_server.clock import PlayClock
from parley_server.referee.referee import Referee
from parley_server.referee.requests import Request
from parley_server.referee.saving import Write
from parley_server.store import Store, StoreError

logger = logging.getLogger(__name__)
_encode = msgspec.json.Encoder().encode
_decode_answers = msgspec.json.Decoder(topics.Answers).decode

_TICK_SECONDS = 0.05
_SLOW_COMMIT_SECONDS = 0.1
_RETRY_SECONDS = 1.0
_CHORES_SECONDS = 1.0
_KEEP_FINISHED_SECONDS = 60.0


class Node:
    def __init__(
        self, store: Store, bus: Bus, plugins: Plugins, clock: PlayClock, summon: Callable[[str], None]
    ) -> None:
        self.referee = Referee(plugins)
        self.trouble: str | None = None
        """Why play has stopped, while the store can't be written."""
        self._store = store
        self._bus = bus
        self._clock = clock
        self._summon = summon
        self._work = asyncio.Event()
        self._waiting: list[tuple[str, asyncio.Future[None]]] = []
        self._subscriptions: dict[str, list[Unsubscribe]] = {}
        self._last_asked: dict[str, float] = {}
        self._adopting = asyncio.Lock()
        bus.subscribe(topics.PRESENCE, self._on_presence)

    async def recover(self) -> None:
        """Take up every unfinished tournament that has no owner."""
        for tournament in await self._store.unowned():
            try:
                await self.adopt(tournament)
            except Refusal as refusal:
                logger.error("can't go on with %s: %s", tournament, refusal.message)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._commit_forever())
            tasks.create_task(self._tick_forever())
            tasks.create_task(self._tidy_forever())

    async def adopt(self, tournament: str) -> bool:
        async with self._adopting:
            if tournament in self.referee.tournaments:
                return True
            if not (saved := await self._store.acquire(tournament)):
                return False
            self._read_clock()
            try:
                self.referee.load(saved)
            except Exception:
                await self._store.release(tournament)
                raise
            self._last_asked[tournament] = self.referee.floor.now
            self._subscriptions[tournament] = [
                self._bus.subscribe(topics.answers(tournament), partial(self._on_answers, tournament)),
                self._bus.serve(topics.requests(tournament), partial(self._on_request, tournament)),
            ]
            self._work.set()
            return True

    def summon_house_bots(self) -> None:
        for name in self.referee.missing_house_bots():
            self._summon(name.removeprefix(HOUSE_PREFIX))

    def _read_clock(self) -> None:
        self.referee.set_time(self._clock.now(), time.time())

    def _on_presence(self, payload: bytes) -> None:
        presence = msgspec.json.decode(payload, type=topics.Presence)
        self._read_clock()
        if presence.max_matches:
            self.referee.connect(presence.name, presence.session, presence.max_matches)
        else:
            self.referee.disconnect(presence.name, presence.session)
        self._work.set()

    def _on_answers(self, tournament: str, payload: bytes) -> None:
        batch = _decode_answers(payload)
        self._read_clock()
        self.referee.answer(tournament, batch.name, batch.answers, batch.run_by_host)
        self._work.set()

    async def _on_request(self, tournament: str, payload: bytes) -> bytes:
        try:
            question = msgspec.json.decode(payload, type=topics.Question)
            request: Request[Any] = msgspec.json.decode(question.request, type=Request.kinds[question.kind])
            if self.trouble:
                raise Refusal("unavailable", self.trouble)
            self._read_clock()
            self._last_asked[tournament] = self.referee.floor.now
            reply = Raw(_encode(request.apply(self.referee.tournaments[tournament])))
            # Even a read waits, since it may show moves that are not yet stored.
            stored = asyncio.get_running_loop().create_future()
            self._waiting.append((tournament, stored))
            self._work.set()
            await stored
        except Refusal as refusal:
            return _encode(topics.Verdict(Raw(b"null"), (refusal.code, refusal.message)))
        return _encode(topics.Verdict(reply))

    async def _commit_forever(self) -> None:
        while True:
            await self._work.wait()
            self._work.clear()
            self._read_clock()
            effects = self.referee.flush()
            waiting, self._waiting = self._waiting, []
            writes = [each.write for each in effects if each.write]
            lost = await self._commit(writes, waiting) if writes else frozenset()
            for each in effects:
                if each.tournament not in lost:
                    for name, messages in each.mail.items():
                        self._bus.publish(topics.to_bot(name), topics.pack_delivery(messages))
            for tournament in lost:
                self._drop(tournament)
            for tournament, stored in waiting:
                if tournament not in self.referee.tournaments:
                    _refuse(stored, f"{tournament} has moved to another node; try again")
                elif not stored.done():
                    stored.set_result(None)

    async def _commit(
        self, writes: Sequence[Write], waiting: list[tuple[str, asyncio.Future[None]]]
    ) -> Set[str]:
        """Keep trying, with the clocks stopped: nobody is charged for a slow or full disk."""
        self._clock.stop_after(_SLOW_COMMIT_SECONDS)
        while True:
            try:
                lost = await self._store.commit(writes)
                break
            except StoreError as error:
                trouble = f"play has stopped, and goes on by itself once the database can be written: {error}"
                if self.trouble is None:
                    logger.error("%s", trouble)
                self.trouble = trouble
                for _, stored in (*waiting, *self._waiting):
                    _refuse(stored, trouble)
                await asyncio.sleep(_RETRY_SECONDS)
        if self.trouble:
            logger.warning("the database can be written again, and play goes on")
            self.trouble = None
        self._clock.run()
        return lost

    async def _tick_forever(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            self._read_clock()
            self.referee.tick()
            self._work.set()

    async def _tidy_forever(self) -> None:
        while True:
            self.summon_house_bots()
            for identifier in list(self.referee.tournaments):
                if self._is_idle(identifier):
                    async with self._adopting:
                        if self._is_idle(identifier):
                            self._drop(identifier)
                            await self._store.release(identifier)
            await asyncio.sleep(_CHORES_SECONDS)

    def _is_idle(self, identifier: str) -> bool:
        tournament, now = self.referee.tournaments.get(identifier), self.referee.floor.now
        if tournament is None:
            return False
        if tournament.charter.status != "finished":
            self._last_asked[identifier] = now
        return now - self._last_asked[identifier] > _KEEP_FINISHED_SECONDS

    def _drop(self, tournament: str) -> None:
        for unsubscribe in self._subscriptions.pop(tournament):
            unsubscribe()
        del self._last_asked[tournament]
        self.referee.unload(tournament)


def _refuse(stored: asyncio.Future[None], message: str) -> None:
    if not stored.done():
        stored.set_exception(Refusal("unavailable", message))
