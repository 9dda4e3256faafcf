"""The store of a cluster. Each tournament has one owner, under a lease, and each new owner a new epoch.

Every change in play is a single statement, so a node that freezes is never left holding a lock.
"""

import asyncio
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

import asyncpg
from msgspec.structs import astuple

from parley_server.referee.storage.snapshots import Saved, Write
from parley_server.store import Address, Store, StoreError, check_version
from parley_server.store import postgres_sql as sql
from parley_server.store.backup import read_snapshot

LEASE_SECONDS = 6.0
_CONNECT_SECONDS = 5.0
_STATEMENT_SECONDS = 30.0
_GOODBYE_SECONDS = 2.0
_CONNECTIONS = 8
_CACHED_STATEMENTS = 100
_FAILURES = (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError, OSError)
_TABLES = ("tournaments", "snapshots", "journal", "matches", "documents")
_FLAGS = ("listed", "finished")
_COPY_SECONDS = 86_400


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        raise StoreError(f"PostgreSQL: {str(error) or 'it does not answer'}") from error


class PostgresStore(Store):
    def __init__(self, pool: "asyncpg.Pool[asyncpg.Record]") -> None:
        self.pool = pool
        self._lease = timedelta(seconds=LEASE_SECONDS)
        self._epochs: dict[str, int] = {}

    @classmethod
    async def open(cls, url: str) -> "PostgresStore":
        is_pooled = await _prepare(url)
        # It connects on first use.
        pool = await asyncpg.create_pool(
            url,
            min_size=0,
            max_size=_CONNECTIONS,
            timeout=_CONNECT_SECONDS,
            command_timeout=_STATEMENT_SECONDS,
            reset=_leave_as_it_is,
            # A pooler may give each transaction another backend, which lacks our prepared statements.
            statement_cache_size=0 if is_pooled else _CACHED_STATEMENTS,
            server_settings={"application_name": "parley"},
        )
        return cls(pool)

    async def create(self, tournament: str, summary: bytes, snapshot: bytes, listed: bool) -> bool:
        return bool(await self._rows(sql.CREATE, tournament, listed, summary, snapshot, self._lease))

    async def acquire(self, tournament: str) -> Saved | None:
        if not (won := await self._rows(sql.ACQUIRE, tournament, self._lease)):
            return None
        # Apart, so that no lock is held while a large reply waits to be read.
        ((snapshot, journal, sequence),) = await self._rows(sql.LOAD, tournament)
        self._epochs[tournament] = won[0]["epoch"]
        return Saved(snapshot, journal, sequence)

    async def release(self, *tournaments: str) -> None:
        fences = self._fences(tournaments)
        for tournament in tournaments:
            self._epochs.pop(tournament, None)
        # A lease that isn't renewed runs out by itself.
        with suppress(StoreError):
            await self._rows(sql.RELEASE, *fences)

    async def renew(self) -> Set[str]:
        """Extend the lease on all that we own, and return what turns out not to be ours."""
        held = list(self._epochs)
        renewed = await self._rows(sql.RENEW, *self._fences(held), self._lease)
        return set(held) - {row["id"] for row in renewed}

    async def unowned(self) -> list[str]:
        return [row["id"] for row in await self._rows(sql.UNOWNED)]

    async def commit(self, writes: Sequence[Write], spoken_for: Set[str] = frozenset()) -> Set[str]:
        written, ours = [write.tournament for write in writes], []
        if writes:
            changes = [(w.sequence, w.summary, w.finished, w.snapshot, w.page) for w in writes]
            matches = [(write.tournament, *astuple(match)) for write in writes for match in write.archived]
            ours += await self._rows(
                sql.COMMIT, *self._fences(written), *_columns(changes, 5), *_columns(matches, 6)
            )
        if unwritten := spoken_for - set(written):
            ours += await self._rows(sql.STILL_OURS, *self._fences(unwritten))
        lost = {*written, *unwritten} - {row["id"] for row in ours}
        for tournament in lost:
            self._epochs.pop(tournament, None)
        return lost

    async def delete(self, tournament: str) -> bool:
        return bool(await self._rows(sql.DELETE, tournament))

    async def add_document(self, collection: str, key: str, value: bytes) -> bytes:
        return bytes((await self._rows(sql.ADD_DOCUMENT, collection, key, value))[0]["value"])

    async def put_documents(self, values: Mapping[Address, bytes | None]) -> None:
        rows = [(_storable(collection), _storable(key), value) for (collection, key), value in values.items()]
        await self._rows(sql.PUT_DOCUMENTS, *_columns(rows, 3))

    async def close(self) -> None:
        with suppress(*_FAILURES):
            async with asyncio.timeout(_GOODBYE_SECONDS):
                await self.release(*self._epochs)
                await self.pool.close()
        self.pool.terminate()

    def _fences(self, tournaments: Iterable[str]) -> list[Sequence[Any]]:
        return _columns([(each, self._epochs.get(each)) for each in tournaments], 2)

    async def _rows(self, query: str, *values: Any) -> list[asyncpg.Record]:
        with _explained():
            # The timeout also bounds giving back a connection whose server has vanished.
            async with self.pool.acquire(timeout=_STATEMENT_SECONDS) as db:
                return await db.fetch(query, *(_storable(v) if isinstance(v, str) else v for v in values))


