"""The debrief of a finished tournament."""

from typing import Literal

from msgspec import Struct
from starlette.responses import Response

from parley_protocol.debriefing import Debrief
from parley_protocol.helpers.spreadsheets import write_csv
from parley_server.debrief.sheet import debrief_rows
from parley_server.gateway.routes.exports import download_headers
from parley_server.gateway.routing import Call, Router

router = Router()


class DebriefQuery(Struct):
    round: int | None = None
    """Every round, if left out."""


class SheetQuery(DebriefQuery):
    names: bool = True
    separator: Literal["comma", "semicolon"] = "comma"
    """Semicolons go with decimal commas."""


@router.route("GET", "/api/tournaments/{id}/debrief")
async def get_debrief(call: Call, id: str, query: DebriefQuery) -> Debrief:
    """Once the tournament is over, every match's outcome against what was possible."""
    return await call.services.tournaments.debrief(id, query.round)


@router.route("GET", "/api/tournaments/{id}/debrief.csv")
async def get_debrief_sheet(call: Call, id: str, query: SheetQuery) -> Response:
    """The debrief as CSV, with a row for each match."""
    rows = debrief_rows(await call.services.tournaments.debrief(id, query.round), query.names)
    text = write_csv(rows, ";" if query.separator == "semicolon" else ",")
    return Response(text, headers=download_headers(f"{id}-debrief.csv"), media_type="text/csv")
