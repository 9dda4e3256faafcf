"""The public report of a finished tournament."""

import asyncio
from io import BytesIO

from starlette.responses import Response

from parley_arena.results.record import Results
from parley_arena.results.report import report_of
from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_server.export.lines import decode_match, read_export
from parley_server.export.writer import export_chunks
from parley_server.gateway.routing import Call, Router, download_headers
from parley_server.referee.requests import queries
from parley_server.runtime.derived import Kept
from parley_server.runtime.tournaments import unpublished

_REPORTS_KEPT = 4


def report_router() -> Router:
    """Anyone may ask, so one report is made at a time, and kept until the host's next ruling."""
    router, reports = Router(), Kept[bytes](_REPORTS_KEPT)

    @router.route("GET", "/api/tournaments/{id}/report")
    async def get_report(call: Call, id: str) -> Response:
        """Once the tournament is over, one HTML file of its results, with no notes or prompts."""
        if not await call.may_read():
            raise unpublished(id)
        current = await call.services.tournaments.ask(id, queries.get_state_and_info)
        if current.info.status != "finished":
            raise Refusal("conflict", f"the report shows private values, so it waits until {id} is over")
        if current.info.played > limits.DEBRIEFED_MATCHES:
            advice = "its host can export it, and give that file to parley report"
            raise Refusal(
                "too_large", f"a server reports on {limits.DEBRIEFED_MATCHES:,} matches at most; {advice}"
            )

        async def make() -> bytes:
            chunks = export_chunks(call.services.store, call.services.plugins, current, None, notes=False)
            return await asyncio.to_thread(_report_from, b"".join([chunk async for chunk in chunks]))

        page = await reports.get((id, current.state.created_at, len(current.state.audit)), make)
        return Response(page, headers=download_headers(f"{id}-report.html"), media_type="text/html")

    return router


def _report_from(content: bytes) -> bytes:
    export = read_export(BytesIO(content), "the export")
    lines = [decode_match(text) for _, text in export.lines]
    return report_of({export.header.tournament.game: Results(export.header, lambda: lines)})
