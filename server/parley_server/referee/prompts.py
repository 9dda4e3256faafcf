"""Requests about prompt-only entrants. The referee knows who they are, but never sees a prompt."""

from collections.abc import Iterable

from msgspec import Struct

from parley_protocol import Field, Fixture
from parley_protocol.prompts import CALLS_PER_TURN
from parley_protocol.tournaments import Status
from parley_server.referee.requests import Request
from parley_server.referee.scoreboard import MAIN
from parley_server.referee.submissions import require_taken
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
        require_taken(tournament, "prompt")
        state = tournament.state
        frozen = set(filter(tournament.hosted.is_in_play, state.prompted))
        return Prompted(state.status, state.prompted, state.settings.prompt_length, frozen)


class SetPrompt(Request[list[str]]):
    """Enter a name with a stored prompt. Replies with the keys that it leaves unused.

    The referee takes this and the start in some order, so no prompt can slip in after the start.
    """

    name: str
    invited: bool
    key: str

    def apply(self, tournament: Tournament) -> list[str]:
        require_taken(tournament, "prompt")
        return tournament.hosted.set_prompt(self.name, self.key, self.invited)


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
