"""What is slow to work out from stored matches. It is kept, since a whole class asks for it at once."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from typing import Generic, TypeVar

import msgspec
from cachetools import LRUCache

from parley_protocol import limits
from parley_protocol.debrief import Debrief
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Timeline
from parley_server.debrief import Debriefing
from parley_server.referee.matches.log import MatchLog
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.standings.timeline import RedrawnTimeline
from parley_server.referee.state import TournamentState
from parley_server.referee.storage.snapshots import decode_log
from parley_server.runtime.loading import stored_matches
from parley_server.store import MatchFilter, Store

T = TypeVar("T")

_ANALYSES_BYTES = 32 << 20
_OVERHEAD_BYTES = 500
_DEBRIEFS = 8
_TIMELINES = 32
_MATCHES_PER_READ = 200


class Kept(Generic[T]):
    def __init__(self, room: int, size_of: Callable[[T], int] | None = None) -> None:
        self._values = LRUCache[Hashable, T](room, size_of)
        # Each busy thread more would leave the event loop a smaller share of the GIL.
        self._working = asyncio.Lock()

    async def get(self, key: Hashable, work_out: Callable[[], Awaitable[T]]) -> T:
        if key in self._values:
            return self._values[key]
        async with self._working:
            value = self._values[key] if key in self._values else await work_out()
            # One that is larger than the whole room is not kept.
            with suppress(ValueError):
                self._values[key] = value
            return value


class Derived:
    """Each key has the tournament's time of creation, since an id may be used again."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._analyses = Kept[bytes](_ANALYSES_BYTES, lambda analysis: len(analysis) + _OVERHEAD_BYTES)
        self._debriefs = Kept[Debrief](_DEBRIEFS)
        self._timelines = LRUCache[Hashable, RedrawnTimeline](_TIMELINES)
        self._redrawing = asyncio.Lock()

    async def analysis(self, recorder: Recorder, log: MatchLog) -> bytes:
        """As JSON."""
        state = recorder.state
        key = state.settings.id, state.created_at, log.number, tuple(state.muted)
        return await self._analyses.get(key, lambda: asyncio.to_thread(_analyse, recorder, log))

    async def debrief(self, recorder: Recorder, rounds: range) -> Debrief:
        """The caller sees to it that the rounds are over, and that the reader may see them."""
        state, tournament = recorder.state, recorder.state.settings.id
        if len(recorder.rulebook.seats) != 2:
            raise Refusal("not_found", f"a debrief needs a game with two seats, which {tournament} is not")
        key = tournament, state.created_at, len(state.audit), rounds
        return await self._debriefs.get(
            key, lambda: self._read_into(Debriefing(recorder.rulebook, rounds), tournament)
        )

    async def timeline(self, state: TournamentState) -> Timeline:
        """For one that the host's rulings have overtaken. Each match is read once for each ruling."""
        key = tournament, _ = state.settings.id, state.created_at
        async with self._redrawing:
            redrawn = self._timelines.get(key)
            if redrawn is None or not redrawn.holds_for(state):
                redrawn = self._timelines[key] = RedrawnTimeline(state)
            async for _, log in stored_matches(self._store, tournament, redrawn.played):
                redrawn.add(decode_log(log))
            return redrawn.timeline

    async def _read_into(self, debriefing: Debriefing, tournament: str) -> Debrief:
        most, after = limits.DEBRIEFED_MATCHES, 0
        if await self._store.matches(tournament, most, 1, MatchFilter()):
            raise Refusal("too_large", f"a debrief covers {most:,} matches at most; use the export")
        while rows := await self._store.matches(tournament, after, _MATCHES_PER_READ, MatchFilter()):
            await asyncio.to_thread(debriefing.add, (decode_log(log) for _, log in rows))
            after = rows[-1][0]
        return await asyncio.to_thread(debriefing.result)


def _analyse(recorder: Recorder, log: MatchLog) -> bytes:
    match = recorder.replay(log)
    if match.was_scored_otherwise:
        raise Refusal("conflict", f"the game has changed since {match.id}, so its analysis would not fit it")
    return msgspec.json.encode(recorder.rulebook.game.analyse(match.state))
