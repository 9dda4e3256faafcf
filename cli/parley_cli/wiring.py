"""A server with all that it needs from the layers above it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from parley_cli.house import House
from parley_protocol.errors import Refusal
from parley_server.serving import Options, Server, serve
from parley_server.store import StoreError


@asynccontextmanager
async def full_server(options: Options) -> AsyncIterator[Server]:
    try:
        with House(options.host_token) as house:
            async with serve(replace(options, summon=house.summon)) as server:
                yield server
    except StoreError as error:
        raise Refusal("unavailable", str(error)) from None
