"""An upload's trial: a match in each seat against house bots, with values that are not the tournament's."""

import time
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from parley_arena.entrants.entrant import Entrant
from parley_arena.runs.local_referee import LocalReferee
from parley_arena.runs.record import results_of
from parley_arena.runs.settings import rulebook_of
from parley_protocol.errors import Refusal
from parley_protocol.hosted import CAUSE_LENGTH, Trial, Verdict
from parley_protocol.plugins import Plugins
from parley_protocol.records import TurnRecord
from parley_protocol.tournaments import Settings
from parley_sdk import StopPlaying
from parley_server.export.lines import LocalRun
from parley_server.referee.creation import new_state
from parley_server.referee.scheduling.formats import TRIAL
from parley_server.referee.tournament import Effects, Tournament

# The same for every version, so that a fault comes back until it is mended.
_SEED = 1


def trial_settings(public: Settings, scenario: object) -> Settings:
    """`scenario` is the tournament's own, with made-up secrets."""
    settings = Settings(
        id=TRIAL,
        format=TRIAL,
        game=public.game,
        rules=public.rules,
        scenario=scenario,
        move_seconds=public.move_seconds,
        bank_seconds=public.bank_seconds,
        blind=public.blind,
        concurrency=1,
        seed=_SEED,
    )
    try:
        rulebook_of(settings)
    except Refusal:
        # Rules that were fitted to the host's own scenario may allow no other.
        return replace(settings, rules={}, scenario=None)
    return settings


async def play_trial(entrant: Entrant, settings: Settings) -> Trial:
    """The entrant has started."""
    local = LocalReferee(new_state(settings, "tournament", Plugins(), "", time.time()), [entrant])
    with suppress(StopPlaying):
        await local.play(_stop_at_a_forfeit)
    for record in results_of(local.tournament, local.logs, LocalRun(entrants={}), []).lines():
        for number, turn in enumerate(record.turns, 1):
            if turn.fault and record.seats[turn.seat] == entrant.name:
                return failed("loses turns", f"it lost move {number} in seat {turn.seat}: {_cause_of(turn)}")
    return Trial("works")


def failed(verdict: Verdict, cause: str) -> Trial:
    return Trial(verdict, cause[:CAUSE_LENGTH].encode(errors="replace").decode())


async def _stop_at_a_forfeit(tournament: Tournament, effects: Sequence[Effects]) -> None:
    """A bot that hangs would keep its author waiting as long again in the next seat."""
    if any(match.forfeited for match in tournament.recent):
        raise StopPlaying


def _cause_of(turn: TurnRecord) -> str:
    if turn.fault == "illegal":
        return f"its moves were illegal ({turn.detail})"
    return f"it crashed ({turn.note or 'no cause given'})" if turn.fault == "crash" else str(turn.note)
