"""Streaming an export out of the store."""

from collections.abc import AsyncIterator, Container, Iterable
from itertools import dropwhile
from typing import get_args

import msgspec
from msgspec.structs import asdict, replace

from parley_protocol.plugins import Plugins
from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import AuditAction, AuditEntry, TournamentInfo
from parley_server.accounts.identities import Caller
from parley_server.export.lines import (
    Header,
    Interruption,
    MatchLine,
    checksum,
    decode_json,
    header_checksum,
)
from parley_server.referee.audit import has_happened
from parley_server.referee.matches.log import MatchLog, Stop
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.requests.queries import StateAndInfo
from parley_server.referee.state import Rulebook, TournamentState
from parley_server.referee.storage.snapshots import decode_log
from parley_server.runtime.pacing import TimeSlice
from parley_server.store import MatchFilter, Store

_MATCHES_PER_READ = 200
_ACTIONS = get_args(AuditAction)
_ACTIONS_SINCE_VERSION_1 = _ACTIONS[_ACTIONS.index("cap model calls") + 1 :]


class Export:
    """A tournament as it stood at one instant, however long the file takes to download."""

    def __init__(
        self, store: Store, plugins: Plugins, current: StateAndInfo, reader: Caller | None, notes: bool
    ) -> None:
        """An entrant, as `reader`, gets only their own matches and notes, and never the host's reasons."""
        state = current.state
        self._store = store
        self._recorder = Recorder(state, Rulebook(state, plugins), with_reasons=notes and reader is None)
        self._reader = reader
        self._notes = notes
        self._header = Header(
            version=_version(state, current.info),
            tournament=current.info,
            roles=state.entrants,
            fillers=state.fillers,
            finalists=state.finalists,
            fixed_scenario=state.settings.scenario is not None,
            scenario=state.settings.scenario if self._recorder.reveals_scenarios else None,
            in_play=current.in_play,
            audit=[
                entry if self._recorder.with_reasons else replace(entry, reason="")
                for entry in state.audit
                if reader is None or entry.action == "void"
            ],
            entrant=reader.name if reader else None,
            seed=state.settings.seed if state.status == "finished" else None,
            ranking_version=state.ranking_version,
            programs={
                name: program.sha256
                for name, program in state.programs.items()
                if program.sha256 and name in state.entrants and (reader is None or name == reader.name)
            },
        )
        self._header.checksum = header_checksum(msgspec.json.encode(self._header))

    async def chunks(self) -> AsyncIterator[bytes]:
        yield msgspec.json.encode(self._header) + b"\n"
        async for logs in self._pages():
            lines, time_slice = [], TimeSlice()
            for log in logs:
                lines.append(msgspec.json.encode(self._line(decode_log(log))) + b"\n")
                if not time_slice.has_time():
                    yield b"".join(lines)
                    lines.clear()
                    await time_slice.give_way_if_due()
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
        stop, record = log.stop, self._recorder.of_log(log, self._notes_of(log))
        line = MatchLine(
            **asdict(record),
            moves=self._moves(log) if self._recorder.reveals_scenarios else None,
            interruption=_interruption(stop, record) if stop else None,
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


def _interruption(stop: Stop, record: MatchRecord) -> Interruption:
    # An older log may hold the host's own words, which the record leaves out.
    return Interruption(
        stop.ending, record.reason if stop.ending == "void" else stop.reason, list(stop.seats)
    )


def _version(state: TournamentState, info: TournamentInfo) -> int:
    """Version 1 has one secret, deals no match again, ranks everyone and cuts a tie for the final."""
    roles = len(set(state.entrants.values()))
    needs_two = (
        any(entry.action in _ACTIONS_SINCE_VERSION_1 for entry in state.audit)
        or len(state.finalists) > state.settings.finalists * roles
        or any(row.provisional or row.without_final_score for row in info.standings)
        or any(_has_admission_after(state.audit, action) for action in ("disqualify", "final"))
    )
    return 2 if needs_two else 1


def _has_admission_after(audit: Iterable[AuditEntry], action: AuditAction) -> bool:
    return has_happened(dropwhile(lambda entry: entry.action != action, audit), "admit")
