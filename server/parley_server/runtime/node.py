"""The shell round the referee's core: it feeds in the bus and the clock, stores, then announces."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from math import inf

import msgspec
from msgspec import Raw

from parley_protocol.errors import Refusal
from parley_protocol.names import HOUSE_PREFIX
from parley_protocol.plugins import Plugins
from parley_server.bus import Bus, NoResponder, Unsubscribe, topics
from parley_server.referee.referee import Referee
from parley_server.referee.requests import Outcome, Question
from parley_server.referee.scheduling.presence import Presence
from parley_server.referee.storage.snapshots import Write
from parley_server.referee.tournament import Effects, Tournament
from parley_server.runtime.clock import PlayClock, TimeSlice
from parley_server.runtime.loading import why_set_aside, with_results
from parley_server.store import Store, StoreError
from parley_server.telemetry.logs import log_event
from parley_server.telemetry.metrics import Metrics, PlayReporter

_encode = msgspec.json.Encoder().encode
_decode_answers = msgspec.json.Decoder(topics.Answers).decode

_TICK_SECONDS = 0.05
_DEALING_SECONDS = 0.03
_SLOW_COMMIT_SECONDS = 0.1
_RETRY_SECONDS = 1.0
_CHORES_SECONDS = 1.0
_KEEP_FINISHED_SECONDS = 60.0

_Waiting = list[tuple[str, asyncio.Future[Exception | None]]]
"""Requests whose replies wait for a commit: each one's tournament, and any error that replaces its reply."""


@dataclass
class _Holding:
    subscriptions: list[Unsubscribe]
    reporter: PlayReporter
    last_asked: float


