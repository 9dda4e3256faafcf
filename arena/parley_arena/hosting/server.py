"""A server with all that it needs from the layers above it: house bots, a worker, mediation and reports."""

import asyncio
import logging
import os
import secrets
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace

from parley_arena.entrants.children import scratch_folder
from parley_arena.entrants.house import House
from parley_arena.mediation.retention import Retention
from parley_arena.mediation.routes import mediation_router
from parley_arena.mediation.service import Mediations
from parley_arena.results.routes import report_router
from parley_bots.advisor import make_advisor
from parley_protocol.errors import Refusal
from parley_protocol.names import house_name
from parley_server.accounts.identities import stand_in_token
from parley_server.assembly.server import Server, serve
from parley_server.gateway.services import Options
from parley_server.store import StoreError
from parley_server.telemetry.logs import log_event


@asynccontextmanager
async def full_server(options: Options, retention: Retention | None = None) -> AsyncIterator[Server]:
    retention, house = retention or Retention(), House()

    def start_house_bot(url: str, bot: str) -> None:
        house.start_bot(url, bot, stand_in_token(options.host_token, house_name(bot)))

    try:
        async with aclosing(make_advisor()) as advisor:
            routers = (*options.routers, mediation_router(Mediations(advisor, retention)), report_router())
            options = replace(
                options, start_house_bot=start_house_bot, describe_house_bot=house.describe, routers=routers
            )
            async with serve(options) as server, retention.sweeping(server.services):
                yield server
    except StoreError as error:
        raise Refusal("unavailable", str(error)) from None
    finally:
        house.close()


@asynccontextmanager
async def throwaway_server(port: int = 0) -> AsyncIterator[Server]:
    """On loopback, with a host token and a database that last only as long as it does."""
    with scratch_folder() as folder:
        options = Options(db=str(folder / "parley.db"), host_token=secrets.token_hex(24), port=port)
        async with full_server(options) as server:
            yield server


_LOOK_SECONDS = 0.5
_RESTART_SECONDS = 3
_TIDYING_SECONDS = 10
_BYTES_AT_ONCE = 1 << 16


async def keep_worker_running(server: Server, arguments: Sequence[str]) -> None:
    """Run `parley worker` with these arguments, from when a tournament first needs one until cancelled."""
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
