"""Requests about prompt-only entrants. The referee knows who they are, but never sees a prompt."""

from collections.abc import Iterable

from msgspec import Struct

from parley_protocol import Field, Fixture
from parley_protocol.errors import Refusal
from parley_protocol.prompts import CALLS_PER_TURN
from parley_protocol.rosters import Obstacle
from parley_protocol.tournaments import Status
from parley_server.referee.requests import Request
from parley_server.referee.scoreboard import MAIN
from parley_server.referee.tournament import Tournament


class Prompted(Struct):
    status: Status
    keys: dict[str, str]
    """The key of each entrant's stored prompt."""
    prompt_length: int
    frozen: set[str]
    """Whose prompts are in play, and can't be changed."""


class GetPrompted(Request[Prompted]):
    def apply(self, tournament: Tournament) -> Prompted:
        _require_prompts(tournament)
        state = tournament.state
        frozen = set() if state.status == "open" else state.prompted.keys() & state.entrants.keys()
        return Prompted(state.status, state.prompted, state.settings.prompt_length, frozen)


class SetPrompt(Request[str | None]):
    """Enter a name with a stored prompt, or withdraw its prompt. Replies with the key that it replaces.

    The referee takes this and the start in some order, so no prompt can slip in after the start.
    """

    name: str
    key: str | None
    invited: bool = False

    def apply(self, tournament: Tournament) -> str | None:
        _require_prompts(tournament)
        return tournament.entrants.set_prompt(self.name, self.key, self.invited)


class MaySetPrompt(Request[bool]):
    name: str
    invited: bool

    def apply(self, tournament: Tournament) -> bool:
        return tournament.entrants.may_set_prompt(self.name, self.invited)


class HearFromWorker(Request[None]):
    obstacle: Obstacle | None

    def apply(self, tournament: Tournament) -> None:
        tournament.availability.hear_from_worker(self.obstacle)


class GetMostCalls(Request[int | None]):
    def apply(self, tournament: Tournament) -> int | None:
        turns = tournament.rulebook.game.most_turns(tournament.rulebook.config)
        if turns is None or tournament.rulebook.format.endless:
            return None
        state, settings = tournament.state, tournament.settings
        prompted = state.prompted.keys() & state.active_entrants.keys()
        seats = sum(
            fixture.matches
            for fixture in _main_stage(tournament)
            for name in fixture.lineup
            if name in prompted
        )
        finalists = min(settings.finalists, len(state.active_entrants))
        seats += min(finalists, len(prompted)) * (finalists - 1) * settings.matches_per_pair
        return seats * turns * CALLS_PER_TURN


def _main_stage(tournament: Tournament) -> Iterable[Fixture]:
    state, rulebook = tournament.state, tournament.rulebook
    if state.status != "open":
        slots = tournament.schedule.slots.values()
        return (Fixture(slot.lineup, slot.wanted) for slot in slots if slot.stage == MAIN)
    field = Field(tournament.settings, rulebook.roles, state.active_entrants, state.fillers)
    try:
        return list(rulebook.format.fixtures(field))
    except ValueError:
        # Too few have entered to pair anyone.
        return ()


def _require_prompts(tournament: Tournament) -> None:
    settings = tournament.settings
    if not settings.prompts:
        raise Refusal("forbidden", f"{settings.id} takes no prompts: its host has not allowed them")
