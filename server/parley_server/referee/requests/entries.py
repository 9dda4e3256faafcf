"""Requests about who takes part: their status, their seat, and what the host plays for them."""

from contextlib import suppress
from random import Random
from typing import Any

from msgspec.structs import asdict, replace

from parley_protocol import Fixture
from parley_protocol.hosted import CALLS_PER_TURN, Upload
from parley_protocol.lessons import MySeat, SeatInMatch
from parley_protocol.names import name_key
from parley_protocol.rosters import Attendee, Listing, MyStatus
from parley_server.referee.requests import Slow
from parley_server.referee.requests.queries import away_seats, may_read, record_of
from parley_server.referee.rulebook import typed_scenarios
from parley_server.referee.standings.scoreboard import MAIN
from parley_server.referee.state import hash_secret
from parley_server.referee.tournament import Tournament


def get_attendees(tournament: Tournament, names: list[str]) -> list[Attendee]:
    """These names, then every other entrant. The roster's own fields are left for it to fill in."""
    entrants = {name_key(name): name for name in tournament.state.entrants}
    everyone = {name_key(name): name for name in names} | entrants
    return [_attendee(tournament, name) for name in everyone.values()]


def get_status(tournament: Tournament, name: str, since: float, listing: Listing) -> MyStatus:
    """For the entrant who has held the name `since` that time."""
    state, versions = tournament.state, get_versions(tournament, name, since)
    me = _attendee(tournament, name)
    me.roster, me.upload = listing, versions[-1] if versions and versions[-1].kind == "upload" else None
    is_shown = not state.hides_scores and may_read(tournament, {name: since})
    standings = tournament.scoreboard.standings(exact=False) if is_shown else []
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


def get_seat(tournament: Tournament, name: str) -> MySeat:
    """In the oldest of a name's matches in play. It holds a private view, so it is for that name alone."""
    sits_out = name in tournament.state.sitting_out
    match = next((each for each in tournament.matches.live.values() if name in each.deal.lineup), None)
    if match is None:
        return MySeat(None, sits_out, False, may_leave=tournament.entrants.may_leave(name))
    seat = tournament.rulebook.seats[match.deal.lineup.index(name)]
    record = record_of(tournament, match)
    if tournament.settings.blind:
        record.seats = dict.fromkeys(record.seats, "") | {seat: name}
    # A turn whose clock is stopped has not been sent, so it is not yet there to answer.
    turn = dict(match.owed())[seat] if record.waiting.get(seat) is not None else None
    playing = SeatInMatch(record, seat, match.game.view(match.state, seat), turn)
    return MySeat(playing, sits_out, False, any(each != seat for each in away_seats(tournament, match)))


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


def get_prompt_length(tournament: Tournament) -> int:
    tournament.hosted.require_taken("prompt")
    return tournament.settings.prompt_length


def get_most_calls(tournament: Tournament) -> Slow[int | None]:
    state, settings, rulebook = tournament.state, tournament.settings, tournament.rulebook
    turns, active = rulebook.game.most_turns(rulebook.config), state.active_entrants
    prompted = {name for name in active if state.hosted_as(name, "prompt")}
    finalists = min(settings.finalists, len(active))
    field = rulebook.field(active)
    slots = None if state.status == "open" else list(tournament.schedule.slots.values())

    def count() -> int | None:
        if turns is None or rulebook.format.endless:
            return None
        fixtures = [Fixture(slot.lineup, slot.wanted) for slot in slots or () if slot.stage == MAIN]
        if slots is None:
            # Too few may have entered to pair anyone.
            with suppress(ValueError):
                fixtures = list(rulebook.format.fixtures(field))
        seats = sum(fixture.matches for fixture in fixtures for name in fixture.lineup if name in prompted)
        seats += min(finalists, len(prompted)) * (finalists - 1) * settings.matches_per_pair
        return seats * turns * CALLS_PER_TURN

    return count
