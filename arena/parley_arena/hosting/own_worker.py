"""The worker that `parley serve` runs in a child process, apart from the referee."""

import asyncio
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from parley_server.assembly.server import Server
from parley_server.telemetry.logs import log_event

_LOOK_SECONDS = 0.5
_RESTART_SECONDS = 3
_TIDYING_SECONDS = 10
_BYTES_AT_ONCE = 1 << 16


async def keep_worker_running(server: Server, arguments: Sequence[str]) -> None:
    """From when a tournament first needs one, until cancelled. `arguments` are those of `parley worker`."""
    loaded = server.services.node.referee.tournaments
    while not any(each.settings.prompts or each.settings.uploads for each in loaded.values()):
        await asyncio.sleep(_LOOK_SECONDS)
    while True:
        status = await _run_once(server, arguments)
        log_event("the worker has ended, and starts again", logging.WARNING, status=status)
        await asyncio.sleep(_RESTART_SECONDS)


async def _run_once(server: Server, arguments: Sequence[str]) -> int:
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "parley_cli", "worker", "--servers-own", "--server", server.url),
        *arguments,
        # It ends when this pipe closes, and so with the server, however that dies.
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
        env=os.environ | {"PARLEY_HOST_TOKEN": server.options.host_token},
        start_new_session=True,
    )
    assert child.stdin and child.stderr
    try:
        # Not by lines, since one that is too long would raise.
        while said := await child.stderr.read(_BYTES_AT_ONCE):
            for line in said.decode(errors="replace").splitlines():
                log_event("worker", logging.WARNING, said=line)
        return await child.wait()
    finally:
        child.stdin.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(child.wait(), _TIDYING_SECONDS)
        with suppress(ProcessLookupError):
            child.kill()
