"""The host's roster."""

import asyncio
from typing import Annotated

from msgspec import Meta, Struct

from parley_protocol import frames, limits
from parley_protocol.errors import Refusal
from parley_protocol.rosters import Attendance, Handout, RosterPreview
from parley_server.accounts.roster_file import RosterFile, read_roster
from parley_server.gateway.routes.controls import Named, Reasoned
from parley_server.gateway.routing import Call, Router

router = Router()


class UploadQuery(Struct):
    name_column: Annotated[str, Meta(max_length=1_000)] | None = None
    """The heading above the names, or several joined by `+`. By default the usual ones are sought."""
    encoding: str | None = None
    """Of a text file that is not Unicode, such as `windows-1250`."""
    sheet: str | None = None
    """Of a workbook that has several."""
    corrections: str = "{}"
    """A JSON object that gives other names to new rows, by their names in the file."""


class Tokens(Struct):
    tokens: list[str]


class Names(Reasoned):
    names: Annotated[list[str], Meta(min_length=1, max_length=limits.ENTRANTS)]


class Renaming(Struct):
    name: str
    to: str


async def _read(data: bytes, query: UploadQuery) -> RosterFile:
    try:
        return await asyncio.to_thread(read_roster, data, query.name_column, query.encoding, query.sheet)
    except ValueError as error:
        raise Refusal("bad_message", str(error)) from None


@router.route("POST", "/api/tournaments/{id}/roster", host_only=True)
async def upload_roster(call: Call, id: str, body: bytes, query: UploadQuery) -> Handout:
    """Add the names in a CSV file or a workbook, and close the tournament to others. Issued tokens stay."""
    corrections = frames.decode(query.corrections.encode(), dict[str, str])
    return await call.services.roster(id).upload(await _read(body, query), corrections)


@router.route("POST", "/api/tournaments/{id}/roster/handout", host_only=True)
async def handout(call: Call, id: str, body: Tokens) -> Handout:
    """The file for tokens that were issued earlier, with the names as they are now. It changes nothing."""
    return await call.services.roster(id).handout_of(body.tokens)


@router.route("POST", "/api/tournaments/{id}/roster/preview", host_only=True)
async def preview_roster(call: Call, id: str, body: bytes, query: UploadQuery) -> RosterPreview:
    """What an upload of this file would read. It changes nothing."""
    return await call.services.roster(id).preview(await _read(body, query))


@router.route("GET", "/api/tournaments/{id}/roster", host_only=True)
async def get_roster(call: Call, id: str) -> Attendance:
    """Who is listed, who has joined, and who is connected and ready. An open tournament has one too."""
    return await call.services.roster(id).attendance()


@router.route("POST", "/api/tournaments/{id}/revoke", host_only=True)
async def revoke(call: Call, id: str, body: Named) -> Attendance:
    """Void a name's token and cut the connection that uses it. Its matches still count."""
    await call.services.roster(id).revoke(body.name, body.reason)
    return await get_roster(call, id)


@router.route("POST", "/api/tournaments/{id}/reissue", host_only=True)
async def reissue(call: Call, id: str, body: Names) -> Handout:
    """New tokens for entrants or names on the roster, in place of lost or revoked ones."""
    return await call.services.roster(id).reissue(body.names, body.reason)


@router.route("POST", "/api/tournaments/{id}/rename", host_only=True)
async def rename(call: Call, id: str, body: Renaming) -> Attendance:
    """Before the start, correct a name on the roster. It keeps its token, its columns and its entry."""
    await call.services.roster(id).rename(body.name, body.to)
    return await get_roster(call, id)


@router.route("POST", "/api/tournaments/{id}/remove", host_only=True)
async def remove(call: Call, id: str, body: Names) -> Attendance:
    """Take names off the roster and out of the tournament: before the start, or before their first seat."""
    await call.services.roster(id).remove(body.names, body.reason)
    return await get_roster(call, id)
