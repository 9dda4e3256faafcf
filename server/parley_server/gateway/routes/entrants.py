"""What an entrant may read with their own token."""

from msgspec import Struct
from msgspec.structs import asdict, replace

from parley_protocol.names import parse_match_id
from parley_protocol.records import MatchRecord, MyMatch, MyMatchPage, TurnRecord
from parley_protocol.rosters import Me, MyStatus
from parley_protocol.uploads import Upload
from parley_server.accounts.identities import Caller
from parley_server.gateway.match_lists import PageQuery, finished_page
from parley_server.gateway.routing import Call, Router
from parley_server.referee.entrants import Entrants
from parley_server.referee.hosted import HostedEntries
from parley_server.referee.requests import entries, queries, roster
from parley_server.referee.standings.ranking import why_left_out

router = Router()


class NameQuery(Struct):
    name: str | None = None
    """Needed only if several names share the token."""


class MyPageQuery(PageQuery):
    name: str | None = None


class SigningUp(Struct):
    name: str
    code: str | None = None
    role: str | None = None


@router.route("POST", "/api/tournaments/{id}/sign-up")
async def sign_up(call: Call, id: str, body: SigningUp) -> Me:
    """Enter with the entry code, under the bearer token. Joining and handing in then need no code."""
    tournaments, identities = call.services.tournaments, call.services.identities
    # First, so that a wrong code claims no name.
    await tournaments.ask(id, Entrants.check_code, body.code)
    caller = await identities.claim_in(id, call.token, body.name)
    await tournaments.ask(
        id, Entrants.enter, caller.name, body.role, await identities.credentials(id, caller, body.code)
    )
    return Me(caller.name, caller.roster)


@router.route("GET", "/api/me")
async def get_me(call: Call, query: NameQuery) -> Me:
    """The name that an entrant's bearer token belongs to. Asking claims no name."""
    caller = await call.services.identities.identify(call.token, query.name)
    return Me(caller.name, caller.roster)


@router.route("GET", "/api/tournaments/{id}/me", for_anyone=True)
async def get_my_status(call: Call, id: str, query: NameQuery) -> MyStatus:
    """Where the bearer of an entrant's token stands in a tournament."""
    caller = await call.services.identities.identify_in(id, call.token, query.name)
    name, info = caller.name, await call.services.tournaments.ask(id, queries.get_info)
    me, *_ = await call.services.tournaments.ask(id, roster.get_attendees, [name])
    me.roster = await call.services.identities.listing(id, name)
    versions = await versions_of(call, id, caller)
    me.upload = versions[-1] if versions and versions[-1].kind == "upload" else None
    standing = (
        next((row for row in info.standings if row.name == name), None) if await call.may_read(id) else None
    )
    may_submit = await call.services.tournaments.ask(
        id, HostedEntries.may_submit, name, me.roster == "listed"
    )
    return MyStatus(
        **asdict(me),
        tournament=id,
        status=info.status,
        standing=standing,
        may_submit=may_submit,
        versions=versions if info.endless else [],
    )


@router.route("GET", "/api/tournaments/{id}/me/matches")
async def list_my_matches(call: Call, id: str, query: MyPageQuery) -> MyMatchPage:
    """The finished matches of the bearer of an entrant's token, with their notes and which don't count."""
    caller = await call.services.identities.identify_in(id, call.token, query.name)
    page = await finished_page(call.services, id, replace(query, bot=caller.name), notes_of={caller.name})
    info = await call.services.tournaments.ask(id, queries.get_info)
    mine = [
        MyMatch(**asdict(_as_read_by(caller, record)), left_out=why_left_out(record, caller.name, info))
        for record in page.matches
    ]
    return MyMatchPage(mine, page.next)


@router.route("GET", "/api/matches/{id}/notes")
async def get_match_with_notes(call: Call, id: str, query: NameQuery) -> MatchRecord:
    """A match's record with private notes: every seat's for the host's token, or an entrant's own."""
    tournaments = call.services.tournaments
    if call.is_host:
        return await tournaments.record_for_host(id)
    caller = await call.services.identities.identify_in(parse_match_id(id)[0], call.token, query.name)
    return _as_read_by(caller, await tournaments.record(id, notes_of={caller.name}))


async def versions_of(call: Call, tournament: str, caller: Caller) -> list[Upload]:
    versions = await call.services.tournaments.ask(tournament, entries.get_versions, caller.name)
    # An older one belongs to whoever held the name before a roster took it.
    return [each for each in versions if each.submitted_at >= caller.since]


def _as_read_by(caller: Caller, record: MatchRecord) -> MatchRecord:
    if record.dealt_at >= caller.since:
        return record
    return replace(record, turns=[TurnRecord(turn.seat, turn.ms, turn.fault) for turn in record.turns])
