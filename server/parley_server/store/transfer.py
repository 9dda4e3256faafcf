"""Moving from one node to a cluster: a SQLite database's rows, into PostgreSQL."""

import sqlite3
from pathlib import Path
from typing import Any

from parley_server.store import StoreError
from parley_server.store.backup import read_snapshot
from parley_server.store.postgres import PostgresStore, explained

_TABLES = ("tournaments", "snapshots", "journal", "matches", "documents")
_FLAGS = ("listed", "finished")
_IN_USE = """
SELECT EXISTS (SELECT FROM parley.tournaments)
    OR EXISTS (SELECT FROM parley.documents WHERE collection <> 'cluster')
"""
_COPY_SECONDS = 86_400


async def copy_into_postgres(source: Path, url: str) -> dict[str, int]:
    """All or nothing. Returns the number of rows in each table."""
    with read_snapshot(source) as db, explained():
        store = await PostgresStore.open(url)
        try:
            async with store.pool.acquire() as target, target.transaction():
                await target.execute("LOCK parley.tournaments, parley.documents IN EXCLUSIVE MODE")
                if await target.fetchval(_IN_USE):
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
