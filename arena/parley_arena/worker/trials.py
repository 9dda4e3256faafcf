"""An upload's trial: a match in each seat against house bots, with values that are not the tournament's."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from parley_arena.entrants.entrant import Entrant
from parley_arena.runs.local_referee import LocalReferee
from parley_arena.runs.record import results_of
from parley_arena.runs.settings import rulebook_of
from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins
from parley_protocol.records import MatchRecord, TurnRecord
from parley_protocol.tournaments import Settings
from parley_protocol.uploads import CAUSE_LENGTH, Trial, Verdict
from parley_sdk import StopPlaying
from parley_server.export.lines import LocalRun
from parley_server.referee.creation import new_state
from parley_server.referee.scheduling.local_formats import TRIAL
from parley_server.referee.tournament import Effects, Tournament

# The same for every version, so that a fault comes back until it is mended.
_SEED = 1


class Trials:
    def __init__(self, settings: Settings, scenario: object) -> None:
        """`settings` are the tournament's public ones, and `scenario` is its own with made-up secrets."""
        self.settings = Settings(
            id=TRIAL,
            format=TRIAL,
            game=settings.game,
            rules=settings.rules,
            scenario=scenario,
            move_seconds=settings.move_seconds,
            bank_seconds=settings.bank_seconds,
            blind=settings.blind,
            concurrency=1,
            seed=_SEED,
        )
        try:
            rulebook_of(self.settings)
        except Refusal:
            # Rules that were fitted to the host's own scenario may allow no other.
            self.settings = replace(self.settings, rules={}, scenario=None)

    async def play(self, entrant: Entrant) -> Trial:
        """The entrant has started."""
        local = LocalReferee(new_state(self.settings, "tournament", Plugins(), "", time.time()), [entrant])
        with suppress(StopPlaying):
            await local.play(_stop_at_a_forfeit)
        return _judge(
            entrant.name, results_of(local.tournament, local.logs, LocalRun(entrants={}), []).lines()
        )


def failed(verdict: Verdict, cause: str) -> Trial:
    return Trial(verdict, cause[:CAUSE_LENGTH].encode(errors="replace").decode())


async def _stop_at_a_forfeit(tournament: Tournament, effects: Sequence[Effects]) -> None:
    """A bot that hangs would keep its author waiting as long again in the next seat."""
    if any(match.forfeited for match in tournament.recent):
        raise StopPlaying


def _judge(name: str, records: Iterable[MatchRecord]) -> Trial:
    for record in records:
        for number, turn in enumerate(record.turns, 1):
            if turn.fault and record.seats[turn.seat] == name:
                return failed("loses turns", f"it lost move {number} in seat {turn.seat}: {_cause_of(turn)}")
    return Trial("works")


def _cause_of(turn: TurnRecord) -> str:
    if turn.fault == "illegal":
        return f"its moves were illegal ({turn.detail})"
    return f"it crashed ({turn.note or 'no cause given'})" if turn.fault == "crash" else str(turn.note)
