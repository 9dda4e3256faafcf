"""Starting the processes of a tournament's entrants, and leaving none behind."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from parley_arena.entrants.specs import AnyEntrant, ProgramEntrant
from parley_arena.entrants.traits import require_plays
from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins
from parley_server.referee.state import Rulebook

# More than the CPUs, so that one which hangs holds nobody up.
_STARTING_AT_ONCE = 4 * (os.cpu_count() or 1)


@asynccontextmanager
async def running(
    entrants: Sequence[AnyEntrant], rulebook: Rulebook
) -> AsyncIterator[tuple[list[AnyEntrant], dict[str, str]]]:
    """Gives those that can play, and by name the cause for each handed-in one that can't.

    A bot of the user's own that can't play raises `Refusal` instead.
    """
    left_out: dict[str, str] = {}
    room = asyncio.Semaphore(_STARTING_AT_ONCE)

    async def start(entrant: AnyEntrant) -> AnyEntrant:
        if not isinstance(entrant, ProgramEntrant):
            return entrant
        try:
            async with room:
                return await _started(entrant, rulebook)
        except Refusal as refusal:
            if refusal.code == "unavailable":
                raise
            if not entrant.bot.program.limits:
                raise Refusal(refusal.code, f"{entrant.name} can't play: {refusal.message}") from None
            left_out[entrant.name] = refusal.message
            await entrant.bot.stop()
            return entrant

    starts = [asyncio.create_task(start(entrant)) for entrant in entrants]
    try:
        started = [await each for each in starts]
        yield [entrant for entrant in started if entrant.name not in left_out], left_out
    finally:
        for each in starts:
            each.cancel()
        await asyncio.gather(*starts, return_exceptions=True)
        await asyncio.gather(*(each.bot.stop() for each in entrants if isinstance(each, ProgramEntrant)))


async def _started(entrant: ProgramEntrant, rulebook: Rulebook) -> ProgramEntrant:
    traits = (await entrant.bot.start()).traits
    require_plays(entrant.name, traits, rulebook.game.name, Plugins())
    if traits.role not in (None, *rulebook.roles.values()):
        raise Refusal(
            "wrong_game", f"{entrant.name} is a {traits.role!r:.80}, and this game has no such role"
        )
    return replace(entrant, traits=traits)
