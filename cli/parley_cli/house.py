"""House bots run in a child process, so that no bot's code runs in the referee's."""

import asyncio
import logging
import os
import subprocess
import sys
from contextlib import suppress
from types import TracebackType

import msgspec

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.names import house_name
from parley_protocol.plugins import Plugins

logger = logging.getLogger(__name__)


class Summons(msgspec.Struct):
    server: str
    bot: str
    token: str


class House:
    """The parent's side. The child starts on first use, and ends when its standard input closes."""

    def __init__(self, host_token: str) -> None:
        self._host_token = host_token
        self._child: subprocess.Popen[bytes] | None = None

    def summon(self, server: str, bot: str) -> None:
        from parley_server.identities import stand_in_token

        if self._child is None or self._child.poll() is not None:
            command = [sys.executable, "-P", "-m", __name__]
            # The bots' arrays are small, so NumPy's own threads would only take CPU from the referee.
            env = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
            self._child = subprocess.Popen(
                command, stdin=subprocess.PIPE, bufsize=0, env=env, start_new_session=True
            )
        assert self._child.stdin
        summons = Summons(server, bot, stand_in_token(self._host_token, house_name(bot)))
        with suppress(BrokenPipeError):
            self._child.stdin.write(msgspec.json.encode(summons) + b"\n")

    def __enter__(self) -> "House":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if self._child:
            self._child.kill()
            self._child.communicate()


async def _attend(summons: Summons, plugins: Plugins) -> None:
    from parley_sdk import Client

    name = house_name(summons.bot)
    try:
        bot = plugins.bots.load(summons.bot)
        client = Client(
            bot, name=name, server=summons.server, token=summons.token, max_matches=limits.MATCHES_PER_BOT
        )
        await client.attend()
    except Exception as error:
        if not (isinstance(error, Refusal) and error.code == "replaced"):
            logger.error("%s has stopped: %s", name, error)
            # Stay busy for a while, or each new summons would repeat the complaint.
            await asyncio.sleep(30)


async def _obey_summonses() -> None:
    plugins = Plugins()
    attending: dict[str, asyncio.Task[None]] = {}
    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        summons = msgspec.json.decode(line, type=Summons)
        if summons.bot not in attending or attending[summons.bot].done():
            attending[summons.bot] = asyncio.create_task(_attend(summons, plugins))


if __name__ == "__main__":
    from parley_cli.loop import run_async

    logging.basicConfig(level=logging.ERROR, format="%(message)s")
    run_async(_obey_summonses())
