"""Timelines that the host's rulings have overtaken, drawn again from the stored matches."""

import asyncio

from parley_protocol.tournaments import Timeline
from parley_server.referee.standings.timeline import RedrawnTimeline
from parley_server.referee.state import TournamentState
from parley_server.referee.storage.snapshots import decode_log
from parley_server.runtime.pacing import TimeSlice
from parley_server.store import MatchFilter, Store

_MATCHES_PER_READ = 200
_TOURNAMENTS_KEPT = 32


class RedrawnTimelines:
    """Each stored match is read once for each ruling, however many spectators ask."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: dict[tuple[str, float], RedrawnTimeline] = {}
        self._reading = asyncio.Lock()

    async def of(self, state: TournamentState) -> Timeline:
        key = tournament, _ = state.settings.id, state.created_at
        async with self._reading:
            redrawn = self._kept.pop(key, None)
            if redrawn is None or not redrawn.holds_for(state):
                redrawn = RedrawnTimeline(state)
            self._kept[key] = redrawn
            if len(self._kept) > _TOURNAMENTS_KEPT:
                del self._kept[next(iter(self._kept))]
            time_slice = TimeSlice()
            while rows := await self._store.matches(
                tournament, redrawn.played, _MATCHES_PER_READ, MatchFilter()
            ):
                for _, log in rows:
                    redrawn.add(decode_log(log))
                    await time_slice.give_way_if_due()
                if len(rows) < _MATCHES_PER_READ:
                    break
            return redrawn.timeline
