"""Putting a server together, and taking it down again."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from parley_protocol.plugins import Plugins
from parley_server.accounts.identities import Identities
from parley_server.accounts.sessions import BotSessions
from parley_server.assembly.backends import open_backends
from parley_server.gateway.app import build_app
from parley_server.gateway.listener import WebServer, is_loopback, listen, local_url
from parley_server.gateway.routing import Router
from parley_server.gateway.services import Services
from parley_server.gateway.watch import Feeds
from parley_server.runtime.clock import PlayClock
from parley_server.runtime.house import Describe, HouseBots
from parley_server.runtime.node import Node
from parley_server.runtime.practices import Practices
from parley_server.runtime.tournaments import TournamentService
from parley_server.telemetry.metrics import Metrics


@dataclass(kw_only=True)
class Options:
    db: str
    host_token: str
    host: str = "127.0.0.1"
    port: int = 0
    bus: str | None = None
    tls: ssl.SSLContext | None = None
    public_url: str | None = None
    """How others reach the server, when that is through a proxy or by a name."""
    plugins: Plugins = field(default_factory=Plugins)
    clock: PlayClock = field(default_factory=PlayClock)
    start_house_bot: Callable[[str, str], None] | None = None
    """Given the server's URL and a house bot's name, gets that bot to connect. Called until it has."""
    describe_house_bot: Describe | None = None
    upload_warning: Callable[[], str | None] = lambda: None
    """Why the server's own worker can't run uploads. It may take a second."""
    routers: Sequence[Router] = ()
    """Routes that need something from the layers above."""


@dataclass(frozen=True)
class Server:
    url: str
    """How this machine's own processes reach the server: never through TLS."""
    front_url: str
    """The listener that `Options` asked for. Without TLS, the same as `url`."""
    options: Options
    services: Services


@asynccontextmanager
async def serve(options: Options) -> AsyncIterator[Server]:
    """A server that is ready for connections. If its referee fails, the body is cancelled."""
    async with AsyncExitStack() as stack:
        store, bus, join_cluster = await stack.enter_async_context(open_backends(options.db, options.bus))
        front = stack.enter_context(listen(options.host, options.port))
        # A certificate names the public host, so house bots get a plain way in of their own.
        back = stack.enter_context(listen("127.0.0.1", 0)) if options.tls else front
        url = local_url(back, "http")

        def start_house_bot(bot: str) -> None:
            if options.start_house_bot:
                options.start_house_bot(url, bot)

        metrics = Metrics()
        node = Node(store, bus, options.plugins, options.clock, metrics, start_house_bot)
        house = HouseBots(options.plugins, options.describe_house_bot)
        tournaments = TournamentService(store, bus, node, options.plugins, house)
        services = Services(
            store=store,
            bus=bus,
            node=node,
            tournaments=tournaments,
            practices=Practices(store, tournaments, node.referee, options.plugins, house),
            identities=Identities(store, options.host_token),
            plugins=options.plugins,
            bots=BotSessions(bus, node.on_presence),
            house=house,
            feeds=Feeds(tournaments),
            metrics=metrics,
            public_url=options.public_url,
            beyond_loopback=options.public_url is not None or not is_loopback(front),
            upload_warning=options.upload_warning,
        )
        cluster = join_cluster and join_cluster(
            node, tournaments, services.bots, options.clock, options.host_token
        )
        if cluster:
            services.cluster = cluster
            await stack.enter_async_context(_alongside(cluster.run()))
            await cluster.settle_in()
        else:
            await node.recover()
        await stack.enter_async_context(_alongside(node.run()))
        await tournaments.notice_restore()
        await stack.enter_async_context(_alongside(services.practices.sweep_forever()))
        app = build_app(services, options.routers)
        for listener, tls in {back: None, front: options.tls}.items():
            web = WebServer(app, tls)
            await stack.enter_async_context(_alongside(web.serve([listener]), web.stop))
            await web.ready.wait()
        if cluster:
            # Before its bots are cut off, so that the other nodes don't charge them for it.
            stack.callback(cluster.leave)
        yield Server(url, local_url(front, "https" if options.tls else "http"), options, services)


@asynccontextmanager
async def _alongside(
    work: Coroutine[Any, Any, None], stop: Callable[[], None] | None = None
) -> AsyncIterator[None]:
    """Like a task group of one, except that the body's exceptions come out unwrapped."""
    body, task = asyncio.current_task(), asyncio.create_task(work)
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