class Node:
    def __init__(
        self,
        store: Store,
        bus: Bus,
        plugins: Plugins,
        clock: PlayClock,
        metrics: Metrics,
        start_house_bot: Callable[[str], None],
    ) -> None:
        self.referee = Referee(plugins)
        self.trouble: str | None = None
        """Why play has stopped, while the store can't be written."""
        self._store = store
        self._bus = bus
        self._clock = clock
        self._metrics = metrics
        self._start_house_bot = start_house_bot
        self._work = asyncio.Event()
        self._waiting: _Waiting = []
        self._holdings: dict[str, _Holding] = {}
        self._to_recheck: set[str] = set()
        self._uncounted_answers = 0
        self._adopting = asyncio.Lock()
        self._log_set_aside = cache(partial(log_event, "tournament set aside", logging.ERROR))

    async def recover(self) -> None:
        """Take up every unfinished tournament that has no owner."""
        for tournament in await self._store.unowned():
            try:
                with suppress(Refusal):
                    await self.adopt(tournament)
            except StoreError as error:
                self._log_set_aside(tournament=tournament, problem=str(error))

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._commit_forever())
            tasks.create_task(self._tick_forever())
            tasks.create_task(self._tidy_forever())

    async def adopt(self, tournament: str) -> bool:
        """False if it is unknown, or another node's. Raises `Refusal` if it can't be loaded."""
        async with self._adopting:
            if tournament in self._holdings:
                return True
            if not (saved := await self._store.acquire(tournament)):
                return False
            try:
                saved = await with_results(self._store, tournament, saved)
                loaded = await asyncio.to_thread(self.referee.read, saved)
                self._read_clock()
                state = self.referee.take_up(loaded).state
            except BaseException as error:
                await self._store.release(tournament)
                if isinstance(error, StoreError) or not isinstance(error, Exception):
                    raise
                self._log_set_aside(tournament=tournament, problem=f"{type(error).__name__}: {error}")
                raise Refusal("set_aside", f"{tournament} is set aside: {why_set_aside(error)}") from None
            subscriptions = [
                self._bus.subscribe(topics.answers(tournament), partial(self._on_answers, tournament)),
                self._bus.serve(topics.requests(tournament), partial(self._on_request, tournament)),
            ]
            reporter = PlayReporter(state, self._metrics)
            self._holdings[tournament] = _Holding(subscriptions, reporter, self.referee.presence.now)
            if state.kind == "tournament" and state.status != "finished":
                log_event("tournament loaded", tournament=tournament, status=state.status)
            self._work.set()
            return True

    def recheck_ownership(self, tournaments: Iterable[str]) -> None:
        """Have the next commit check that these are still ours. Only then is it safe to drop them."""
        self._to_recheck.update(tournaments)

    def amend_all(self, change: Callable[[Tournament], None]) -> None:
        self._read_clock()
        for tournament in self.referee.tournaments.values():
            change(tournament)
        self._work.set()

    def start_house_bots(self) -> None:
        for name in self.referee.missing_house_bots():
            self._start_house_bot(name.removeprefix(HOUSE_PREFIX))

    def on_presence(self, presence: Presence) -> None:
        self._read_clock()
        self.referee.on_presence(presence)
        self._work.set()

    def _read_clock(self) -> None:
        self.referee.set_time(self._clock.now(), self._clock.wall())

    def _on_answers(self, tournament: str, payload: bytes) -> None:
        batch = _decode_answers(payload)
        self._read_clock()
        self.referee.tournaments[tournament].answer(batch.name, batch.answers)
        self._uncounted_answers += len(batch.answers)
        self._work.set()

    async def _on_request(self, tournament: str, payload: bytes) -> bytes:
        if tournament not in self._holdings:
            raise NoResponder(tournament)
        try:
            if self.trouble:
                raise Refusal("unavailable", self.trouble)
            try:
                reply = await self._apply(tournament, payload)
            finally:
                # Even a read or a refusal waits: it may show what is not yet stored, or no longer ours.
                stored = asyncio.get_running_loop().create_future()
                self._waiting.append((tournament, stored))
                self._work.set()
                if error := await stored:
                    raise error
        except Refusal as refusal:
            return _encode(Outcome(refusal=(refusal.code, refusal.message)))
        return _encode(Outcome(reply))

    async def _apply(self, tournament: str, payload: bytes) -> Raw:
        self._read_clock()
        self._holdings[tournament].last_asked = self.referee.presence.now
        asked = self.referee.tournaments[tournament]
        reply = msgspec.json.decode(payload, type=Question).put_to(asked)
        if callable(reply):
            reply = await asyncio.to_thread(reply)
            if self.referee.tournaments.get(tournament) is not asked:
                raise NoResponder(tournament)
        return Raw(_encode(reply))

    async def _commit_forever(self) -> None:
        while True:
            await self._work.wait()
            self._work.clear()
            self._read_clock()
            dealing = TimeSlice(_DEALING_SECONDS)
            effects = self.referee.flush(dealing.has_time)
            if not dealing.has_time():
                self._work.set()
            waiting, self._waiting = self._waiting, []
            lost = await self._commit(effects, waiting)
            for each in effects:
                if each.tournament not in lost:
                    await self._announce(each)
            for tournament in lost & self._holdings.keys():
                log_event("tournament deleted, or taken over by another node", tournament=tournament)
                self._drop(tournament)
            for tournament, stored in waiting:
                _settle(stored, NoResponder(tournament) if tournament in lost else None)

    async def _commit(self, effects: Sequence[Effects], waiting: _Waiting) -> Set[str]:
        """Returns the tournaments that are no longer ours."""
        spoken_for = self._to_recheck | {each.tournament for each in effects} | {each[0] for each in waiting}
        if not spoken_for:
            return spoken_for
        self._to_recheck.clear()
        writes = [each.write for each in effects if each.write]
        for write in writes:
            self._holdings[write.tournament].reporter.before_commit()
        # Nobody is charged for a slow or full disk.
        self._clock.stop_after(_SLOW_COMMIT_SECONDS, "commit")
        started = time.monotonic()
        lost = await self._keep_trying(writes, spoken_for & self._holdings.keys(), waiting)
        if writes:
            self._metrics.commit_seconds.observe(time.monotonic() - started)
        self._clock.stop_after(inf, "commit")
        return lost

    async def _keep_trying(
        self, writes: Sequence[Write], spoken_for: Set[str], waiting: _Waiting
    ) -> Set[str]:
        while True:
            try:
                lost = await self._store.commit(writes, spoken_for)
                break
            except StoreError as error:
                trouble = f"play has stopped, and goes on by itself once the database can be written: {error}"
                if self.trouble is None:
                    log_event(trouble, logging.ERROR)
                self.trouble = trouble
                for _, stored in (*waiting, *self._waiting):
                    _settle(stored, Refusal("unavailable", trouble))
                await asyncio.sleep(_RETRY_SECONDS)
        if self.trouble:
            log_event("the database can be written again, and play goes on", logging.WARNING)
            self.trouble = None
        return lost

    async def _announce(self, effects: Effects) -> None:
        time_slice = TimeSlice()
        for name, messages in effects.mail.items():
            self._bus.publish(topics.to_bot(name), topics.pack_delivery(effects.tournament, messages))
            await time_slice.give_way_if_due()
        if effects.write and (holding := self._holdings.get(effects.tournament)):
            holding.reporter.after_commit(effects.write)

    async def _tick_forever(self) -> None:
        while True:
            due = time.monotonic() + _TICK_SECONDS
            await asyncio.sleep(_TICK_SECONDS)
            self._metrics.lag_seconds.observe(max(0, time.monotonic() - due))
            self._metrics.answers.inc(self._uncounted_answers)
            self._uncounted_answers = 0
            self._read_clock()
            self.referee.tick(TimeSlice(_DEALING_SECONDS).has_time)
            self._work.set()

    async def _tidy_forever(self) -> None:
        while True:
            self.start_house_bots()
            for identifier in list(self._holdings):
                if self._is_idle(identifier):
                    async with self._adopting:
                        if self._is_idle(identifier):
                            self._drop(identifier)
                            await self._store.release(identifier)
            await asyncio.sleep(_CHORES_SECONDS)

    def _is_idle(self, identifier: str) -> bool:
        holding, now = self._holdings.get(identifier), self.referee.presence.now
        if holding is None:
            return False
        if self.referee.tournaments[identifier].state.status != "finished":
            holding.last_asked = now
        return now - holding.last_asked > _KEEP_FINISHED_SECONDS

    def _drop(self, tournament: str) -> None:
        for unsubscribe in self._holdings.pop(tournament).subscriptions:
            unsubscribe()
        self.referee.unload(tournament)
        for asked_of, stored in self._waiting:
            if asked_of == tournament:
                _settle(stored, NoResponder(tournament))


def _settle(stored: asyncio.Future[Exception | None], error: Exception | None) -> None:
    if not stored.done():
        stored.set_result(error)
