"""An entrant, whatever it was made from, and starting and ending the processes that it needs."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from parley_arena.entrants.in_process import InProcess
from parley_arena.entrants.python_bots import require_plays
from parley_arena.entrants.sandbox.in_child import InChild
from parley_arena.entrants.specs import Spec
from parley_protocol import IllegalMove, messages
from parley_protocol.bots import BotTraits
from parley_protocol.errors import Refusal
from parley_protocol.game import AnyGame
from parley_protocol.messages import Answer
from parley_protocol.narration import retyped
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings
from parley_sdk.bot import Bot, Player
from parley_sdk.coroutines import cancel_and_wait
from parley_sdk.turns import TurnTaker
from parley_server.export.lines import Origin
from parley_server.referee.rulebook import Rulebook

# More than the CPUs, so that one which hangs holds nobody up.
_STARTING_AT_ONCE = 4 * (os.cpu_count() or 1)
_USUAL_MATCHES_AT_ONCE = 32


@dataclass(frozen=True)
class Entrant:
    name: str
    bot: Bot | InChild
    traits: BotTraits = field(default_factory=BotTraits)
    """For one in a child process, known once it has started."""
    origin: Origin = field(default_factory=Origin)

    @property
    def is_sync(self) -> bool:
        """It answers a turn before it returns, so it needs no event loop."""
        return not (isinstance(self.bot, InChild) or Player(self.bot).is_async)

    @property
    def seeds_globals(self) -> bool:
        """Each of its turns seeds this process's `random` and NumPy. Parley's own bots draw from neither."""
        is_own = not self.origin.spec or Spec.parse(self.origin.spec).is_own
        return is_own and not (isinstance(self.bot, InChild) or self.origin.model)

    @property
    def max_matches(self) -> int:
        return getattr(self.bot, "max_matches", _USUAL_MATCHES_AT_ONCE)

    def turn_taker(self, raise_errors: bool = False) -> TurnTaker:
        if isinstance(self.bot, InChild):
            return self.bot
        return InProcess(self.bot, self.name, seeds_globals=self.seeds_globals, raise_errors=raise_errors)

    def seed(self, of_the_run: int | None) -> int | None:
        return of_the_run if self.origin.seed is None else self.origin.seed


@asynccontextmanager
async def running(
    entrants: Sequence[Entrant],
    settings: Settings,
    rulebook: Rulebook,
    repeats_scenarios: bool = False,
    left_out: dict[str, str] | None = None,
) -> AsyncIterator[list[Entrant]]:
    """Gives them with their processes started. One that can't play raises `Refusal`.

    With `left_out`, a handed-in one that can't play is left out instead, and the cause goes there by name.
    """
    children = [each.bot for each in entrants if isinstance(each.bot, InChild)]
    if not children:
        yield list(entrants)
        return
    room = asyncio.Semaphore(_STARTING_AT_ONCE)

    async def start(entrant: Entrant) -> Entrant | None:
        if not isinstance(child := entrant.bot, InChild):
            return entrant
        try:
            async with room:
                ready = await child.load(settings, entrant.seed(settings.seed), repeats_scenarios)
            return with_traits(entrant, ready.traits, rulebook)
        except Refusal as refusal:
            if refusal.code == "unavailable":
                raise
            if left_out is None or not entrant.origin.is_handed_in:
                raise Refusal(refusal.code, f"{entrant.name} can't play: {refusal.message}") from None
            left_out[entrant.name] = refusal.message
            await child.unload()
            return None

    starts = [asyncio.create_task(start(entrant)) for entrant in entrants]
    try:
        yield [started for each in starts if (started := await each)]
    finally:
        await cancel_and_wait(starts)
        await asyncio.gather(*(child.unload() for child in children))


class Questioner:
    """Asks an entrant for one move at a time, where there is no referee. Its exceptions are the caller's."""

    def __init__(self, entrant: Entrant, game: AnyGame, move_seconds: float) -> None:
        self.turns = entrant.turn_taker(raise_errors=True)
        self._game = game
        self._time_ms = round(move_seconds * 1000)
        self._answers = asyncio.Queue[Answer | Exception]()
        self.turns.attach(self._answers.put_nowait, self._answers.put_nowait)

    async def ask(
        self, view: Any, match: str, number: int, seat: str, seats: dict[str, str], seed: int | None
    ) -> Any:
        """The move as plain data, or None if it gave none. For a sync bot this never has to wait."""
        sent = msgspec.Raw(msgspec.json.encode(view))
        self.turns.start(
            messages.Turn(match, number, self._game.name, seat, self._time_ms, sent, seats=seats), seed
        )
        while not isinstance(answer := await self._answers.get(), Exception):
            # Any other answers a question that was interrupted.
            if (answer.match, answer.turn) == (match, number):
                return msgspec.json.decode(answer.move) if isinstance(answer, messages.Move) else None
        raise answer

    def legal_move(self, given: Any, view: Any) -> Any:
        """Raises `IllegalMove`."""
        try:
            move = retyped(given, self._game.move_type)
        except msgspec.DecodeError as error:
            raise IllegalMove(f"that is not a {self._game.name} move: {error}") from None
        self._game.check(view, move)
        return move


def with_traits(entrant: Entrant, traits: BotTraits, rulebook: Rulebook) -> Entrant:
    require_plays(entrant.name, traits, rulebook.game.name, Plugins())
    if traits.role not in (None, *rulebook.roles.values()):
        raise Refusal(
            "wrong_game", f"{entrant.name} is a {traits.role!r:.80}, and this game has no such role"
        )
    return replace(entrant, traits=traits)
