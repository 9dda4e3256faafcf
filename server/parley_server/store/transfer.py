"""Moving from one node to a cluster: a SQLite database's rows, into PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from parley_server.store import StoreError
from parley_server.store.backup import read_snapshot
from parley_server.store.postgres import PostgresStore, explained

_COLUMNS = {
    "tournaments": ("id", "listed", "finished", "sequence", "summary"),
    "snapshots": ("tournament", "snapshot"),
    "journal": ("tournament", "sequence", "page"),
    "matches": ("tournament", "number", "position", "lineup", "ending", "log"),
    "documents": ("collection", "key", "value"),
}
_FLAGS = ("listed", "finished")
_IN_USE = """
SELECT EXISTS (SELECT FROM parley.tournaments)
    OR EXISTS (SELECT FROM parley.documents WHERE collection <> 'cluster')
"""
_COPY_SECONDS = 86_400


async def copy_into_postgres(source: Path, url: str) -> dict[str, int]:
    """All or nothing. Returns the number of rows in each table."""
    counts = {}
    with read_snapshot(source) as db, explained():
        store = await PostgresStore.open(url)
        try:
            async with store.pool.acquire() as target, target.transaction():
                await target.execute("LOCK parley.tournaments, parley.documents IN EXCLUSIVE MODE")
                if await target.fetchval(_IN_USE):
                    raise StoreError(
                        "that PostgreSQL database holds Parley data already; copy into a new one"
                    )
                for table, columns in _COLUMNS.items():
                    status = await target.copy_records_to_table(
                        table,
                        schema_name="parley",
                        columns=columns,
                        records=_rows(db, table),
                        timeout=_COPY_SECONDS,
                    )
                    counts[table] = int(status.removeprefix("COPY "))
        finally:
            await store.close()
    return counts


def _rows(db: sqlite3.Connection, table: str) -> Iterator[list[Any]]:
    columns = _COLUMNS[table]
    for row in db.execute(f"SELECT {', '.join(columns)} FROM {table} ORDER BY rowid"):
        yield [bool(value) if name in _FLAGS else value for name, value in zip(columns, row, strict=True)]
