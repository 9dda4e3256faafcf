"""Putting a server together, and taking it down again."""

import asyncio
import ipaddress
import socket
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field

import uvicorn

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins
from parley_server.arena import Arena
from parley_server.bus import open_bus
from parley_server.clock import PlayClock
from parley_server.gateway.app import build_app
from parley_server.gateway.play import BotSessions
from parley_server.gateway.routing import Router
from parley_server.gateway.services import Services
from parley_server.gateway.watch import Feeds
from parley_server.identities import Identities
from parley_server.node import Node
from parley_server.store import open_store

_SHUTDOWN_SECONDS = 3


@dataclass(kw_only=True)
class Options:
    db: str
    host_token: str
    host: str = "127.0.0.1"
    port: int = 0
    bus: str | None = None
    plugins: Plugins = field(default_factory=Plugins)
    clock: PlayClock = field(default_factory=PlayClock)
    summon: Callable[[str, str], None] | None = None
    """Given the server's URL and a house bot's name, gets that bot to connect. Called until it has."""
    routers: Sequence[Router] = ()
    """Routes that need something from the layers above."""


@dataclass(frozen=True)
class Server:
    url: str
    """How this machine reaches the server."""
    options: Options
    services: Services


class _Uvicorn(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.ready = asyncio.Event()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the caller's business."""
        yield

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.ready.set()


@asynccontextmanager
async def serve(options: Options) -> AsyncIterator[Server]:
    """A server that is ready for connections. If its referee fails, the body is cancelled."""
    async with AsyncExitStack() as stack:
        store = await open_store(options.db)
        stack.push_async_callback(store.close)
        bus = await open_bus(options.bus)
        stack.push_async_callback(bus.close)
        listener = stack.enter_context(_listen(options.host, options.port))
        address = ipaddress.ip_address(listener.getsockname()[0])
        url = f"http://{_reachable(address)}:{listener.getsockname()[1]}"

        def summon(bot: str) -> None:
            if options.summon:
                options.summon(url, bot)

        node = Node(store, bus, options.plugins, options.clock, summon)
        arena = Arena(store, bus, node, options.plugins)
        services = Services(
            store=store,
            bus=bus,
            node=node,
            arena=arena,
            identities=Identities(store, options.host_token),
            plugins=options.plugins,
            bots=BotSessions(bus),
            feeds=Feeds(arena),
            beyond_loopback=not address.is_loopback,
        )
        await node.recover()
        web = _Uvicorn(_web_config(services, options))
        async with _alongside(asyncio.create_task(node.run()), stop=None):
            serving = asyncio.create_task(web.serve([listener]))
            async with _alongside(serving, stop=lambda: setattr(web, "should_exit", True)):
                await web.ready.wait()
                yield Server(url, options, services)


@asynccontextmanager
async def _alongside(task: asyncio.Task[None], stop: Callable[[], None] | None) -> AsyncIterator[None]:
    """Like a task group of one, except that the body's exceptions come out unwrapped."""
    body = asyncio.current_task()
    assert body

    def interrupt(_: object) -> None:
        body.cancel()

    task.add_done_callback(interrupt)
    try:
        yield
    finally:
        task.remove_done_callback(interrupt)
        (stop or task.cancel)()
        with suppress(asyncio.CancelledError):
            await task


def _web_config(services: Services, options: Options) -> uvicorn.Config:
    return uvicorn.Config(
        build_app(services, options.routers),
        lifespan="off",
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        backlog=4_096,
        ws_max_size=limits.FRAME_BYTES,
        # Compression costs 40% more CPU and 2.5 times the memory for each connection.
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=4_096)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise Refusal("conflict", f"can't listen on {host}:{port}: {cause}") from None
    # Accepted sockets inherit this; asyncio would set it only if the protocol were named.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _reachable(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> str:
    if address.version == 6:
        return "[::1]" if address.is_unspecified else f"[{address}]"
    return "127.0.0.1" if address.is_unspecified else str(address)
