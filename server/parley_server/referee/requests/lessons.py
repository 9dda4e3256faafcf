"""What a lesson asks of its tournament's referee."""

from parley_protocol.errors import Refusal
from parley_protocol.lessons import AWAY_SECONDS, CurrentRound, MySeat, PairProgress, SeatInMatch
from parley_protocol.names import is_house
from parley_server.referee.matches.match import Match
from parley_server.referee.requests.queries import record_of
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


def get_round(tournament: Tournament, for_host: bool) -> tuple[CurrentRound, int, int]:
    """The round with its pairs in play, and the span of positions at which the store has the rest."""
    state, settings, matches = tournament.state, tournament.settings, tournament.matches
    if not tournament.rulebook.format.in_rounds:
        raise Refusal("not_found", f"{settings.id} is a {settings.format}, which has no rounds")
    if settings.blind and not for_host:
        problem = f"{settings.id} is blind, so its pairs are shown only with the host token"
        raise Refusal("unauthorized", problem)
    # A round begins with no match in play, so the matches of earlier ones were all stored before its own.
    first = state.rounds[-1].first_match if state.rounds else 0
    pairs = [
        PairProgress(m.id, m.seats, len(m.plays), None, matches.thinking(m), _away(tournament, m))
        for m in matches.live.values()
    ]
    sitting_out, unseated = list(state.sitting_out), [name for name in state.unseated if not is_house(name)]
    is_drawn = (tournament.rulebook.case_at(first) or settings).scenario is None
    current = CurrentRound(len(state.rounds), pairs, sitting_out, state.latecomers, unseated, is_drawn)
    return current, first, tournament.played


def get_seat(tournament: Tournament, name: str) -> MySeat:
    """In the oldest of a name's matches in play. It holds a private view, so it is for that name alone."""
    sits_out = name in tournament.state.sitting_out
    match = next((each for each in tournament.matches.live.values() if name in each.deal.lineup), None)
    if match is None:
        return MySeat(None, sits_out, False, may_leave=_may_leave(tournament, name))
    seat = tournament.rulebook.seats[match.deal.lineup.index(name)]
    record = record_of(tournament, match)
    if tournament.settings.blind:
        record.seats = dict.fromkeys(record.seats, "") | {seat: name}
    # A turn whose clock is stopped has not been sent, so it is not yet there to answer.
    turn = dict(match.owed())[seat] if record.waiting.get(seat) is not None else None
    playing = SeatInMatch(record, seat, match.game.view(match.state, seat), turn)
    return MySeat(playing, sits_out, False, any(each != seat for each in _away(tournament, match)))


def _away(tournament: Tournament, match: Match) -> list[str]:
    availability, awake_since = tournament.availability, tournament.awake[0]
    return [
        seat
        for seat, name in match.seats.items()
        if not is_house(name) and (availability.seconds_away(name, awake_since) or 0) >= AWAY_SECONDS
    ]
