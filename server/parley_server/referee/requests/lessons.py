"""What a lesson asks of its tournament's referee."""

from msgspec import Struct

from parley_protocol.lessons import PairProgress, SeatInMatch
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.requests import Request
from parley_server.referee.tournament import Tournament


class PairAgain(Request[None]):
    round: int | None

    def apply(self, tournament: Tournament) -> None:
        tournament.rounds.pair_again(self.round)


class CallTime(Request[None]):
    def apply(self, tournament: Tournament) -> None:
        tournament.rounds.call_time()


class SeatLatecomers(Request[None]):
    def apply(self, tournament: Tournament) -> None:
        tournament.rounds.seat_latecomers()


class Replace(Request[None]):
    name: str
    reason: str

    def apply(self, tournament: Tournament) -> None:
        tournament.rounds.replace(tournament.entrants.find(self.name), self.reason)


class BringBack(Request[None]):
    name: str
    reason: str

    def apply(self, tournament: Tournament) -> None:
        tournament.rounds.bring_back(tournament.entrants.find(self.name), self.reason)


class RoundInPlay(Struct):
    """The current round, without its finished matches, which the store has."""

    live: list[PairProgress]
    played: int
    latecomers: list[str]


class GetRoundInPlay(Request[RoundInPlay]):
    def apply(self, tournament: Tournament) -> RoundInPlay:
        matches = tournament.matches
        live = [
            PairProgress(match.id, match.seats, len(match.plays), None, matches.thinking(match))
            for match in matches.live.values()
        ]
        return RoundInPlay(live, tournament.played, tournament.rounds.seating.latecomers)


class GetLiveSeat(Request[SeatInMatch | None]):
    """The oldest of a name's matches in play. It holds a private view, so it is for that name alone."""

    name: str

    def apply(self, tournament: Tournament) -> SeatInMatch | None:
        match = next(
            (each for each in tournament.matches.live.values() if self.name in each.deal.lineup), None
        )
        if match is None:
            return None
        seat = tournament.rulebook.seats[match.deal.lineup.index(self.name)]
        record = Recorder(tournament.state, tournament.rulebook).of_match(match)
        record.waiting = tournament.matches.waiting(match)
        if tournament.settings.blind:
            record.seats = dict.fromkeys(record.seats, "") | {seat: self.name}
        # A turn whose clock is stopped has not been sent, so it is not yet there to answer.
        turn = dict(match.owed())[seat] if record.waiting.get(seat) is not None else None
        return SeatInMatch(record, seat, match.game.view(match.state, seat), turn)
