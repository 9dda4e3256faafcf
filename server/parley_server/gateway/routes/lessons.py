"""Lessons: people's seats, and the host's controls over rounds."""

import asyncio
from typing import Annotated, Any

import segno
from msgspec import Meta, Struct
from msgspec.structs import replace

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.lessons import CurrentRound, Invitation, MySeat, PairProgress, SeatInMatch
from parley_protocol.names import is_house, match_id, parse_match_id
from parley_protocol.rosters import Me
from parley_protocol.tournaments import TournamentInfo
from parley_server.gateway.routes.controls import Named, control
from parley_server.gateway.routes.entrants import NameQuery
from parley_server.gateway.routing import Call, Router
from parley_server.referee.creation import new_case
from parley_server.referee.matches.log import MatchLog
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.requests import lessons, queries
from parley_server.referee.scheduling.rounds import Rounds
from parley_server.referee.storage.snapshots import decode_log
from parley_server.store import MatchFilter

router = Router()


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


@router.route("GET", "/api/tournaments/{id}/invitation", for_anyone=True)
async def get_invitation(call: Call, id: str) -> Invitation:
    """The link at which people take their seats, with its QR code."""
    if not (await call.services.tournaments.ask(id, queries.get_state)).settings.people:
        raise Refusal("not_found", f"{id} is not open to people")
    url = f"{call.services.public_url or str(call.request.base_url).rstrip('/')}/join/{id}"
    return Invitation(url, ["".join(map(str, row)) for row in segno.make_qr(url, error="m").matrix])


@router.route("GET", "/api/tournaments/{id}/me/seat")
async def get_my_seat(call: Call, id: str, query: NameQuery) -> MySeat:
    """The match of the bearer of an entrant's token, with their private view and the turn that they owe."""
    caller = await call.services.identities.identify_in(id, call.token, query.name)
    seat = await call.services.tournaments.ask(id, lessons.get_live_seat, caller.name)
    live = seat.playing
    recorder = await call.services.tournaments.recorder(id)
    rows = await call.services.store.matches(id, None, 1, MatchFilter((caller.name,), newest_first=True))
    last = decode_log(rows[0][1]) if rows else None
    state, playing = recorder.state, live
    if last and not live and last.deal.at >= caller.since:
        playing = _finished_seat(recorder, last, caller.name)
    was_cut_short = last and last.stop and last.stop.cause == "replaced"
    lost_partner = live and last and was_cut_short and last.number >= state.rounds[-1].first_match
    sits_out = caller.name in state.sitting_out
    return MySeat(playing, sits_out, bool(lost_partner), seat.partner_is_away, seat.may_leave)


@router.route("POST", "/api/tournaments/{id}/me/leave")
async def leave(call: Call, id: str, query: NameQuery) -> Me:
    """Take the name of an entrant's token out, as after a typo. It must not have had a seat yet."""
    caller = await call.services.identities.identify_in(id, call.token, query.name)
    await call.services.tournaments.ask(id, lessons.leave, caller.name)
    return Me(caller.name, caller.roster)


def _finished_seat(recorder: Recorder, log: MatchLog, name: str) -> SeatInMatch:
    seat = recorder.rulebook.seats[log.deal.lineup.index(name)]
    # A game need not have a view of a match that is over.
    before_end = recorder.replay(replace(log, plays=log.plays if log.stop else log.plays[:-1], stop=None))
    view = recorder.rulebook.game.view(before_end.state, seat)
    return SeatInMatch(recorder.of_log(log, notes_of={name}), seat, view, None)


@router.route("GET", "/api/tournaments/{id}/round")
async def get_round(call: Call, id: str) -> CurrentRound:
    """How far each pair of the current round has come. In a blind tournament it needs the host token."""
    recorder = await call.services.tournaments.recorder(id)
    state, seats = recorder.state, recorder.rulebook.seats
    if not recorder.rulebook.format.in_rounds:
        raise Refusal("not_found", f"{id} is a {state.settings.format}, which has no rounds")
    if state.settings.blind and not call.is_host:
        raise Refusal("unauthorized", f"{id} is blind, so its pairs are shown only with the host token")
    in_play = await call.services.tournaments.ask(id, lessons.get_round_in_play)
    # A round begins with no match in play, so the matches of earlier ones were all stored before its own.
    first = state.rounds[-1].first_match if state.rounds else 0
    count = min(in_play.played - first, limits.PAGE_SIZE)
    finished = [
        PairProgress(
            match_id(id, log.number),
            dict(zip(seats, log.deal.lineup, strict=True)),
            len(log.plays),
            "void" if log.number in state.voided else log.ending,
            waiting={},
        )
        for _, packed in await call.services.store.matches(id, first, count, MatchFilter())
        for log in [decode_log(packed)]
    ]
    pairs = sorted(in_play.live + finished, key=lambda pair: parse_match_id(pair.match))
    unseated = [name for name in state.unseated if not is_house(name)]
    case = recorder.rulebook.case_at(first) or state.settings
    return CurrentRound(
        len(state.rounds), pairs, list(state.sitting_out), in_play.latecomers, unseated, case.scenario is None
    )


@router.route("POST", "/api/tournaments/{id}/pair-again", host_only=True)
async def pair_again(call: Call, id: str, body: NextRound) -> TournamentInfo:
    """Call time on any match in play, and begin another round with new partners."""
    case = None
    if body.game or body.scenario is not None:
        state = await call.services.tournaments.ask(id, queries.get_state)
        case = await asyncio.to_thread(new_case, state, call.services.plugins, body.game, body.scenario)
    return await control(call, id, Rounds.pair_again, body.round, body.swap, case)


@router.route("POST", "/api/tournaments/{id}/add-time", host_only=True)
async def add_time(call: Call, id: str, body: MoreTime) -> TournamentInfo:
    """Give the current round more minutes."""
    return await control(call, id, Rounds.add_time, body.minutes)


@router.route("POST", "/api/tournaments/{id}/open-debrief", host_only=True)
async def open_debrief(call: Call, id: str) -> TournamentInfo:
    """Call time, and show the class the debrief of the rounds so far. Their cases can't be played again."""
    return await control(call, id, Rounds.open_debrief)


@router.route("POST", "/api/tournaments/{id}/call-time", host_only=True)
async def call_time(call: Call, id: str) -> TournamentInfo:
    """End the round's matches with no deal, scored as at the deadline."""
    return await control(call, id, Rounds.call_time)


@router.route("POST", "/api/tournaments/{id}/seat-latecomers", host_only=True)
async def seat_latecomers(call: Call, id: str) -> TournamentInfo:
    """Pair those who have had no seat in this round."""
    return await control(call, id, Rounds.seat_latecomers)


@router.route("POST", "/api/tournaments/{id}/replace", host_only=True)
async def replace_entrant(call: Call, id: str, body: Named) -> TournamentInfo:
    """Leave an entrant out from now on. A partner in mid-match starts afresh with a house bot."""
    return await control(call, id, lessons.replace, body.name, body.reason)


@router.route("POST", "/api/tournaments/{id}/bring-back", host_only=True)
async def bring_back(call: Call, id: str, body: Named) -> TournamentInfo:
    """Pair an entrant who was left out again, from the next round."""
    return await control(call, id, lessons.bring_back, body.name, body.reason)
