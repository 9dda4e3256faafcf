"""The process that house bots run in. It takes one request a line on its standard input."""

import asyncio
import logging
import os
import sys
from typing import BinaryIO

import msgspec
from msgspec import Struct

from parley_arena.entrants.traits import traits_of
from parley_arena.hosting.process import run_async
from parley_protocol import limits
from parley_protocol.bots import BotTraits
from parley_protocol.errors import Refusal
from parley_protocol.names import house_name
from parley_protocol.plugins import Plugins
from parley_sdk import Client

logger = logging.getLogger(__name__)


class Attend(Struct, tag=True):
    """Connect this bot, unless it is connected already."""

    server: str
    bot: str
    token: str


class Describe(Struct, tag=True):
    bot: str


class Description(Struct):
    traits: BotTraits | None
    problem: str = ""


def _describe(bot: str, plugins: Plugins) -> Description:
    try:
        return Description(traits_of(plugins.bots.load(bot), plugins))
    except (Refusal, TypeError) as error:
        return Description(None, str(error))


async def _attend(request: Attend, plugins: Plugins) -> None:
    name = house_name(request.bot)
    try:
        await Client(
            plugins.bots.load(request.bot),
            name=name,
            server=request.server,
            token=request.token,
            max_matches=limits.MATCHES_PER_BOT,
        ).attend()
    except Exception as error:
        if not (isinstance(error, Refusal) and error.code == "replaced"):
            logger.error("%s has stopped: %s", name, error)
            # Stay busy for a while, or each new request would repeat the complaint.
            await asyncio.sleep(30)


async def _serve(replies: BinaryIO) -> None:
    plugins = Plugins()
    attending: dict[str, asyncio.Task[None]] = {}
    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        request = msgspec.json.decode(line, type=Attend | Describe)
        if isinstance(request, Describe):
            description = await asyncio.to_thread(_describe, request.bot, plugins)
            replies.write(msgspec.json.encode(description) + b"\n")
        elif request.bot not in attending or attending[request.bot].done():
            attending[request.bot] = asyncio.create_task(_attend(request, plugins))


if __name__ == "__main__":
    logging.basicConfig(level=logging.ERROR, format="%(message)s")
    with os.fdopen(os.dup(1), "wb", buffering=0) as to_parent:
        # Whatever a bot prints goes to standard error, and so can't pass for a reply.
        os.dup2(2, 1)
        run_async(_serve(to_parent))
