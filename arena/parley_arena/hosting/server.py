"""A server with all that it needs from the layers above it."""

import secrets
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace

from parley_arena.entrants.house import House
from parley_arena.entrants.sandbox.scratch import scratch_folder
from parley_arena.mediation.retention import Retention
from parley_arena.mediation.routes import mediation_router
from parley_arena.mediation.service import Mediations
from parley_arena.results.routes import report_router
from parley_bots.advisor import make_advisor
from parley_protocol.errors import Refusal
from parley_server.assembly.server import Options, Server, serve
from parley_server.store import StoreError


@asynccontextmanager
async def full_server(options: Options, retention: Retention | None = None) -> AsyncIterator[Server]:
    retention = retention or Retention()
    try:
        async with aclosing(make_advisor()) as advisor:
            routers = (*options.routers, mediation_router(Mediations(advisor, retention)), report_router())
            with House(options.host_token) as house:
                options = replace(
                    options,
                    start_house_bot=house.start_bot,
                    describe_house_bot=house.describe,
                    routers=routers,
                )
                async with serve(options) as server, retention.sweeping(server.services):
                    yield server
    except StoreError as error:
        raise Refusal("unavailable", str(error)) from None


@asynccontextmanager
async def throwaway_server(port: int = 0) -> AsyncIterator[Server]:
    """On loopback, with a host token and a database that last only as long as it does."""
    with scratch_folder() as folder:
        options = Options(db=str(folder / "parley.db"), host_token=secrets.token_hex(24), port=port)
        async with full_server(options) as server:
            yield server
