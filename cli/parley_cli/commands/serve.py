"""`parley serve`."""

import asyncio
from typing import Annotated

import typer

from parley_cli.api import host_token
from parley_cli.loop import run_async
from parley_cli.terminal import show_warnings
from parley_cli.wiring import full_server
from parley_server.serving import Options


def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on; 0.0.0.0 lets others in.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535)] = 8000,
    db: Annotated[str, typer.Option(help="A SQLite file, or a postgresql:// URL.")] = "parley.db",
    bus: Annotated[str | None, typer.Option(help="A nats:// URL, for a cluster.")] = None,
) -> None:
    """Run the referee. The host token is PARLEY_HOST_TOKEN, or else made once and saved."""
    show_warnings()
    options = Options(db=db, bus=bus, host=host, port=port, host_token=host_token(create=True))
    run_async(_serve(options), stopped_status=0)


async def _serve(options: Options) -> None:
    async with full_server(options) as server:
        print(f"Parley is serving at {server.url}", flush=True)
        await asyncio.Future()
