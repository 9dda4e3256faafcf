"""The host's controls."""

import asyncio
from typing import Annotated

from msgspec import Meta, Struct

from parley_protocol.errors import Refusal
from parley_protocol.names import HOUSE_PREFIX, clean_name, is_house, parse_match_id
from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import AuditLog, OneSidedPairs, Settings, TournamentInfo
from parley_server.gateway.routing import Call, Router
from parley_server.referee import controls
from parley_server.referee.entrants import Entrants, suggestion
from parley_server.referee.requests import Arguments, Request, queries

router = Router()


class Reasoned(Struct, kw_only=True):
    reason: Annotated[str, Meta(max_length=1_000)] = ""


class Named(Reasoned):
    name: str


class Admission(Named):
    role: str | None = None


class Muting(Reasoned):
    name: str | None = None
    """Everyone, if left out."""


class Ending(Reasoned):
    now: bool = False
    """Void a ladder's matches in play too."""


class Closing(Struct):
    closes_at: str | None
    """Null for no set time."""


async def control(
    call: Call,
    tournament: str,
    request: Request[Arguments, None],
    /,
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> TournamentInfo:
    await call.services.tournaments.ask(tournament, request, *args, **kwargs)
    return await call.services.tournaments.ask(tournament, queries.get_info, for_host=True)


@router.route("POST", "/api/tournaments", host_only=True, status=201)
async def create(call: Call, body: Settings) -> TournamentInfo:
    """Create a tournament, open for entrants."""
    tournaments = call.services.tournaments
    # It draws a scenario to try the rules, which can take a second.
    await tournaments.create(await asyncio.to_thread(tournaments.new_state, body))
    info = await tournaments.ask(body.id, queries.get_info, for_host=True)
    if body.uploads and (warning := (await get_sandbox(call)).warning):
        info.warnings.append(warning)
    return info


@router.route("POST", "/api/tournaments/{id}/start", host_only=True)
async def start(call: Call, id: str) -> TournamentInfo:
    """Close entry and start play."""
    await call.services.tournaments.start(id, await call.services.roster(id).revoked())
    return await call.services.tournaments.ask(id, queries.get_info, for_host=True)


@router.route("POST", "/api/tournaments/{id}/pause", host_only=True)
async def pause(call: Call, id: str, body: Reasoned) -> TournamentInfo:
    """Stop the clocks. Turns already sent can be answered; no new ones go out."""
    return await control(call, id, controls.pause, body.reason)


@router.route("POST", "/api/tournaments/{id}/resume", host_only=True)
async def resume(call: Call, id: str, body: Reasoned) -> TournamentInfo:
    """Go on after a pause."""
    return await control(call, id, controls.resume, body.reason)


@router.route("POST", "/api/tournaments/{id}/end", host_only=True)
async def end(call: Call, id: str, body: Ending) -> TournamentInfo:
    """End play. Matches in play are void, except that a ladder finishes them and then plays its final."""
    return await control(call, id, controls.end, body.reason, body.now)


@router.route("POST", "/api/tournaments/{id}/close-at", host_only=True)
async def close_at(call: Call, id: str, body: Closing) -> TournamentInfo:
    """Move the time at which a ladder closes."""
    return await control(call, id, controls.move_close, body.closes_at)


@router.route("POST", "/api/tournaments/{id}/publish", host_only=True)
async def publish(call: Call, id: str) -> TournamentInfo:
    """Show a finished lesson's case, names and results to anyone."""
    return await control(call, id, controls.publish)


@router.route("POST", "/api/tournaments/{id}/admit", host_only=True)
async def admit(call: Call, id: str, body: Admission) -> TournamentInfo:
    """Enter a name, or reinstate a disqualified one. After the end, play reopens for its matches."""
    name, role = clean_name(body.name), body.role
    if is_house(name):
        rule_set = (await call.services.tournaments.ask(id, queries.get_state)).settings.game
        traits = await call.services.house.require(name.removeprefix(HOUSE_PREFIX), rule_set)
        role = role or traits.role
    elif known := await call.services.identities.find(name):
        name = known.name
    else:
        attendance = await call.services.roster(id).attendance()
        hint = suggestion(name, (each.name for each in attendance.entrants))
        raise Refusal(
            "not_found", f"no bot has ever connected as {name!r}, and that name is on no roster{hint}"
        )
    return await control(call, id, controls.admit, name, role, body.reason)


@router.route("POST", "/api/tournaments/{id}/disqualify", host_only=True)
async def disqualify(call: Call, id: str, body: Named) -> TournamentInfo:
    """Remove an entrant. Its matches then count for nobody."""
    return await control(call, id, controls.disqualify, body.name, body.reason)


@router.route("POST", "/api/tournaments/{id}/mute", host_only=True)
async def mute(call: Call, id: str, body: Muting) -> TournamentInfo:
    """Hide an entrant's messages, or everyone's, from opponents and spectators."""
    return await control(call, id, Entrants.mute, body.name, True, body.reason)


@router.route("POST", "/api/tournaments/{id}/unmute", host_only=True)
async def unmute(call: Call, id: str, body: Muting) -> TournamentInfo:
    """Show messages again. What was said while muted stays hidden."""
    return await control(call, id, Entrants.mute, body.name, False, body.reason)


@router.route("POST", "/api/matches/{id}/void", host_only=True)
async def void(call: Call, id: str, body: Reasoned) -> MatchRecord:
    """Take a match, live or finished, out of the standings."""
    return await _rule_on(call, id, controls.void, body.reason)


@router.route("POST", "/api/matches/{id}/unvoid", host_only=True)
async def unvoid(call: Call, id: str, body: Reasoned) -> MatchRecord:
    """Count a match again that was voided after it had ended."""
    return await _rule_on(call, id, controls.unvoid, body.reason)


async def _rule_on(call: Call, match: str, ruling: Request[..., None], reason: str) -> MatchRecord:
    tournaments = call.services.tournaments
    tournament, number = parse_match_id(match)
    await tournaments.ask(
        tournament, ruling, number, await tournaments.stored_log(tournament, number), reason
    )
    return await tournaments.record_for_host(match)


@router.route("GET", "/api/tournaments/{id}/audit", host_only=True)
async def audit(call: Call, id: str) -> AuditLog:
    """Every entry and every use of a control, in order."""
    return AuditLog(list((await call.services.tournaments.ask(id, queries.get_state)).audit))


@router.route("GET", "/api/tournaments/{id}/one-sided", host_only=True)
async def one_sided(call: Call, id: str) -> OneSidedPairs:
    """Pairs whose deals are far more one-sided than either's others. One may be feeding the other."""
    return OneSidedPairs(await call.services.tournaments.ask_slow(id, queries.get_one_sided_pairs))


class Deleted(Struct):
    deleted: str


@router.route("DELETE", "/api/tournaments/{id}", host_only=True)
async def delete_tournament(call: Call, id: str) -> Deleted:
    """Remove a tournament for good, with its matches, roster, prompts and uploads. End it first."""
    if await call.services.tournaments.is_in_play(id):
        raise Refusal("conflict", f"{id} is in play; end it before you delete it")
    await call.services.roster(id).delete_with_tournament()
    return Deleted(id)


class Host(Struct):
    host: bool = True


@router.route("GET", "/api/host", host_only=True)
async def check_host_token(call: Call) -> Host:
    """Succeeds only with the host token, and changes nothing."""
    return Host()


class SignInCode(Struct):
    code: str


class HostToken(Struct):
    token: str


@router.route("POST", "/api/host/sign-in")
async def sign_in(call: Call, body: SignInCode) -> HostToken:
    """Trade the code in the link that `parley serve` printed for the host token. It works once."""
    return HostToken(call.services.identities.host_token_for(body.code))


class SandboxStatus(Struct):
    warning: str | None


@router.route("GET", "/api/host/sandbox", host_only=True)
async def get_sandbox(call: Call) -> SandboxStatus:
    """Why this server's own worker can't run uploads, if it can't."""
    return SandboxStatus(await asyncio.to_thread(call.services.upload_warning))