async def _prepare(url: str) -> bool:
    """Make the schema if need be. Returns whether a pooler such as PgBouncer stands in between."""
    try:
        with _explained():
            db = await asyncpg.connect(
                url, timeout=_CONNECT_SECONDS, command_timeout=_STATEMENT_SECONDS, statement_cache_size=0
            )
            try:
                await db.execute(sql.SCHEMA)
                check_version(await db.fetchval(sql.VERSION), "the PostgreSQL database")
                # A pooler greets its clients with a process id of its own making.
                return bool(db.get_server_pid() != await db.fetchval("SELECT pg_backend_pid()"))
            finally:
                db.terminate()
    except ValueError:
        # Its text may quote the password.
        raise StoreError("the PostgreSQL URL is malformed; percent-encode signs in its password") from None


def _columns(rows: Sequence[tuple[Any, ...]], width: int) -> list[Sequence[Any]]:
    return list(zip(*rows, strict=True)) or [()] * width


def _storable(text: str) -> str:
    """PostgreSQL's text can't hold NUL. No name does, but a search for one may."""
    return text.replace("\0", "\x01")


async def _leave_as_it_is(connection: object) -> None:
    """No statement here changes its session, so the pool's usual reset would be a wasted round trip."""


async def copy_into_postgres(source: Path, url: str) -> dict[str, int]:
    """Move a SQLite database's rows to a cluster, all or nothing. Returns the number in each table."""
    with read_snapshot(source) as db, _explained():
        store = await PostgresStore.open(url)
        try:
            async with store.pool.acquire() as target, target.transaction():
                await target.execute("LOCK parley.tournaments, parley.documents IN EXCLUSIVE MODE")
                if await target.fetchval(sql.IS_IN_USE):
                    raise StoreError(
                        "that PostgreSQL database holds Parley data already; copy into a new one"
                    )
                return {table: await _copy(db, target, table) for table in _TABLES}
        finally:
            await store.close()


async def _copy(db: sqlite3.Connection, target: Any, table: str) -> int:
    rows = db.execute(f"SELECT * FROM {table} ORDER BY rowid")
    columns = [name for name, *_ in rows.description]
    records = (
        [bool(value) if name in _FLAGS else value for name, value in zip(columns, row, strict=True)]
        for row in rows
    )
    status = await target.copy_records_to_table(
        table, schema_name="parley", columns=columns, records=records, timeout=_COPY_SECONDS
    )
    return int(status.removeprefix("COPY "))
