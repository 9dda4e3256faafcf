"""`parley serve`."""

import asyncio
import ipaddress
import logging
import os
import shlex
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

import ifaddr
import typer

from parley_arena.entrants.sandbox.bubblewrap import Sandbox
from parley_arena.hosting.api import host_token, host_token_file
from parley_arena.hosting.process import allow_many_open_files, run_async
from parley_arena.hosting.server import full_server, keep_worker_running
from parley_arena.mediation.retention import DAYS_KEPT, Retention
from parley_cli.options import UnsandboxedOption
from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.plugins import rule_set_name
from parley_sdk.address import http_url
from parley_server.assembly.server import Server
from parley_server.gateway.listener import tls_context
from parley_server.gateway.services import Options
from parley_server.telemetry.logs import LogFormat, log_event, start_logging

_VIRTUAL_ADAPTERS = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vbox", "tun", "utun")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on; 0.0.0.0 lets others in.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free one.")] = 8000,
    db: Annotated[
        str, typer.Option(envvar="PARLEY_DB", help="A SQLite file, or a postgresql:// URL.")
    ] = "parley.db",
    bus: Annotated[
        str | None, typer.Option(envvar="PARLEY_BUS", help="A nats:// URL, for a cluster.")
    ] = None,
    public_url: Annotated[
        str | None,
        typer.Option(envvar="PARLEY_PUBLIC_URL", help="The address that others use; needed behind a proxy."),
    ] = None,
    tls_cert: Annotated[
        Path | None,
        typer.Option(envvar="PARLEY_TLS_CERT", help="A PEM certificate chain, for https and wss."),
    ] = None,
    tls_key: Annotated[
        Path | None, typer.Option(envvar="PARLEY_TLS_KEY", help="Its key, unless that is in the same file.")
    ] = None,
    game: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE.py:NAME", help="Also offer this rule set; repeat for more."),
    ] = None,
    keep_mediations: Annotated[
        int,
        typer.Option(
            min=0,
            max=36_500,
            metavar="DAYS",
            envvar="PARLEY_KEEP_MEDIATIONS",
            help="Delete a council's mediation after this long; 0 keeps them.",
        ),
    ] = DAYS_KEPT,
    worker: Annotated[
        bool, typer.Option(help="Play uploads and prompts here. A node of a cluster never does.")
    ] = True,
    worker_options: Annotated[
        str,
        typer.Option(envvar="PARLEY_WORKER_OPTIONS", help='Those of `parley worker`, as in "--model NAME".'),
    ] = "",
    allow_unsandboxed: UnsandboxedOption = False,
    log_format: Annotated[LogFormat, typer.Option(envvar="PARLEY_LOG_FORMAT")] = "text",
    log_level: Annotated[
        Literal["info", "warning", "error"], typer.Option(envvar="PARLEY_LOG_LEVEL")
    ] = "info",
) -> None:
    """Run the referee. The host token is PARLEY_HOST_TOKEN, or else made once and saved."""
    if tls_key and not tls_cert:
        raise Refusal("bad_setting", "--tls-key needs --tls-cert")
    start_logging(log_format, log_level)
    for spec in game or ():
        rule_set_name(spec)
    try:
        arguments = shlex.split(worker_options) + ["--allow-unsandboxed"] * allow_unsandboxed
    except ValueError as error:
        raise Refusal("bad_setting", f"--worker-options: {error}") from None
    has_worker = worker and not bus
    options = Options(
        db=db,
        bus=bus,
        host=host,
        port=port,
        public_url=_public_origin(public_url) if public_url else None,
        tls=tls_context(tls_cert, tls_key) if tls_cert else None,
        host_token=host_token(create=True),
    )
    if has_worker:
        options.upload_warning = cache(partial(_lack_of_sandbox, "--allow-unsandboxed" in arguments))
    if len(options.host_token) < limits.TOKEN_MIN_LENGTH:
        print(f"Warning: the host token should have {limits.TOKEN_MIN_LENGTH} characters or more.")
    if (allowed := allow_many_open_files()) and allowed < 2 * limits.ENTRANTS:
        log_event("the open-file limit allows few connections; see ulimit -n", logging.WARNING, limit=allowed)
    # Not the bots: their code never runs in the referee's process.
    for registry in (options.plugins.games, options.plugins.formats):
        for problem in registry.problems().values():
            log_event("plugin left out", logging.WARNING, problem=problem)
    # A commit needs the GIL back after each statement, and would wait 5 ms each time for a busy loop.
    sys.setswitchinterval(0.0005)
    run_async(
        _serve(options, Retention(keep_mediations), arguments if has_worker else None), stopped_status=0
    )


def _lack_of_sandbox(allow_unsandboxed: bool) -> str | None:
    try:
        Sandbox().require(allow_unsandboxed)
    except Refusal as refusal:
        return f"This server can't run uploads, so they will wait for a worker that can: {refusal.message}."
    return None


async def _serve(options: Options, retention: Retention, worker_arguments: list[str] | None) -> None:
    async with full_server(options, retention=retention) as server:
        log_event("server started", url=server.front_url)
        print(*_directions(server), sep="\n", flush=True)
        try:
            await (
                asyncio.Future()
                if worker_arguments is None
                else keep_worker_running(server, worker_arguments)
            )
        finally:
            log_event("server stopping")


def _directions(server: Server) -> Iterator[str]:
    url, *others = _entrances(server)
    token = "PARLEY_HOST_TOKEN" if os.environ.get("PARLEY_HOST_TOKEN") else host_token_file()
    yield f"Parley is serving at {server.front_url}"
    yield f"The host console is at {url}/host, and the host token is in {token}"
    if not server.options.bus:
        code = server.services.identities.sign_in_code
        yield f"This link signs you in once, within an hour: {url}/host#{code}"
    if not server.services.beyond_loopback:
        yield "Only this machine can connect; --host 0.0.0.0 lets others in. To enter a bot:"
    else:
        yield "Entrants paste this, with their own file and name, and the tournament's id:"
    yield f"  parley bot my_bot.py --server {url} --name NAME --tournament ID"
    if others:
        yield f"On this machine's other networks, the server is at {', '.join(others)}"


def _entrances(server: Server) -> list[str]:
    if server.options.public_url:
        return [server.options.public_url]
    front = urlsplit(server.front_url)
    addresses = _network_addresses() if server.options.host in ("0.0.0.0", "::", "") else []
    return [f"{front.scheme}://{address}:{front.port}" for address in addresses] or [server.front_url]


def _public_origin(url: str) -> str:
    """Spelled as a browser spells it in an `Origin` header."""
    parts = urlsplit(http_url(url))
    if "://" not in url or parts.path or parts.username:
        raise Refusal(
            "bad_message", f"--public-url takes a scheme and a host, like https://arena.example: {url}"
        )
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(_DEFAULT_PORTS[parts.scheme])}"


def _network_addresses() -> list[str]:
    """This machine's IPv4 addresses, likeliest first. It asks the system and sends nothing."""
    adapters = sorted(ifaddr.get_adapters(), key=lambda each: each.nice_name.startswith(_VIRTUAL_ADAPTERS))
    found = [ipaddress.ip_address(ip.ip) for each in adapters for ip in each.ips if isinstance(ip.ip, str)]
    return [str(address) for address in found if not (address.is_loopback or address.is_link_local)]
