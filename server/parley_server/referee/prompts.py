"""Requests about prompt-only entrants. The referee knows who they are, but never sees a prompt."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from parley_protocol import Field, Fixture, Format
from parley_protocol.prompts import CALLS_PER_TURN
from parley_protocol.tournaments import Status
from parley_server.referee.requests import InThread, Request
from parley_server.referee.schedule import Slot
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
        return _counting_calls(tournament)()

    async def answer(self, tournament: Tournament, in_thread: InThread) -> int | None:
        return await in_thread(_counting_calls(tournament))


def _counting_calls(tournament: Tournament) -> Callable[[], int | None]:
    state, settings, rulebook = tournament.state, tournament.settings, tournament.rulebook
    turns, active = rulebook.game.most_turns(rulebook.config), state.active_entrants
    prompted, finalists = state.prompted.keys() & active.keys(), min(settings.finalists, len(active))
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
