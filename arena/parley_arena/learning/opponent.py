"""An environment's opponent, called from ordinary code whatever kind of entrant it is."""

import asyncio
import inspect
import logging
import os
import sys
import threading
import weakref
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, nullcontext
from typing import Any, TypeVar

from parley_arena.entrants.entrant import Entrant, Questioner, running
from parley_arena.entrants.loader import Given, Loader, ProcessOptions
from parley_arena.entrants.luck import globals_restored
from parley_arena.entrants.models import MODEL_MOVE_SECONDS, ModelOptions
from parley_protocol import IllegalMove
from parley_protocol.messages import Result
from parley_protocol.tournaments import Settings
from parley_sdk.coroutines import run_without_loop
from parley_server.referee.rulebook import Rulebook

logger = logging.getLogger(__name__)

T = TypeVar("T")


class Opponent:
    """A sync bot runs on the caller's thread. Any other gets an event loop on a thread of its own."""

    def __init__(self, given: Given, settings: Settings, rulebook: Rulebook) -> None:
        models, stack = ModelOptions(), AsyncExitStack()
        processes = ProcessOptions(in_process=True)
        loader = Loader(rulebook, models, processes, logger.warning, _echo, all_given=[given])
        entrant = stack.enter_context(loader).load(given)
        self.remembers = inspect.isclass(entrant.bot) or not (entrant.is_sync or entrant.origin.model)
        """It may keep something from one turn of a match to the next."""
        # The learner draws from `random` and NumPy too.
        self._keeping_luck = globals_restored if entrant.seeds_globals else nullcontext
        self._process_id = os.getpid()
        self._loop = None if entrant.is_sync else _started_loop()
        self.close: Callable[[], object] = weakref.finalize(self, _close, self._loop, stack, models)
        self._questioner = self._run(_start(entrant, settings, rulebook, stack))

    def move(self, view: Any, match: str, number: int, seat: str, seats: dict[str, str], seed: int) -> Any:
        """Raises the bot's own exception, or `IllegalMove`."""
        with self._keeping_luck():
            given = self._run(self._questioner.ask(view, match, number, seat, seats, seed))
        if given is None:
            raise IllegalMove("the opponent gave no move; standard error has the cause")
        return self._questioner.legal_move(given, view)

    def end(self, result: Result) -> None:
        if self._loop:
            self._loop.call_soon_threadsafe(self._questioner.turns.end, result)
        else:
            self._questioner.turns.end(result)

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        if not self._loop:
            return run_without_loop(work)
        if os.getpid() != self._process_id:
            work.close()
            raise RuntimeError(
                "this opponent can't follow a fork; make or copy the environment in its process"
            )
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()


async def _start(
    entrant: Entrant, settings: Settings, rulebook: Rulebook, stack: AsyncExitStack
) -> Questioner:
    repeats = bool(rulebook.fixed_scenarios)
    (started,) = await stack.enter_async_context(running([entrant], settings, rulebook, repeats))
    seconds = MODEL_MOVE_SECONDS if entrant.origin.model else settings.move_seconds
    return Questioner(started, rulebook.game, seconds)


def _echo(name: str, printed: str) -> None:
    sys.stderr.write(printed)


def _started_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()

    def run() -> None:
        loop.run_forever()
        loop.close()

    threading.Thread(target=run, daemon=True).start()
    return loop


def _close(loop: asyncio.AbstractEventLoop | None, stack: AsyncExitStack, models: ModelOptions) -> None:
    """It doesn't wait, since the garbage collector may call it on the loop's own thread."""
    work = models.closing_after(stack.aclose())
    if loop:
        asyncio.run_coroutine_threadsafe(work, loop).add_done_callback(
            lambda _: loop.call_soon_threadsafe(loop.stop)
        )
    else:
        run_without_loop(work)
