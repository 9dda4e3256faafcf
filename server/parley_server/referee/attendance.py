"""What a roster asks of its tournament's referee."""

from parley_protocol.names import name_key
from parley_protocol.rosters import Attendee
from parley_server.referee.requests import Request
from parley_server.referee.tournament import Tournament


class CloseToRoster(Request[None]):
    added: int
    displaced: list[str]

    def apply(self, tournament: Tournament) -> None:
        tournament.entrants.close_to_roster(self.added, self.displaced)


class Remove(Request[None]):
    names: list[str]
    reason: str

    def apply(self, tournament: Tournament) -> None:
        tournament.entrants.remove(self.names, self.reason)


class Rename(Request[None]):
    old: str
    new: str

    def apply(self, tournament: Tournament) -> None:
        tournament.entrants.rename(self.old, self.new)


class GetAttendees(Request[list[Attendee]]):
    """These names, then every other entrant. The roster's own fields are left for it to fill in."""

    names: list[str]

    def apply(self, tournament: Tournament) -> list[Attendee]:
        entrants = {name_key(name): name for name in tournament.state.entrants}
        everyone = {name_key(name): name for name in self.names} | entrants
        return [_attendee(tournament, name) for name in everyone.values()]


def _attendee(tournament: Tournament, name: str) -> Attendee:
    state, presence, availability = tournament.state, tournament.presence, tournament.availability
    joined, disqualified = name in state.entrants, name in state.disqualified
    obstacle, program = availability.obstacle(name), state.programs.get(name)
    can_play = bool(program.works) if program else state.is_hosted(name) or availability.is_here(name)
    return Attendee(
        name=name,
        roster="unlisted",
        joined=joined,
        connected=presence.is_connected(name),
        ready=joined and can_play and not (obstacle or disqualified),
        obstacle=obstacle,
        prompted=name in state.prompted,
        uploaded=name in state.programs,
        disqualified=disqualified,
        playing=presence.bots[name].playing,
    )
