"""Results as a whole: the export, the gradebook, and the debrief of a tournament or of a lesson's rounds."""

from bisect import bisect_right
from contextlib import suppress
from typing import Any, Literal

from msgspec import Raw, Struct
from msgspec.structs import replace
from starlette.responses import Response, StreamingResponse

from parley_protocol.debrief import Debrief
from parley_protocol.errors import Refusal
from parley_protocol.helpers.spreadsheets import write_csv
from parley_protocol.names import parse_match_id
from parley_protocol.records import MatchRecord
from parley_server.accounts.identities import Caller
from parley_server.debrief import debrief_rows
from parley_server.export.gradebook import gradebook
from parley_server.export.writer import export_chunks
from parley_server.gateway.routing import Call, Router, download_headers
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.requests import queries
from parley_server.referee.rulebook import Rulebook
from parley_server.runtime.tournaments import unpublished

router = Router()


_SEPARATORS = {"comma": ",", "semicolon": ";"}


class ExportQuery(Struct):
    format: Literal["jsonl", "csv"] = "jsonl"
    notes: bool = False
    """Include every entrant's private notes and the host's reasons, which makes the file unfit to publish."""
    separator: Literal["comma", "semicolon"] | None = None
    """Of the gradebook; by default the roster's. Semicolons go with decimal commas."""


@router.route("GET", "/api/tournaments/{id}/export", host_only=True)
async def export(call: Call, id: str, query: ExportQuery) -> Response:
    """JSON Lines with all that `parley verify` needs, or the gradebook as CSV."""
    if query.format == "csv":
        return await _gradebook(call, id, query)
    return await _stream(call, None, query.notes, f"{id}.jsonl")


@router.route("GET", "/api/tournaments/{id}/me/export")
async def export_my_matches(call: Call, id: str, caller: Caller) -> Response:
    """As the host's export, with only the matches and notes of the bearer of an entrant's token."""
    return await _stream(call, caller, True, f"{id}-mine.jsonl")


async def _stream(call: Call, caller: Caller | None, notes: bool, filename: str) -> Response:
    current = await call.ask(queries.get_state_and_info)
    chunks = export_chunks(call.services.store, call.services.plugins, current, caller, notes)
    return StreamingResponse(chunks, 200, download_headers(filename), "application/x-ndjson")


async def _gradebook(call: Call, id: str, query: ExportQuery) -> Response:
    roster = call.services.roster(id)
    rows = gradebook(await call.ask(queries.get_info, for_host=True), await roster.attendance())
    of_roster = next((place.separator for place in (await roster.places()).values()), ",")
    text = write_csv(rows, _SEPARATORS[query.separator] if query.separator else of_roster)
    return Response(text, headers=download_headers(f"{id}.csv"), media_type="text/csv")


class DebriefQuery(Struct):
    round: int | None = None
    """Every round that may be read, if left out."""


class SheetQuery(DebriefQuery):
    names: bool = True
    separator: Literal["comma", "semicolon"] = "comma"
    """Semicolons go with decimal commas."""


class Transcript(Struct):
    match: MatchRecord
    analysis: Any


async def _readable(call: Call, id: str) -> tuple[Recorder, range]:
    """A recorder that hides nothing, and the numbers of the rounds on which the caller may use it.

    Before the end the host reads any round that is over, and the class those that the host has opened.
    """
    current = await call.ask(queries.get_state_and_info)
    state, info = current.state, current.info
    if state.status == "finished":
        last = max(len(state.rounds), 1)
    elif call.is_host:
        last = len(state.rounds) - (info.played < info.scheduled)
    elif last := state.debriefed_rounds:
        holders = await call.services.identities.holders_in(id, call.token)
        if not any(state.is_student(each.name) for each in holders):
            raise unpublished(id)
    if last < 1:
        sooner = ", or until the host opens that of a round" if state.rounds else ""
        raise Refusal("conflict", f"the debrief shows private values, so it waits until {id} is over{sooner}")
    over = replace(state, status="finished")
    return Recorder(over, Rulebook(over, call.services.plugins)), range(1, last + 1)


async def _debrief(call: Call, id: str, round: int | None) -> Debrief:
    recorder, rounds = await _readable(call, id)
    if round is not None:
        _require_readable(recorder, round, rounds)
        rounds = range(round, round + 1)
    return await call.services.tournaments.derived.debrief(recorder, rounds)


def _require_readable(recorder: Recorder, round: int, readable: range) -> None:
    id, last = recorder.state.settings.id, max(len(recorder.state.rounds), 1)
    if not 1 <= round <= last:
        raise Refusal("not_found", f"{id} has no round {round}; its last is round {last}")
    if round not in readable:
        raise Refusal("conflict", f"the debrief of round {round} shows private values, and is not open yet")


@router.route("GET", "/api/matches/{id}/transcript")
async def get_transcript(call: Call, id: str) -> Transcript:
    """A match with its scenario, its scores and the game's analysis, for whoever may read its debrief."""
    tournament, number = parse_match_id(id)
    recorder, rounds = await _readable(call, tournament)
    starts = [each.first_match for each in recorder.state.rounds] or [0]
    _require_readable(recorder, bisect_right(starts, number), rounds)
    if not (log := await call.services.tournaments.stored_log(tournament, number)):
        raise Refusal("not_found", f"there is no finished match {id!r}")
    analysis = None
    # The match can still be read once its game has changed.
    with suppress(Refusal):
        analysis = Raw(await call.services.tournaments.derived.analysis(recorder, log))
    return Transcript(recorder.of_log(log), analysis)


@router.route("GET", "/api/tournaments/{id}/debrief")
async def get_debrief(call: Call, id: str, query: DebriefQuery) -> Debrief:
    """Once the tournament or a lesson's round is over, every match's outcome against what was possible."""
    return await _debrief(call, id, query.round)


@router.route("GET", "/api/tournaments/{id}/debrief.csv")
async def get_debrief_sheet(call: Call, id: str, query: SheetQuery) -> Response:
    """The debrief as CSV, with a row for each match."""
    rows = debrief_rows(await _debrief(call, id, query.round), query.names)
    text = write_csv(rows, _SEPARATORS[query.separator])
    return Response(text, headers=download_headers(f"{id}-debrief.csv"), media_type="text/csv")
