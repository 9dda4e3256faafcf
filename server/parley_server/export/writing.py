"""Streaming an export out of the store."""

import asyncio
import time
from collections.abc import AsyncIterator, Container

import msgspec
from msgspec.structs import asdict

from parley_protocol.plugins import Plugins
from parley_server.accounts.identities import Caller
from parley_server.export.lines import (
    VERSION,
    Header,
    Interruption,
    MatchLine,
    checksum,
    decode_json,
    header_checksum,
)
from parley_server.referee.log import MatchLog
from parley_server.referee.queries import StateAndInfo
from parley_server.referee.recorder import Recorder
from parley_server.referee.saving import decode_log
from parley_server.referee.state import Rulebook
from parley_server.store import MatchFilter, Store

_MATCHES_PER_READ = 200
# Replaying is pure Python, so a thread would hold the GIL and stall the event loop all the same.
_SECONDS_BETWEEN_PAUSES = 0.003


class Export:
    """A tournament as it stood at one instant, however long the file takes to download."""

    def __init__(
        self, store: Store, plugins: Plugins, current: StateAndInfo, reader: Caller | None, notes: bool
    ) -> None:
        """An entrant, as `reader`, gets only their own matches and notes."""
        state = current.state
        self._store = store
        self._recorder = Recorder(state, Rulebook(state, plugins))
        self._reader = reader
        self._notes = notes
        self._header = Header(
            version=VERSION,
            tournament=current.info,
            roles=state.entrants,
            fillers=state.fillers,
            finalists=state.finalists,
            fixed_scenario=state.settings.scenario is not None,
            scenario=state.settings.scenario if self._recorder.reveals_scenarios else None,
            in_play=current.in_play,
            audit=[entry for entry in state.audit if reader is None or entry.action == "void"],
            entrant=reader.name if reader else None,
            seed=state.settings.seed if state.status == "finished" else None,
        )
        self._header.checksum = header_checksum(msgspec.json.encode(self._header))

    async def chunks(self) -> AsyncIterator[bytes]:
        yield msgspec.json.encode(self._header) + b"\n"
        async for logs in self._pages():
            lines, paused_at = [], time.monotonic()
            for log in logs:
                lines.append(msgspec.json.encode(self._line(decode_log(log))) + b"\n")
                if time.monotonic() - paused_at > _SECONDS_BETWEEN_PAUSES:
                    await asyncio.sleep(0)
                    paused_at = time.monotonic()
            yield b"".join(lines)

    async def _pages(self) -> AsyncIterator[list[bytes]]:
        info, after = self._header.tournament, 0
        where = MatchFilter((self._reader.name,) if self._reader else ())
        while after < info.played and (
            rows := await self._store.matches(info.id, after, _MATCHES_PER_READ, where)
        ):
            yield [log for position, log in rows if position <= info.played]
            after = rows[-1][0]

    def _line(self, log: MatchLog) -> MatchLine:
        stop = log.stop
        line = MatchLine(
            **asdict(self._recorder.of_log(log, self._notes_of(log))),
            moves=self._moves(log) if self._recorder.reveals_scenarios else None,
            interruption=Interruption(stop.ending, stop.reason, list(stop.seats)) if stop else None,
        )
        line.checksum = checksum(line)
        return line

    def _notes_of(self, log: MatchLog) -> Container[str]:
        if self._reader:
            return (self._reader.name,) if log.deal.at >= self._reader.since else ()
        return log.deal.lineup if self._notes else ()

    def _moves(self, log: MatchLog) -> list[object]:
        """Exports get published, so what the host muted stays out of them."""
        rulebook, state = self._recorder.rulebook, self._recorder.state
        names = dict(zip(rulebook.seats, log.deal.lineup, strict=True))
        return [
            decode_json(
                msgspec.json.encode(rulebook.game.mute(rulebook.move_decoder.decode(play.move)))
                if play.muted or state.is_muted(names[play.seat])
                else play.move
            )
            for play in log.plays
        ]
