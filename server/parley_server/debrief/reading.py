"""Debriefs, read out of the store."""

import asyncio

from parley_protocol import limits
from parley_protocol.debriefing import Debrief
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

    async def of(self, recorder: Recorder, round: int | None) -> Debrief:
        state = recorder.state
        tournament, rounds = state.settings.id, max(len(state.rounds), 1)
        if len(recorder.rulebook.seats) != 2:
            raise Refusal("not_found", f"a debrief needs a game with two seats, which {tournament} is not")
        if state.status != "finished":
            raise Refusal(
                "conflict", f"the debrief shows private values, so it waits until {tournament} is over"
            )
        if round is not None and not 1 <= round <= rounds:
            raise Refusal("not_found", f"{tournament} has no round {round}; its last is round {rounds}")
        key = tournament, state.created_at, len(state.audit), round
        if key not in self._kept:
            async with self._reading:
                self._kept[key] = self._kept.get(key) or await self._read(recorder, round)
                if len(self._kept) > _DEBRIEFS_KEPT:
                    del self._kept[next(iter(self._kept))]
        return self._kept[key]

    async def _read(self, recorder: Recorder, round: int | None) -> Debrief:
        tournament, debriefing, after = recorder.state.settings.id, Debriefing(recorder, round), 0
        if await self._store.matches(tournament, limits.DEBRIEFED_MATCHES, 1, MatchFilter()):
            raise Refusal(
                "too_large", f"a debrief covers {limits.DEBRIEFED_MATCHES:,} matches at most; use the export"
            )
        while rows := await self._store.matches(tournament, after, _MATCHES_PER_READ, MatchFilter()):
            await asyncio.to_thread(debriefing.add, (decode_log(log) for _, log in rows))
            after = rows[-1][0]
        return await asyncio.to_thread(debriefing.result)
