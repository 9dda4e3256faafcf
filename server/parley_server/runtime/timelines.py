"""Timelines that the host's rulings have overtaken, drawn again from the stored matches."""

import asyncio

from cachetools import LRUCache

from parley_protocol.tournaments import Timeline
from parley_server.referee.standings.timeline import RedrawnTimeline
from parley_server.referee.state import TournamentState
from parley_server.referee.storage.snapshots import decode_log
from parley_server.runtime.loading import stored_matches
from parley_server.store import Store

_TOURNAMENTS_KEPT = 32


class RedrawnTimelines:
    """Each stored match is read once for each ruling, however many spectators ask."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept = LRUCache[tuple[str, float], RedrawnTimeline](_TOURNAMENTS_KEPT)
        self._reading = asyncio.Lock()

    async def of(self, state: TournamentState) -> Timeline:
        key = tournament, _ = state.settings.id, state.created_at
        async with self._reading:
            redrawn = self._kept.get(key)
            if redrawn is None or not redrawn.holds_for(state):
                redrawn = self._kept[key] = RedrawnTimeline(state)
            async for _, log in stored_matches(self._store, tournament, redrawn.played):
                redrawn.add(decode_log(log))
            return redrawn.timeline
