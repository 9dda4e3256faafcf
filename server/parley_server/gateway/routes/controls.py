"""The host's controls."""

import asyncio
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from parley_protocol.errors import Refusal
from parley_protocol.names import HOUSE_PREFIX, clean_name, is_house, parse_match_id
from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import AuditLog, OneSidedPairs, Settings, TournamentInfo
from parley_server.gateway.routing import Call, Router
from parley_server.referee import controls
from parley_server.referee.creation import new_case
from parley_server.referee.entrants import Entrants, suggestion
from parley_server.referee.requests import Request, queries
from parley_server.referee.scheduling.rounds import Rounds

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


class NextRound(Struct):
    round: int | None = None
    """The number that it is to have. With it, a request that is sent twice begins one round."""
    swap: bool = False
    """Everyone takes the other role."""
    scenario: Any = None
    """A new case, as for the setting of this name. Without one, a drawn case is drawn afresh."""
    game: str | None = None
    """A rule set of the same game to take the new case from, such as `job-offer`."""


class MoreTime(Struct):
    minutes: Annotated[float, Meta(gt=0, le=24 * 60)]


async def _info(call: Call) -> TournamentInfo:
    return await call.ask(queries.get_info, for_host=True)


def _add_control(action: str, request: Request[..., None], fields: type[Struct] | None, summary: str) -> None:
    """For a control that is one request, whose arguments are the `fields` of the body."""

    async def control(call: Call, body: Struct | None = None) -> TournamentInfo:
        await call.ask(request, **(asdict(body) if body else {}))
        return await _info(call)

    # The router and the OpenAPI document read these.
    control.__annotations__ = {"return": TournamentInfo} | ({"body": fields} if fields else {})
    control.__doc__ = summary
    router.route("POST", f"/api/tournaments/{{id}}/{action}", host_only=True)(control)


_CONTROLS: list[tuple[str, Request[..., None], type[Struct] | None, str]] = [
    ("pause", controls.pause, Reasoned, "Stop the clocks and new turns. Those sent can still be answered."),
    ("resume", controls.resume, Reasoned, "Go on after a pause."),
    ("end", controls.end, Ending, "End play. Live matches are void, but a ladder plays them and a final."),
    ("close-at", controls.move_close, Closing, "Move the time at which a ladder closes."),
    ("publish", controls.publish, None, "Show a finished lesson's case, names and results to anyone."),
    ("disqualify", controls.disqualify, Named, "Remove an entrant. Its matches then count for nobody."),
    ("mute", Entrants.mute, Muting, "Hide one entrant's messages, or all, from opponents and spectators."),
    ("unmute", Entrants.unmute, Muting, "Show messages again. What was said while muted stays hidden."),
    ("add-time", Rounds.add_time, MoreTime, "Give the current round more minutes."),
    ("call-time", Rounds.call_time, None, "End the round's matches with no deal, as at the deadline."),
    ("open-debrief", Rounds.open_debrief, None, "Call time and show the debrief, whose cases can't recur."),
    ("seat-latecomers", Rounds.seat_latecomers, None, "Pair those who have had no seat in this round."),
    ("replace", Rounds.replace, Named, "Leave an entrant out. Their partner restarts with a house bot."),
    ("bring-back", Rounds.bring_back, Named, "Pair an entrant who was left out, from the next round."),
]
for _control in _CONTROLS:
    _add_control(*_control)


@router.route("POST", "/api/tournaments", host_only=True, status=201)
async def create(call: Call, body: Settings) -> TournamentInfo:
    """Create a tournament, open for entrants."""
    tournaments = call.services.tournaments
    # It draws a scenario to try the rules, which can take a second.
    await tournaments.create(await asyncio.to_thread(tournaments.new_state, body))
    info = await tournaments.ask(body.id, queries.get_info, for_host=True)
    if body.uploads and (warning := await asyncio.to_thread(call.services.upload_warning)):
        info.warnings.append(warning)
    return info


@router.route("POST", "/api/tournaments/{id}/start", host_only=True)
async def start(call: Call, id: str) -> TournamentInfo:
    """Close entry and start play."""
    await call.services.tournaments.start(id, await call.services.roster(id).revoked())
    return await _info(call)


@router.route("POST", "/api/tournaments/{id}/admit", host_only=True)
async def admit(call: Call, id: str, body: Admission) -> TournamentInfo:
    """Enter a name, or reinstate a disqualified one. After the end, play reopens for its matches."""
    name, role = clean_name(body.name), body.role
    if is_house(name):
        rule_set = (await call.ask(queries.get_state)).settings.game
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
    await call.ask(controls.admit, name, role, body.reason)
    return await _info(call)


@router.route("POST", "/api/tournaments/{id}/pair-again", host_only=True)
async def pair_again(call: Call, body: NextRound) -> TournamentInfo:
    """Call time on any match in play, and begin another round with new partners."""
    case = None
    if body.game or body.scenario is not None:
        state = await call.ask(queries.get_state)
        case = await asyncio.to_thread(new_case, state, call.services.plugins, body.game, body.scenario)
    await call.ask(Rounds.pair_again, body.round, body.swap, case)
    return await _info(call)


@router.route("POST", "/api/matches/{id}/void", host_only=True)
async def void(call: Call, id: str, body: Reasoned) -> MatchRecord:
    """Take a match, live or finished, out of the standings."""
    return await _rule_on(call, id, controls.void, body.reason)


@router.route("POST", "/api/matches/{id}/unvoid", host_only=True)
async def unvoid(call: Call, id: str, body: Reasoned) -> MatchRecord:
    """Count a match again that was voided after it had ended."""
    return await _rule_on(call, id, controls.unvoid, body.reason)


async def _rule_on(call: Call, match: str, ruling: Request[..., None], reason: str) -> MatchRecord:
    tournaments, (tournament, number) = call.services.tournaments, parse_match_id(match)
    await call.ask(ruling, number, await tournaments.stored_log(tournament, number), reason)
    return await tournaments.record_for_host(match)


@router.route("GET", "/api/tournaments/{id}/audit", host_only=True)
async def audit(call: Call) -> AuditLog:
    """Every entry and every use of a control, in order."""
    return AuditLog(list((await call.ask(queries.get_state)).audit))


@router.route("GET", "/api/tournaments/{id}/one-sided", host_only=True)
async def one_sided(call: Call, id: str) -> OneSidedPairs:
    """Pairs whose deals are far more one-sided than either's others. One may be feeding the other."""
    return OneSidedPairs(await call.services.tournaments.ask_slow(id, queries.get_one_sided_pairs))


class Deleted(Struct):
    deleted: str


@router.route("DELETE", "/api/tournaments/{id}", host_only=True)
async def delete_tournament(call: Call, id: str) -> Deleted:
    """Remove a tournament for good, with its matches, roster, prompts and uploads. End it first."""
    state = await call.services.tournaments.state_of(id)
    if state and state.status in ("running", "paused"):
        raise Refusal("conflict", f"{id} is in play; end it before you delete it")
    await call.services.roster(id).delete_with_tournament()
    return Deleted(id)
