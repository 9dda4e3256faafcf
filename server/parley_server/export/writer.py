"""Making an export's lines, and streaming them out of the store."""

from collections.abc import AsyncIterator, Container
from importlib.metadata import version

import msgspec
from msgspec.structs import asdict, replace

from parley_protocol.plugins import Plugins
from parley_server.accounts.identities import Caller
from parley_server.export.lines import (
    VERSION,
    Header,
    Interruption,
    LocalRun,
    MatchLine,
    decode_json,
    encoded,
)
from parley_server.referee.matches.log import MatchLog
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.requests.queries import StateAndInfo
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.storage.snapshots import decode_log
from parley_server.runtime.loading import stored_matches
from parley_server.store import MatchFilter, Store

_CHUNK_BYTES = 1 << 16


def header_of(
    recorder: Recorder, current: StateAndInfo, entrant: str | None = None, run: LocalRun | None = None
) -> Header:
    """For one `entrant`, it has only their own program, and of the audit log only the voids."""
    state = current.state
    return Header(
        version=VERSION,
        parley=version("parley-arena"),
        tournament=current.info,
        roles=dict(state.entrants),
        fillers=dict(state.fillers),
        finalists=list(state.finalists),
        fixed_scenario=state.repeats_scenarios,
        scenario=state.settings.scenario if recorder.reveals_scenarios else None,
        in_play=current.in_play,
        audit=[
            entry if recorder.with_reasons else replace(entry, reason="")
            for entry in state.audit
            if entrant is None or entry.action in ("void", "unvoid")
        ],
        entrant=entrant,
        seed=state.settings.seed if run or state.status == "finished" else None,
        ranking_version=state.ranking_version,
        programs={
            name: entry.sha256
            for name, entry in state.hosted.items()
            if entry.sha256 and name in state.entrants and entrant in (None, name)
        },
        versions={
            name: [each if entrant in (None, name) else replace(each, sha256=None) for each in played]
            for name, played in state.played_versions.items()
        },
        cases=[case if recorder.reveals_scenarios else replace(case, scenario=None) for case in state.cases],
        run=run,
    )


def line_of(recorder: Recorder, log: MatchLog, notes_of: Container[str]) -> MatchLine:
    stop, record = log.stop, recorder.of_log(log, notes_of)
    interruption = None
    if stop and stop.cause:
        # The record's reason leaves out any words of the host's own.
        reason = record.reason if stop.ending == "void" else stop.reason
        interruption = Interruption(stop.ending, reason, list(stop.seats), stop.cause)
    moves = _moves(recorder, log) if recorder.reveals_scenarios else None
    return MatchLine(**asdict(record), moves=moves, interruption=interruption)


async def export_chunks(
    store: Store, plugins: Plugins, current: StateAndInfo, reader: Caller | None, notes: bool
) -> AsyncIterator[bytes]:
    """The tournament as it stood at one instant, however long the file takes to download.

    An entrant, as `reader`, gets only their own matches and notes, and never the host's reasons.
    """
    state, info, names = current.state, current.info, (reader.name,) if reader else ()
    recorder = Recorder(state, Rulebook(state, plugins), with_reasons=notes and reader is None)
    chunk = bytearray(encoded(header_of(recorder, current, reader.name if reader else None)))
    async for position, stored in stored_matches(store, info.id, None, MatchFilter(names)):
        if position > info.played:
            break
        log = decode_log(stored)
        has_notes = log.deal.at >= reader.since if reader else notes
        chunk += encoded(line_of(recorder, log, (names or log.deal.lineup) if has_notes else ()))
        if len(chunk) >= _CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def _moves(recorder: Recorder, log: MatchLog) -> list[object]:
    """Exports get published, so what the host muted stays out of them."""
    rulebook = recorder.rulebook
    names = dict(zip(rulebook.seats, log.deal.lineup, strict=True))
    return [
        decode_json(
            msgspec.json.encode(rulebook.game.mute(rulebook.move_decoder.decode(play.move)))
            if play.muted or recorder.state.is_muted(names[play.seat])
            else play.move
        )
        for play in log.plays
    ]
