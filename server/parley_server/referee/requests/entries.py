"""Requests about who takes part, about the entries that the host plays, and of the worker that plays them."""

from collections.abc import Iterable
from random import Random
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from parley_protocol import Field, Fixture, Format
from parley_protocol.names import name_key
from parley_protocol.prompts import CALLS_PER_TURN
from parley_protocol.rosters import Attendee, Listing, MyStatus, Obstacle
from parley_protocol.tournaments import Status
from parley_protocol.uploads import Upload
from parley_server.referee.entrants import Credentials
from parley_server.referee.requests import Slow
from parley_server.referee.requests.queries import may_read
from parley_server.referee.rulebook import typed_scenarios
from parley_server.referee.scheduling.schedule import Slot
from parley_server.referee.standings.scoreboard import MAIN
from parley_server.referee.state import HostedEntry, hash_secret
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


def get_status(tournament: Tournament, name: str, since: float, listing: Listing) -> MyStatus:
    """For the entrant who has held the name `since` that time."""
    state, versions = tournament.state, get_versions(tournament, name, since)
    me, *_ = get_attendees(tournament, [name])
    me.roster, me.upload = listing, versions[-1] if versions and versions[-1].kind == "upload" else None
    is_shown = not state.hides_scores and may_read(tournament, {name: since})
    standings = tournament.scoreboard.standings() if is_shown else []
    return MyStatus(
        **asdict(me),
        tournament=state.settings.id,
        status=state.status,
        standing=next((row for row in standings if row.name == name), None),
        may_submit=tournament.hosted.may_submit(name, listing == "listed"),
        versions=versions if tournament.rulebook.format.endless else [],
    )


def _attendee(tournament: Tournament, name: str) -> Attendee:
    state, availability = tournament.state, tournament.availability
    bot, entry = availability.bot(name), state.entry_of(name)
    joined, disqualified = name in state.entrants, name in state.disqualified
    obstacle, can_play = availability.obstacle(name), name in state.hosted or availability.is_here(name)
    return Attendee(
        name=name,
        roster="unlisted",
        joined=joined,
        connected=bot is not None,
        ready=joined and can_play and not (obstacle or disqualified),
        obstacle=obstacle,
        prompted=bool(entry and entry.kind == "prompt"),
        uploaded=bool(entry and entry.kind == "upload"),
        upload=tournament.hosted.upload_of(name),
        disqualified=disqualified,
        playing=tournament.presence.playing.get(state.connection_of(name), 0),
    )


def hear_from_worker(tournament: Tournament, obstacle: Obstacle | None, runs_uploads: bool) -> Status:
    """`obstacle` is what holds its prompts up."""
    tournament.availability.hear_from_worker(obstacle, runs_uploads)
    return tournament.state.status


def get_versions(tournament: Tournament, name: str, since: float) -> list[Upload]:
    """Any from before `since` belong to whoever held the name before a roster took it."""
    records = {} if tournament.state.hides_scores else tournament.scoreboard.records_of(name)
    return [
        replace(tournament.hosted.shown(name, entry), standing=records.get(entry.version))
        for entry in tournament.state.versions_of(name)
        if entry.submitted_at >= since
    ]


def get_trial_scenario(tournament: Tournament) -> Any:
    """The host's own scenario, with every seat's secrets made up. None where each match draws its own."""
    state, rulebook = tournament.state, tournament.rulebook
    # From the secret, or whoever knew the draws might work back to what they replaced.
    rng = Random(hash_secret(f"trial {state.secret}"))
    for scenario in typed_scenarios(rulebook.game, state.settings.scenario)[:1]:
        for seat in rulebook.seats:
            before, scenario = scenario, rulebook.game.redraw(rulebook.config, scenario, seat, rng)
            if scenario == before:
                return None
        return scenario
    return None


def hand_in(tournament: Tournament, name: str, credentials: Credentials, entry: HostedEntry) -> list[str]:
    """Enter a name with a stored prompt or upload. Replies with the keys that it leaves unused.

    The referee takes this and the start in some order, so nothing can slip in after the start.
    """
    tournament.close_if_due()
    return tournament.hosted.hand_in(name, entry, credentials, tournament.presence.wall)


class Prompted(Struct):
    keys: dict[str, str]
    """The key of each entrant's stored prompt."""
    prompt_length: int
    admitted: set[str]
    frozen: set[str]
    """Whose prompts are in play, and can't be changed."""


def get_prompted(tournament: Tournament) -> Prompted:
    tournament.hosted.require_taken("prompt")
    state = tournament.state
    latest = {name: state.versions_of(name)[-1] for name in tournament.hosted.names}
    keys = {name: entry.key for name, entry in latest.items() if entry.kind == "prompt"}
    admitted = {name for name in keys if name in state.entrants}
    may_change = tournament.rulebook.format.endless and tournament.entrants.is_entry_open
    frozen = set() if may_change or state.status == "open" else admitted
    return Prompted(keys, state.settings.prompt_length, admitted, frozen)


def get_most_calls(tournament: Tournament) -> Slow[int | None]:
    state, settings, rulebook = tournament.state, tournament.settings, tournament.rulebook
    turns, active = rulebook.game.most_turns(rulebook.config), state.active_entrants
    prompted = {name for name in active if state.hosted_as(name, "prompt")}
    finalists = min(settings.finalists, len(active))
    field = Field(settings, rulebook.roles, active, state.fillers)
    slots = None if state.status == "open" else list(tournament.schedule.slots.values())

    def count() -> int | None:
        if turns is None or rulebook.format.endless:
            return None
        fixtures = _main_stage(rulebook.format, field, slots)
        seats = sum(fixture.matches for fixture in fixtures for name in fixture.lineup if name in prompted)
        seats += min(finalists, len(prompted)) * (finalists - 1) * settings.matches_per_pair
        return seats * turns * CALLS_PER_TURN

    return count


def _main_stage(pairer: Format, field: Field, slots: Iterable[Slot] | None) -> Iterable[Fixture]:
    if slots is not None:
        return (Fixture(slot.lineup, slot.wanted) for slot in slots if slot.stage == MAIN)
    try:
        return list(pairer.fixtures(field))
    except ValueError:
        # Too few have entered to pair anyone.
        return ()
