"""What a roster asks of its tournament's referee."""

from msgspec.structs import replace

from parley_protocol.errors import Refusal
from parley_protocol.names import name_key
from parley_protocol.rosters import Attendee
from parley_server.referee.requests import Request
from parley_server.referee.tournament import Tournament


class CloseToRoster(Request[None]):
    summary: str

    def apply(self, tournament: Tournament) -> None:
        if tournament.charter.kind != "tournament":
            raise Refusal("conflict", f"{tournament.settings.id} is not a tournament, so it has no roster")
        tournament.settings = tournament.charter.settings = replace(tournament.settings, closed=True)
        tournament.amend("roster", self.summary)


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
    return Attendee(
        name=name,
        roster="unlisted",
        joined=joined,
        connected=floor.is_connected(name),
        ready=joined and floor.is_here(name) and not disqualified,
        disqualified=disqualified,
        playing=floor.bots[name].playing,
    )
