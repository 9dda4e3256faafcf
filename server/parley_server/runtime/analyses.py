"""Analyses of finished matches. One can take seconds, so each is worked out once, and one at a time."""

import asyncio

import msgspec
from cachetools import LRUCache

from parley_protocol.errors import Refusal
from parley_server.referee.matches.log import MatchLog
from parley_server.referee.matches.recorder import Recorder

_KEPT_BYTES = 32 << 20
_OVERHEAD_BYTES = 500


class Analyses:
    def __init__(self) -> None:
        self._kept = LRUCache[object, bytes](_KEPT_BYTES, lambda analysis: len(analysis) + _OVERHEAD_BYTES)
        # Each busy thread more would leave the event loop a smaller share of the GIL.
        self._working = asyncio.Lock()

    async def of(self, recorder: Recorder, log: MatchLog) -> bytes:
        """As JSON."""
        state = recorder.state
        key = state.settings.id, state.created_at, log.number, tuple(state.muted)
        if (kept := self._kept.get(key)) is not None:
            return kept
        async with self._working:
            if (analysis := self._kept.get(key)) is None:
                analysis = await asyncio.to_thread(_analyse, recorder, log)
                if len(analysis) < _KEPT_BYTES // 2:
                    self._kept[key] = analysis
            return analysis


def _analyse(recorder: Recorder, log: MatchLog) -> bytes:
    match = recorder.replay(log)
    if match.was_scored_otherwise:
        raise Refusal("conflict", f"the game has changed since {match.id}, so its analysis would not fit it")
    return msgspec.json.encode(recorder.rulebook.game.analyse(match.state))
