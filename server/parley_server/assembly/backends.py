"""Choosing the store and the bus: SQLite and function calls, or PostgreSQL and NATS."""

import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from parley_protocol.errors import Refusal
from parley_server.accounts.sessions import BotSessions
from parley_server.bus import Bus
from parley_server.bus.local import LocalBus
from parley_server.runtime.clock import PlayClock
from parley_server.runtime.node import Node
from parley_server.runtime.tournaments import TournamentService
from parley_server.store import Store
from parley_server.store.sqlite import SqliteStore

if TYPE_CHECKING:
    from parley_server.cluster.membership import ClusterMembership


class Backends(NamedTuple):
    store: Store
    bus: Bus
    join_cluster: (
        Callable[[Node, TournamentService, BotSessions, PlayClock, str], "ClusterMembership"] | None
    ) = None


@asynccontextmanager
async def open_backends(db: str, bus_url: str | None) -> AsyncIterator[Backends]:
    async with AsyncExitStack() as stack:
        if "://" in db or bus_url is not None:
            yield await _open_shared(db, bus_url, stack)
        else:
            store = await SqliteStore.open(db)
            stack.push_async_callback(store.close)
            yield Backends(store, LocalBus())


def require_postgres(url: str, flag: str) -> None:
    if not url.startswith(("postgresql://", "postgres://")):
        raise Refusal(
            "bad_setting", f"a cluster's {flag} is a URL like postgresql://user:password@host/parley"
        )


def require_drivers() -> None:
    if not (find_spec("asyncpg") and find_spec("nats")):
        advice = "in Parley's source folder, run: pip install '.[cluster]'"
        raise Refusal("unavailable", f"PostgreSQL and NATS need the extra `cluster`; {advice}")


async def _open_shared(db: str, bus_url: str | None, stack: AsyncExitStack) -> Backends:
    require_drivers()
    require_postgres(db, "--db")
    if bus_url is None or not bus_url.startswith(("nats://", "tls://")):
        raise Refusal("bad_setting", "a cluster needs --bus too, a URL like nats://host:4222")

    from parley_server.bus.nats import NatsBus
    from parley_server.cluster.membership import ClusterMembership
    from parley_server.store.postgres import PostgresStore

    store = await PostgresStore.open(db)
    stack.push_async_callback(store.close)
    # One for each database, so that several clusters can share a NATS server.
    namespace = await store.add_document("cluster", "namespace", f"parley1-{secrets.token_hex(8)}".encode())
    bus = await NatsBus.open(bus_url, namespace.decode())
    stack.push_async_callback(bus.close)
    return Backends(store, bus, partial(ClusterMembership, store, bus))
