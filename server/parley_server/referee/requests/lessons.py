"""What a lesson asks of its tournament's referee."""

from msgspec import Struct

from parley_protocol.errors import Refusal
from parley_protocol.lessons import AWAY_SECONDS, PairProgress, SeatInMatch
from parley_protocol.names import is_house
from parley_server.referee.matches.match import Match
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.tournament import Tournament


def leave(tournament: Tournament, name: str) -> None:
    """A person takes their own name out."""
    if name not in tournament.state.entrants:
        return
    if not _may_leave(tournament, name):
        raise Refusal("conflict", f"only the host can take {name} out of {tournament.settings.id} now")
    tournament.entrants.remove([name], "left")


def _may_leave(tournament: Tournament, name: str) -> bool:
    """Removal forgets the host's rulings on a name, and what it handed in."""
    state = tournament.state
    has_record = any(name in names for names in (state.disqualified, state.muted, state.hosted))
    return state.settings.people and name in state.unseated and not has_record


def replace(tournament: Tournament, name: str, reason: str) -> None:
    tournament.rounds.replace(tournament.entrants.find(name), reason)


def bring_back(tournament: Tournament, name: str, reason: str) -> None:
    tournament.rounds.bring_back(tournament.entrants.find(name), reason)


class RoundInPlay(Struct):
    """The current round, without its finished matches, which the store has."""

    live: list[PairProgress]
    played: int
    latecomers: list[str]


def get_round_in_play(tournament: Tournament) -> RoundInPlay:
    matches = tournament.matches
    live = [
        PairProgress(
            match.id,
            match.seats,
            len(match.plays),
            None,
            matches.thinking(match),
            _away(tournament, match),
        )
        for match in matches.live.values()
    ]
    return RoundInPlay(live, tournament.played, tournament.state.latecomers)


class LiveSeat(Struct):
    playing: SeatInMatch | None
    partner_is_away: bool
    may_leave: bool


def get_live_seat(tournament: Tournament, name: str) -> LiveSeat:
    """The oldest of a name's matches in play. It holds a private view, so it is for that name alone."""
    match = next((each for each in tournament.matches.live.values() if name in each.deal.lineup), None)
    if match is None:
        return LiveSeat(None, False, _may_leave(tournament, name))
    seat = tournament.rulebook.seats[match.deal.lineup.index(name)]
    record = Recorder(tournament.state, tournament.rulebook).of_match(match)
    record.waiting = tournament.matches.waiting(match)
    if tournament.settings.blind:
        record.seats = dict.fromkeys(record.seats, "") | {seat: name}
    # A turn whose clock is stopped has not been sent, so it is not yet there to answer.
    turn = dict(match.owed())[seat] if record.waiting.get(seat) is not None else None
    playing = SeatInMatch(record, seat, match.game.view(match.state, seat), turn)
    return LiveSeat(playing, any(each != seat for each in _away(tournament, match)), False)


def _away(tournament: Tournament, match: Match) -> list[str]:
    availability, awake_since = tournament.availability, tournament.awake[0]
    return [
        seat
        for seat, name in match.seats.items()
        if not is_house(name) and (availability.seconds_away(name, awake_since) or 0) >= AWAY_SECONDS
    ]
