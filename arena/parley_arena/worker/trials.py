"""An upload's trial: a match in each seat against house bots, on a server and scenarios of its own."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from itertools import count

from msgspec.structs import replace

from parley_arena.entrants.specs import ProgramEntrant
from parley_arena.local_server import play_tournament, results_of, throwaway_server
from parley_arena.runs.settings import rulebook_of
from parley_protocol import Field, Fixture, Format
from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins
from parley_protocol.records import MatchRecord, TurnRecord
from parley_protocol.tournaments import Settings
from parley_protocol.uploads import CAUSE_LENGTH, Trial, Verdict
from parley_sdk import Result, StopPlaying
from parley_server.assembly.serving import Server

_FORMAT = "trial"
_SEATS_TRIED = 2
# The same for every version, so that a fault comes back until it is mended.
_SEED = 1


class _EachSeat(Format):
    summary = "The one entrant takes each seat of its role in turn, and house bots the others"

    def fixtures(self, field: Field) -> Iterable[Fixture]:
        ((name, role),) = field.entrants.items()
        for own in [seat for seat in field.seats if field.seats[seat] == role][:_SEATS_TRIED]:
            # Where the game has no house bot, the entrant plays itself.
            lineup = (
                name if seat == own else field.fillers.get(its, name) for seat, its in field.seats.items()
            )
            yield Fixture(tuple(lineup), 1)


class Trials:
    def __init__(self, server: Server, settings: Settings) -> None:
        """`settings` are the tournament's public ones, which hold none of its scenarios."""
        self._server = server
        self._numbers = count(1)
        self.settings = Settings(
            id=_FORMAT,
            format=_FORMAT,
            game=settings.game,
            rules=settings.rules,
            move_seconds=settings.move_seconds,
            bank_seconds=settings.bank_seconds,
            blind=settings.blind,
            concurrency=1,
            seed=_SEED,
        )
        try:
            self.rulebook = rulebook_of(self.settings, server.options.plugins)
        except Refusal:
            # Rules that were fitted to the host's own scenario may allow no other.
            self.settings = replace(self.settings, rules={})
            self.rulebook = rulebook_of(self.settings, server.options.plugins)

    async def play(self, entrant: ProgramEntrant) -> Trial:
        """The entrant has started."""
        settings = replace(self.settings, id=f"{_FORMAT}-{next(self._numbers)}")
        try:
            with suppress(StopPlaying):
                await play_tournament(self._server, settings, [entrant], on_result=_stop_at_a_forfeit)
            results = await results_of(self._server, settings.id)
        finally:
            with suppress(Refusal):
                await self._server.services.tournaments.delete(settings.id)
        return _judge(entrant.name, [match.record for match in results.matches])


@asynccontextmanager
async def open_trials(settings: Settings) -> AsyncIterator[Trials]:
    plugins = Plugins()
    plugins.formats.add(_FORMAT, _EachSeat())
    async with throwaway_server(seed=_SEED, plugins=plugins) as server:
        yield Trials(server, settings)


def failed(verdict: Verdict, cause: str) -> Trial:
    return Trial(verdict, cause[:CAUSE_LENGTH].encode(errors="replace").decode())


def _stop_at_a_forfeit(name: str, result: Result) -> None:
    """A bot that hangs would keep its author waiting as long again in the next seat."""
    if result.ending == "forfeit":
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
