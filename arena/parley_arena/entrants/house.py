"""House bots run in a child process, so that no bot's code runs in the referee's."""

import asyncio
import os
import subprocess
import sys
from contextlib import suppress
from typing import Self

import msgspec

from parley_arena.entrants.house_child import Attend, Describe, Description
from parley_protocol.bots import BotTraits
from parley_protocol.errors import Refusal
from parley_protocol.names import house_name
from parley_server.accounts.identities import stand_in_token

_LOADING_SECONDS = 60


class House:
    """The parent's side. The child starts on first use, and ends when its standard input closes."""

    def __init__(self, host_token: str) -> None:
        self._host_token = host_token
        self._child: subprocess.Popen[bytes] | None = None
        self._asking = asyncio.Lock()

    def start_bot(self, server: str, bot: str) -> None:
        self._send(Attend(server, bot, stand_in_token(self._host_token, house_name(bot))))

    async def describe(self, bot: str) -> BotTraits:
        # Shielded, or a caller that gives up would leave its answer for the next one to read.
        line = await asyncio.shield(self._ask(Describe(bot)))
        if not line:
            raise Refusal("unavailable", f"the bot {bot!r} hung or ended its process while it was loading")
        description = msgspec.json.decode(line, type=Description)
        if description.traits is None:
            raise Refusal("not_found", description.problem)
        return description.traits

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._child:
            self._child.kill()
            self._child.communicate()

    async def _ask(self, request: Describe) -> bytes:
        async with self._asking:
            child = self._send(request)
            assert child.stdout
            impatience = asyncio.get_running_loop().call_later(_LOADING_SECONDS, child.kill)
            try:
                return await asyncio.to_thread(child.stdout.readline)
            finally:
                impatience.cancel()

    def _send(self, request: Attend | Describe) -> subprocess.Popen[bytes]:
        if self._child is None or self._child.poll() is not None:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", Attend.__module__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                # The bots' arrays are small, so NumPy's own threads would only take CPU from the referee.
                env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
                start_new_session=True,
            )
        assert self._child.stdin
        with suppress(BrokenPipeError):
            self._child.stdin.write(msgspec.json.encode(request) + b"\n")
        return self._child
