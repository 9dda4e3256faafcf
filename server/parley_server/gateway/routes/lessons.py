"""Lessons: people's seats, and how far each pair has come."""

import segno
from msgspec.structs import replace

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.lessons import CurrentRound, Invitation, MySeat, PairProgress, SeatInMatch
from parley_protocol.names import match_id, parse_match_id
from parley_protocol.rosters import Me
from parley_server.accounts.identities import Caller
from parley_server.gateway.routing import Call, Router
from parley_server.referee.entrants import Entrants
from parley_server.referee.matches.log import MatchLog
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.requests import entries, queries
from parley_server.referee.storage.snapshots import decode_log
from parley_server.store import MatchFilter

router = Router()


@router.route("GET", "/api/tournaments/{id}/invitation", for_anyone=True)
async def get_invitation(call: Call, id: str) -> Invitation:
    """The link at which people take their seats, with its QR code."""
    if not (await call.ask(queries.get_state)).settings.people:
        raise Refusal("not_found", f"{id} is not open to people")
    url = f"{call.services.public_url or str(call.request.base_url).rstrip('/')}/join/{id}"
    return Invitation(url, ["".join(map(str, row)) for row in segno.make_qr(url, error="m").matrix])


@router.route("GET", "/api/tournaments/{id}/me/seat")
async def get_my_seat(call: Call, id: str, caller: Caller) -> MySeat:
    """The match of the bearer of an entrant's token, with their private view and the turn that they owe."""
    seat, recorder = await call.ask(entries.get_seat, caller.name), await call.recorder()
    rows = await call.services.store.matches(id, None, 1, MatchFilter((caller.name,), newest_first=True))
    last = decode_log(rows[0][1]) if rows else None
    if last and not seat.playing and last.deal.at >= caller.since:
        seat.playing = _finished_seat(recorder, last, caller.name)
    elif last and seat.playing and last.stop and last.stop.cause == "replaced":
        seat.lost_partner = last.number >= recorder.state.rounds[-1].first_match
    return seat


@router.route("POST", "/api/tournaments/{id}/me/leave")
async def leave(call: Call, caller: Caller) -> Me:
    """Take the name of an entrant's token out, as after a typo. It must not have had a seat yet."""
    await call.ask(Entrants.leave, caller.name)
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
    (current, first, last), recorder = await call.ask(queries.get_round, call.is_host), await call.recorder()
    count = min(last - first, limits.PAGE_SIZE)
    for _, packed in await call.services.store.matches(id, first, count, MatchFilter()):
        log = decode_log(packed)
        seats = dict(zip(recorder.rulebook.seats, log.deal.lineup, strict=True))
        ending = "void" if log.number in recorder.state.voided else log.ending
        current.pairs.append(PairProgress(match_id(id, log.number), seats, len(log.plays), ending, {}))
    current.pairs.sort(key=lambda pair: parse_match_id(pair.match))
    return current
