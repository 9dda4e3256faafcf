"""What an entrant may read with their own token."""

from msgspec import Struct
from msgspec.structs import asdict, replace

from parley_protocol.records import MatchRecord, MyMatch, MyMatchPage, TurnRecord
from parley_protocol.rosters import Me, MyStatus
from parley_server.accounts.identities import Caller
from parley_server.gateway.match_lists import PageQuery, finished_matches
from parley_server.gateway.routing import Call, NameQuery, Router
from parley_server.referee.entrants import Entrants
from parley_server.referee.requests import entries, queries
from parley_server.referee.standings.ranking import why_left_out

router = Router()


class MyPageQuery(PageQuery):
    name: str | None = None


class SigningUp(Struct):
    name: str
    code: str | None = None
    role: str | None = None


@router.route("POST", "/api/tournaments/{id}/sign-up")
async def sign_up(call: Call, id: str, body: SigningUp) -> Me:
    """Enter with the entry code, under the bearer token. Joining and handing in then need no code."""
    identities = call.services.identities
    # First, so that a wrong code claims no name.
    await call.ask(Entrants.check_code, body.code)
    caller = await identities.claim_in(id, call.token, body.name)
    await call.ask(
        Entrants.enter, caller.name, body.role, await identities.credentials(id, caller, body.code)
    )
    return Me(caller.name, caller.roster)


@router.route("GET", "/api/me")
async def get_me(call: Call, query: NameQuery) -> Me:
    """The name that an entrant's bearer token belongs to. Asking claims no name."""
    caller = await call.services.identities.identify(call.token, query.name)
    return Me(caller.name, caller.roster)


@router.route("GET", "/api/tournaments/{id}/me", for_anyone=True)
async def get_my_status(call: Call, id: str, caller: Caller) -> MyStatus:
    """Where the bearer of an entrant's token stands in a tournament."""
    listing = await call.services.identities.listing(id, caller.name)
    return await call.ask(entries.get_status, caller.name, caller.since, listing)


@router.route("GET", "/api/tournaments/{id}/me/matches")
async def list_my_matches(call: Call, query: MyPageQuery, caller: Caller) -> MyMatchPage:
    """The finished matches of the bearer of an entrant's token, with their notes and which don't count."""
    info = await call.ask(queries.get_info)

    def as_mine(record: MatchRecord) -> MyMatch:
        left_out = why_left_out(record, caller.name, info)
        return MyMatch(**asdict(_as_read_by(caller, record)), left_out=left_out)

    return MyMatchPage(*await finished_matches(call, replace(query, bot=caller.name), as_mine, {caller.name}))


@router.route("GET", "/api/matches/{id}/notes")
async def get_match_with_notes(call: Call, id: str, query: NameQuery) -> MatchRecord:
    """A match's record with private notes: every seat's for the host's token, or an entrant's own."""
    tournaments = call.services.tournaments
    if call.is_host:
        return await tournaments.record_for_host(id)
    caller = await call.entrant(query.name)
    return _as_read_by(caller, await tournaments.record(id, notes_of={caller.name}))


def _as_read_by(caller: Caller, record: MatchRecord) -> MatchRecord:
    if record.dealt_at >= caller.since:
        return record
    return replace(record, turns=[TurnRecord(turn.seat, turn.ms, turn.fault) for turn in record.turns])
