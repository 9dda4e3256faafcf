"""A server with all that it needs from the layers above it."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace

from parley_bots.advisor import make_advisor
from parley_cli.house import House
from parley_cli.mediation.routes import mediation_router
from parley_cli.mediation.service import Mediations
from parley_protocol.errors import Refusal
from parley_server.serving import Options, Server, serve
from parley_server.store import StoreError


@asynccontextmanager
async def full_server(options: Options) -> AsyncIterator[Server]:
    try:
        async with aclosing(make_advisor()) as advisor:
            routers = (*options.routers, mediation_router(Mediations(advisor)))
            with House(options.host_token) as house:
                async with serve(replace(options, summon=house.summon, routers=routers)) as server:
                    yield server
    except StoreError as error:
        raise Refusal("unavailable", str(error)) from None
