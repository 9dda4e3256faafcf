"""Putting a server together on its store and its bus, and taking it down again."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

from parley_protocol.errors import Refusal, require_extra
from parley_server.bus import Bus, LocalBus
from parley_server.gateway.app import build_app
from parley_server.gateway.listener import WebServer, is_loopback, listen, local_url
from parley_server.gateway.services import Options, Services
from parley_server.store import Store
from parley_server.store.sqlite import SqliteStore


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
        store, bus = await _open_backends(options, stack)
        front = stack.enter_context(listen(options.host, options.port))
        # A certificate names the public host, so house bots get a plain way in of their own.
        back = stack.enter_context(listen("127.0.0.1", 0)) if options.tls else front
        url = local_url(back, "http")
        services = Services(options, store, bus, url, is_loopback(front))
        node, tournaments = services.node, services.tournaments
        if options.bus:
            from parley_server.cluster.membership import ClusterMembership

            services.cluster = cluster = ClusterMembership(
                store, bus, node, tournaments, services.bots, options.clock, options.host_token
            )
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
        if services.cluster:
            # Before its bots are cut off, so that the other nodes don't charge them for it.
            stack.callback(services.cluster.leave)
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


def require_postgres(url: str, flag: str) -> None:
    require_extra("cluster", "asyncpg", "nats")
    if not url.startswith(("postgresql://", "postgres://")):
        raise Refusal(
            "bad_setting", f"a cluster's {flag} is a URL like postgresql://user:password@host/parley"
        )


async def _open_backends(options: Options, stack: AsyncExitStack) -> tuple[Store, Bus]:
    """SQLite and function calls, or PostgreSQL and NATS."""
    db, bus_url = options.db, options.bus
    if "://" not in db and bus_url is None:
        file = await SqliteStore.open(db)
        stack.push_async_callback(file.close)
        return file, LocalBus()
    require_postgres(db, "--db")
    if bus_url is None or not bus_url.startswith(("nats://", "tls://")):
        raise Refusal("bad_setting", "a cluster needs --bus too, a URL like nats://host:4222")

    from parley_server.bus.nats import NatsBus
    from parley_server.store.postgres import PostgresStore

    store = await PostgresStore.open(db)
    stack.push_async_callback(store.close)
    # One for each database, so that several clusters can share a NATS server.
    namespace = await store.add_document("cluster", "namespace", f"parley1-{secrets.token_hex(8)}".encode())
    bus = await NatsBus.open(bus_url, namespace.decode())
    stack.push_async_callback(bus.close)
    return store, bus
