"""Requests about prompt-only entrants. The referee knows who they are, but never sees a prompt."""

from collections.abc import Iterable

from msgspec import Struct

from parley_protocol import Field, Fixture
from parley_protocol.errors import Refusal
from parley_protocol.prompts import CALLS_PER_TURN
from parley_protocol.tournaments import Status
from parley_server.referee.controls import enter
from parley_server.referee.requests import Request
from parley_server.referee.scoreboard import MAIN
from parley_server.referee.tournament import Tournament

# Each change is a line in the audit log, which must not grow without bound.
_CHANGES_PER_ENTRANT = 100


class Prompted(Struct):
    status: Status
    keys: dict[str, str]
    """The key of each entrant's stored prompt."""
    prompt_length: int


class GetPrompted(Request[Prompted]):
    def apply(self, tournament: Tournament) -> Prompted:
        _require_prompts(tournament)
        return Prompted(tournament.state.status, tournament.state.prompted, tournament.settings.prompt_length)


class SetPrompt(Request[str | None]):
    """Enter a name with a stored prompt, or withdraw its prompt. Replies with the key that it replaces.

    The referee takes this and the start in some order, so no prompt can slip in after the start.
    """

    name: str
    key: str | None
    invited: bool = False

    def apply(self, tournament: Tournament) -> str | None:
        _require_prompts(tournament)
        state = tournament.state
        if state.status != "open":
            raise Refusal("closed", f"{tournament.settings.id} has started, so its prompts are frozen")
        replaced = state.prompted.get(self.name)
        if self.key is None:
            if state.prompted.pop(self.name, None):
                tournament.amend("withdraw prompt", self.name)
            return replaced
        changes = sum((entry.action, entry.subject) == ("prompt", self.name) for entry in state.audit)
        if changes >= _CHANGES_PER_ENTRANT:
            raise Refusal("rate_limited", f"a prompt may be submitted {_CHANGES_PER_ENTRANT} times at most")
        enter(tournament, self.name, None, self.invited)
        if state.programs.pop(self.name, None):
            tournament.amend("withdraw upload", self.name)
        state.prompted[self.name] = self.key
        tournament.amend("prompt", self.name)
        return replaced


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
