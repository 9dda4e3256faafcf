"""Requests about who takes part."""

from parley_protocol.names import name_key
from parley_protocol.rosters import Attendee
from parley_server.referee.requests import Slow
from parley_server.referee.tournament import Tournament

_SMALL_FIELD = 50


def draft_schedule(tournament: Tournament) -> Slow[None]:
    """Ask before the start, so that pairing a large field holds up no other tournament."""
    is_large = len(tournament.state.entrants) > _SMALL_FIELD and not tournament.rulebook.format.in_rounds
    return tournament.stages.drafting() if is_large and tournament.state.status == "open" else lambda: None


def close_to_roster(tournament: Tournament, added: int, displaced: list[str]) -> list[str]:
    """Replies with the keys of the prompts and uploads that it withdraws."""
    tournament.entrants.close_to_roster(added)
    return tournament.hosted.withdraw_displaced(displaced)


def remove(tournament: Tournament, names: list[str], reason: str) -> list[str]:
    """Replies with the keys of what the names had handed in."""
    keys = [key for name in names for key in tournament.hosted.keys_of(name)]
    tournament.entrants.remove(names, reason)
    return keys


def get_attendees(tournament: Tournament, names: list[str]) -> list[Attendee]:
    """These names, then every other entrant. The roster's own fields are left for it to fill in."""
    entrants = {name_key(name): name for name in tournament.state.entrants}
    everyone = {name_key(name): name for name in names} | entrants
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
