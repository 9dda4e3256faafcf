"""What a roster asks of its tournament's referee."""

from parley_protocol.names import name_key
from parley_protocol.rosters import Attendee
from parley_server.referee.requests import Request
from parley_server.referee.tournament import Tournament


class CloseToRoster(Request[list[str]]):
    """Replies with the keys of the prompts and uploads that it withdraws."""

    added: int
    displaced: list[str]

    def apply(self, tournament: Tournament) -> list[str]:
        tournament.entrants.close_to_roster(self.added)
        return tournament.hosted.withdraw_displaced(self.displaced)


class Remove(Request[list[str]]):
    """Replies with the keys of what the names had handed in."""

    names: list[str]
    reason: str

    def apply(self, tournament: Tournament) -> list[str]:
        keys = [key for name in self.names for key in tournament.hosted.keys_of(name)]
        tournament.entrants.remove(self.names, self.reason)
        return keys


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
    state, availability = tournament.state, tournament.availability
    bot, entry = availability.bot(name), state.entry_of(name)
    joined, disqualified = name in state.entrants, name in state.disqualified
    obstacle, can_play = availability.obstacle(name), name in state.hosted or availability.is_here(name)
    return Attendee(
        name=name,
        roster="unlisted",
        joined=joined,
        connected=bot.session is not None,
        ready=joined and can_play and not (obstacle or disqualified),
        obstacle=obstacle,
        prompted=bool(entry and entry.kind == "prompt"),
        uploaded=bool(entry and entry.kind == "upload"),
        upload=tournament.hosted.upload_of(name),
        disqualified=disqualified,
        playing=bot.playing,
    )
