"""An entrant that plays in this process."""

import asyncio
import hashlib
from bdb import BdbQuit

from parley_arena.entrants.luck import reseed, with_own_luck
from parley_protocol import messages
from parley_sdk import Bot, Turn
from parley_sdk.turns import Attempt, TurnRunner


class InProcess(TurnRunner):
    """It has no clock, and a sync bot runs on the caller's thread, so that a debugger can step into it."""

    def __init__(
        self, bot: Bot, name: str, *, seeds_globals: bool = False, raise_errors: bool = False
    ) -> None:
        """With `raise_errors`, the bot's exception stops play instead of costing it a turn."""
        super().__init__(bot, name, is_inline=True)
        self._seeds_globals = seeds_globals
        self._raise_errors = raise_errors
        self._luck: dict[tuple[str, str], bytes] = {}
        """For each match and seat, from its first view."""

    async def finish_thinking(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks)

    def _forget(self, match: str, seat: str, result: messages.Result | None = None) -> None:
        self._luck.pop((match, seat), None)
        super()._forget(match, seat, result)

    def _prepare(self, turn: Turn) -> None:
        if self._seeds_globals and callable(turn.seed) and not turn.refused_because:
            if (key := (turn.match, turn.seat)) not in self._luck:
                self._luck[key] = hashlib.sha256(turn.seed() or b"").digest()
            reseed(b"%b %d" % (self._luck[key], turn.number))

    async def _think_async(self, attempt: Attempt) -> None:
        thinking = super()._think_async(attempt)
        await (with_own_luck(thinking) if self._seeds_globals else thinking)

    def _check_time(self, turn: Turn) -> None:
        """Nobody is ever late."""

    def _give_up(self, attempt: Attempt, error: BaseException) -> None:
        if isinstance(error, Exception) and (self._raise_errors or isinstance(error, BdbQuit)):
            self._stop(error)
        else:
            super()._give_up(attempt, error)
