"""What a roster asks of its tournament's referee."""

from parley_protocol.errors import Refusal
from parley_protocol.names import name_key
from parley_protocol.rosters import Attendee
from parley_server.referee.requests import Request
from parley_server.referee.tournament import Tournament


class CloseToRoster(Request[None]):
    added: int
    displaced: list[str]

    def apply(self, tournament: Tournament) -> None:
        if tournament.state.kind != "tournament":
            raise Refusal("conflict", f"{tournament.settings.id} is not a tournament, so it has no roster")
        tournament.close_entry()
        tournament.amend("roster", f"{self.added} added")
        # Otherwise the worker would play a stranger's entry in the student's name.
        displaced = set(map(name_key, self.displaced))
        for name in list(tournament.state.prompted):
            if name_key(name) in displaced and tournament.state.status == "open":
                del tournament.state.prompted[name]
                tournament.amend("withdraw prompt", name)
        for name in list(tournament.state.programs):
            if name_key(name) in displaced and tournament.state.status == "open":
                del tournament.state.programs[name]
                tournament.amend("withdraw upload", name)


class GetAttendees(Request[list[Attendee]]):
    """These names, then every other entrant. The roster's own fields are left for it to fill in."""

    names: list[str]

    def apply(self, tournament: Tournament) -> list[Attendee]:
        entrants = {name_key(name): name for name in tournament.state.entrants}
        everyone = {name_key(name): name for name in self.names} | entrants
        return [_attendee(tournament, name) for name in everyone.values()]


def _attendee(tournament: Tournament, name: str) -> Attendee:
    state, presence = tournament.state, tournament.presence
    joined, disqualified = name in state.entrants, name in state.disqualified
    prompted = name in state.prompted
    can_play = presence.is_here(name) or (prompted and state.status == "open")
    if program := state.programs.get(name):
        can_play = bool(program.works) and (state.status == "open" or presence.is_here(name))
    return Attendee(
        name=name,
        roster="unlisted",
        joined=joined,
        connected=presence.is_connected(name),
        ready=joined and can_play and not disqualified,
        prompted=prompted,
        uploaded=name in state.programs,
        disqualified=disqualified,
        playing=presence.bots[name].playing,
    )
