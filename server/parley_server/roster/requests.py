"""What a roster asks of its tournament's referee."""

from msgspec.structs import replace

from parley_protocol.errors import Refusal
from parley_protocol.names import name_key
from parley_protocol.rosters import Attendee
from parley_server.referee.requests import Request
from parley_server.referee.tournament import Tournament


class CloseToRoster(Request[None]):
    added: int
    displaced: list[str]

    def apply(self, tournament: Tournament) -> None:
        if tournament.charter.kind != "tournament":
            raise Refusal("conflict", f"{tournament.settings.id} is not a tournament, so it has no roster")
        tournament.settings = tournament.charter.settings = replace(tournament.settings, closed=True)
        tournament.amend("roster", f"{self.added} added")
        # Otherwise the worker would play a stranger's prompt in the student's name.
        displaced = set(map(name_key, self.displaced))
        for name in list(tournament.charter.prompted):
            if name_key(name) in displaced and tournament.charter.status == "open":
                del tournament.charter.prompted[name]
                tournament.amend("withdraw prompt", name)


class GetAttendees(Request[list[Attendee]]):
    """These names, then every other entrant. The roster's own fields are left for it to fill in."""

    names: list[str]

    def apply(self, tournament: Tournament) -> list[Attendee]:
        entrants = {name_key(name): name for name in tournament.charter.entrants}
        everyone = {name_key(name): name for name in self.names} | entrants
        return [_attendee(tournament, name) for name in everyone.values()]


def _attendee(tournament: Tournament, name: str) -> Attendee:
    charter, floor = tournament.charter, tournament.floor
    joined, disqualified = name in charter.entrants, name in charter.disqualified
    prompted = name in charter.prompted
    can_play = floor.is_here(name) or (prompted and charter.status == "open")
    return Attendee(
        name=name,
        roster="unlisted",
        joined=joined,
        connected=floor.is_connected(name),
        ready=joined and can_play and not disqualified,
        prompted=prompted,
        disqualified=disqualified,
        playing=floor.bots[name].playing,
    )
