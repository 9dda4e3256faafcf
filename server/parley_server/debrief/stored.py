"""Debriefs, read out of the store."""

import asyncio

from parley_protocol import limits
from parley_protocol.debrief import Debrief
from parley_protocol.errors import Refusal
from parley_server.debrief.figures import Debriefing
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.storage.snapshots import decode_log
from parley_server.store import MatchFilter, Store

_MATCHES_PER_READ = 200
_DEBRIEFS_KEPT = 8


class Debriefs:
    """A whole class opens one at once, so it is kept until the host's next ruling."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: dict[tuple[object, ...], Debrief] = {}
        self._reading = asyncio.Lock()

    async def of(self, recorder: Recorder, rounds: range) -> Debrief:
        """The caller sees to it that the rounds are over, and that the reader may see them."""
        state, tournament = recorder.state, recorder.state.settings.id
        if len(recorder.rulebook.seats) != 2:
            raise Refusal("not_found", f"a debrief needs a game with two seats, which {tournament} is not")
        key = tournament, state.created_at, len(state.audit), rounds
        if key not in self._kept:
            async with self._reading:
                self._kept[key] = self._kept.get(key) or await self._read(recorder, rounds)
                if len(self._kept) > _DEBRIEFS_KEPT:
                    del self._kept[next(iter(self._kept))]
        return self._kept[key]

    async def _read(self, recorder: Recorder, rounds: range) -> Debrief:
        tournament, debriefing, after = recorder.state.settings.id, Debriefing(recorder, rounds), 0
        if await self._store.matches(tournament, limits.DEBRIEFED_MATCHES, 1, MatchFilter()):
            raise Refusal(
                "too_large", f"a debrief covers {limits.DEBRIEFED_MATCHES:,} matches at most; use the export"
            )
        while rows := await self._store.matches(tournament, after, _MATCHES_PER_READ, MatchFilter()):
            await asyncio.to_thread(debriefing.add, (decode_log(log) for _, log in rows))
            after = rows[-1][0]
        return await asyncio.to_thread(debriefing.result)
