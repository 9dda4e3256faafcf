"""Results as files."""

from typing import Literal

from msgspec import Struct
from starlette.responses import Response, StreamingResponse

from parley_protocol.helpers.spreadsheets import write_csv
from parley_server.export.gradebook import gradebook
from parley_server.export.writer import Export
from parley_server.gateway.routes.entrants import NameQuery
from parley_server.gateway.routing import Call, Router
from parley_server.referee.requests import queries

router = Router()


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
    current = await call.services.tournaments.ask(id, queries.get_state_and_info)
    return _stream(
        Export(call.services.store, call.services.plugins, current, None, query.notes), f"{id}.jsonl"
    )


@router.route("GET", "/api/tournaments/{id}/me/export")
async def export_my_matches(call: Call, id: str, query: NameQuery) -> Response:
    """As the host's export, with only the matches and notes of the bearer of an entrant's token."""
    caller = await call.services.identities.identify_in(id, call.token, query.name)
    current = await call.services.tournaments.ask(id, queries.get_state_and_info)
    return _stream(
        Export(call.services.store, call.services.plugins, current, caller, notes=True), f"{id}-mine.jsonl"
    )


async def _gradebook(call: Call, id: str, query: ExportQuery) -> Response:
    tournaments, roster = call.services.tournaments, call.services.roster(id)
    seats = (await tournaments.recorder(id)).rulebook.seats
    attendance = await roster.attendance()
    rows = gradebook(await tournaments.ask(id, queries.get_info, for_host=True), attendance, seats)
    if query.separator:
        separator = ";" if query.separator == "semicolon" else ","
    else:
        separator = next((place.separator for place in (await roster.places()).values()), ",")
    return Response(write_csv(rows, separator), headers=download_headers(f"{id}.csv"), media_type="text/csv")


def _stream(export: Export, filename: str) -> Response:
    return StreamingResponse(
        export.chunks(), headers=download_headers(filename), media_type="application/x-ndjson"
    )


def download_headers(filename: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{filename}"', "cache-control": "no-store"}
