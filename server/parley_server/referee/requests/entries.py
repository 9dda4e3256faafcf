"""Requests about the entries that the host plays, and those of the worker that plays them."""

from collections.abc import Callable, Iterable
from random import Random
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from parley_protocol import Field, Fixture, Format
from parley_protocol.errors import Refusal
from parley_protocol.prompts import CALLS_PER_TURN
from parley_protocol.rosters import Obstacle
from parley_protocol.tournaments import Status
from parley_protocol.uploads import Trial, Upload
from parley_server.referee.entrants import Credentials, check_code
from parley_server.referee.requests import InThread, Request
from parley_server.referee.rulebook import typed_scenarios
from parley_server.referee.scheduling.schedule import Slot
from parley_server.referee.standings.scoreboard import MAIN
from parley_server.referee.state import HostedEntry, hash_secret
from parley_server.referee.tournament import Tournament

SubmissionKind = Literal["prompt", "upload"]


class CheckCode(Request[None]):
    code: str | None

    def apply(self, tournament: Tournament) -> None:
        check_code(tournament.state, self.code)


class SignUp(Request[None]):
    name: str
    role: str | None
    credentials: Credentials

    def apply(self, tournament: Tournament) -> None:
        tournament.entrants.enter(self.name, self.role, self.credentials)


class MaySubmit(Request[bool]):
    name: str
    invited: bool

    def apply(self, tournament: Tournament) -> bool:
        return tournament.hosted.may_submit(self.name, self.invited)


class Withdraw(Request[list[str]]):
    """Replies with the keys that it leaves unused."""

    name: str
    kind: SubmissionKind
    invited: bool

    def apply(self, tournament: Tournament) -> list[str]:
        require_taken(tournament, self.kind)
        return tournament.hosted.withdraw(self.name, self.kind, self.invited)


class CheckNeedsWorker(Request[None]):
    def apply(self, tournament: Tournament) -> None:
        require_taken(tournament, "prompt", "upload")


class HearFromWorker(Request[Status]):
    obstacle: Obstacle | None
    """What holds its prompts up."""
    runs_uploads: bool

    def apply(self, tournament: Tournament) -> Status:
        tournament.availability.hear_from_worker(self.obstacle, self.runs_uploads)
        return tournament.state.status


def require_taken(tournament: Tournament, *any_of: str) -> None:
    settings = tournament.settings
    if not any(settings.prompts if kind == "prompt" else settings.uploads for kind in any_of):
        kinds = " or ".join(f"{kind}s" for kind in any_of)
        raise Refusal("forbidden", f"{settings.id} takes no {kinds}: its host has not allowed them")


class GetUploads(Request[list[Upload]]):
    def apply(self, tournament: Tournament) -> list[Upload]:
        require_taken(tournament, "upload")
        return list(filter(None, map(tournament.hosted.upload_of, tournament.hosted.names)))


class GetEntries(Request[list[Upload]]):
    def apply(self, tournament: Tournament) -> list[Upload]:
        return tournament.hosted.for_worker()


class GetVersions(Request[list[Upload]]):
    name: str

    def apply(self, tournament: Tournament) -> list[Upload]:
        records = {} if tournament.state.hides_scores else tournament.scoreboard.records_of(self.name)
        return [
            replace(tournament.hosted.shown(self.name, entry), standing=records.get(entry.version))
            for entry in tournament.state.versions_of(self.name)
        ]


class GetTrialScenario(Request[Any]):
    """The host's own scenario, with every seat's secrets made up. None where each match draws its own."""

    def apply(self, tournament: Tournament) -> Any:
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


class GetUpload(Request[Upload]):
    key: str

    def apply(self, tournament: Tournament) -> Upload:
        return tournament.hosted.find(self.key)


class HandIn(Request[list[str]]):
    """Enter a name with a stored prompt or upload. Replies with the keys that it leaves unused.

    The referee takes this and the start in some order, so nothing can slip in after the start.
    """

    name: str
    credentials: Credentials
    entry: HostedEntry

    def apply(self, tournament: Tournament) -> list[str]:
        require_taken(tournament, self.entry.kind)
        tournament.close_if_due()
        return tournament.hosted.hand_in(self.name, self.entry, self.credentials, tournament.presence.wall)


class RecordTrial(Request[None]):
    key: str
    trial: Trial
    role: str | None

    def apply(self, tournament: Tournament) -> None:
        tournament.hosted.record_trial(self.key, self.trial, self.role)


class Prompted(Struct):
    keys: dict[str, str]
    """The key of each entrant's stored prompt."""
    prompt_length: int
    admitted: set[str]
    frozen: set[str]
    """Whose prompts are in play, and can't be changed."""


class GetPrompted(Request[Prompted]):
    def apply(self, tournament: Tournament) -> Prompted:
        require_taken(tournament, "prompt")
        state = tournament.state
        latest = {name: state.versions_of(name)[-1] for name in tournament.hosted.names}
        keys = {name: entry.key for name, entry in latest.items() if entry.kind == "prompt"}
        admitted = {name for name in keys if name in state.entrants}
        may_change = tournament.rulebook.format.endless and tournament.entrants.is_entry_open
        frozen = set() if may_change or state.status == "open" else admitted
        return Prompted(keys, state.settings.prompt_length, admitted, frozen)


class GetMostCalls(Request[int | None]):
    def apply(self, tournament: Tournament) -> int | None:
        return _counting_calls(tournament)()

    async def answer(self, tournament: Tournament, in_thread: InThread) -> int | None:
        return await in_thread(_counting_calls(tournament))


def _counting_calls(tournament: Tournament) -> Callable[[], int | None]:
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
