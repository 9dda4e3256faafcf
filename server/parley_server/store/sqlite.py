"""The default store: one SQLite file, synced on every commit, written and read on threads."""

import asyncio
import sqlite3
from collections.abc import Callable, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import filelock
from msgspec.structs import astuple

from parley_server.referee.storage.snapshots import Saved, Write
from parley_server.store import SCHEMA_VERSION, Address, Store, StoreError, check_version

T = TypeVar("T")

APPLICATION_ID = int.from_bytes(b"PRLY")
_ROWS_PER_INSERT = 1_000
# On macOS a plain sync stops at the drive's cache. What a host deletes must not linger in free pages.
_PRAGMAS = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON"
_SPELLINGS = {"parley.": "", "serial": "rowid", "strpos": "instr"}
"""What differs from PostgreSQL in the queries that both stores run."""
_SCHEMA = f"""
BEGIN;
CREATE TABLE tournaments (
    id TEXT NOT NULL UNIQUE, listed INTEGER NOT NULL, finished INTEGER NOT NULL DEFAULT 0,
    sequence INTEGER NOT NULL DEFAULT 0, summary BLOB NOT NULL
);
CREATE TABLE snapshots (tournament TEXT PRIMARY KEY, snapshot BLOB NOT NULL);
CREATE TABLE journal (
    tournament TEXT NOT NULL, sequence INTEGER NOT NULL, page BLOB NOT NULL, UNIQUE (tournament, sequence)
);
CREATE TABLE matches (
    tournament TEXT NOT NULL, number INTEGER NOT NULL, position INTEGER NOT NULL,
    lineup TEXT NOT NULL, ending TEXT NOT NULL, log BLOB NOT NULL,
    UNIQUE (tournament, number), UNIQUE (tournament, position)
);
CREATE TABLE documents (
    collection TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, PRIMARY KEY (collection, key)
);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""


class _Lane:
    """A connection with a thread of its own."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, "sqlite")
        self._connection: sqlite3.Connection | None = None

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._run, work)

    async def close(self) -> None:
        if self._connection:
            await asyncio.get_running_loop().run_in_executor(self._thread, self._connection.close)
        self._thread.shutdown()

    def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            if self._connection is None:
                self._connection = sqlite3.connect(self._path)
                self._connection.executescript(_PRAGMAS)
            with self._connection:
                return work(self._connection)
        except sqlite3.Error as error:
            raise StoreError(f"{self._path}: {error}") from error


class SqliteStore(Store):
    def __init__(self, path: Path, lock: filelock.BaseFileLock) -> None:
        self._lock = lock
        self._writer = _Lane(path)
        self._reader = _Lane(path)
        self._owned: set[str] = set()

    @classmethod
    async def open(cls, location: str) -> "SqliteStore":
        path = Path(location).expanduser().resolve()
        lock = filelock.FileLock(f"{path}.lock", thread_local=False)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # It holds the secrets of running tournaments.
            if not path.exists():
                path.touch(mode=0o600)
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise StoreError(f"another server is using {location}; stop it, or choose another --db") from None
        except OSError as error:
            raise StoreError(f"can't open {location}: {error.strerror}") from None
        store = cls(path, lock)
        try:
            await store._writer.run(lambda db: _prepare(db, location))
        except StoreError:
            await store.close()
            raise
        return store

    async def create(self, tournament: str, summary: bytes, snapshot: bytes, listed: bool) -> bool:
        def insert(db: sqlite3.Connection) -> bool:
            sql = "INSERT INTO tournaments (id, listed, summary) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
            if not db.execute(sql, (tournament, listed, summary)).rowcount:
                return False
            db.execute("INSERT INTO snapshots VALUES (?, ?)", (tournament, snapshot))
            return True

        return await self._writer.run(insert)

    async def acquire(self, tournament: str) -> Saved | None:
        def load(db: sqlite3.Connection) -> Saved | None:
            sql = "SELECT snapshot, sequence FROM tournaments JOIN snapshots ON id = tournament WHERE id = ?"
            if not (row := db.execute(sql, (tournament,)).fetchone()):
                return None
            sql = "SELECT page FROM journal WHERE tournament = ? ORDER BY sequence"
            return Saved(row[0], [page for (page,) in db.execute(sql, (tournament,))], row[1])

        if saved := await self._writer.run(load):
            self._owned.add(tournament)
        return saved

    async def release(self, *tournaments: str) -> None:
        self._owned.difference_update(tournaments)

    async def unowned(self) -> list[str]:
        rows = await self._rows("SELECT id FROM tournaments WHERE NOT finished ORDER BY rowid")
        return [tournament for (tournament,) in rows if tournament not in self._owned]

    async def commit(self, writes: Sequence[Write], spoken_for: Set[str] = frozenset()) -> Set[str]:
        def apply_all(db: sqlite3.Connection) -> None:
            for write in writes:
                _apply(db, write)

        if writes:
            await self._writer.run(apply_all)
        # The lock on the file leaves nobody to lose a tournament to, but it may have been deleted.
        return {*spoken_for, *(write.tournament for write in writes)} - self._owned

    async def delete(self, tournament: str) -> bool:
        def remove(db: sqlite3.Connection) -> bool:
            if not db.execute("DELETE FROM tournaments WHERE id = ?", (tournament,)).rowcount:
                return False
            for table in ("snapshots", "journal", "matches"):
                db.execute(f"DELETE FROM {table} WHERE tournament = ?", (tournament,))
            db.execute("DELETE FROM documents WHERE collection GLOB '*/' || ?", (tournament,))
            return True

        deleted = await self._writer.run(remove)
        self._owned.discard(tournament)
        return deleted

    async def add_document(self, collection: str, key: str, value: bytes) -> bytes:
        def add(db: sqlite3.Connection) -> bytes:
            # Not RETURNING, which needs SQLite 3.35.
            db.execute("INSERT OR IGNORE INTO documents VALUES (?, ?, ?)", (collection, key, value))
            sql = "SELECT value FROM documents WHERE collection = ? AND key = ?"
            return bytes(db.execute(sql, (collection, key)).fetchone()[0])

        return await self._writer.run(add)

    async def put_documents(self, values: Mapping[Address, bytes | None]) -> None:
        def put(db: sqlite3.Connection) -> None:
            db.executemany("DELETE FROM documents WHERE collection = ? AND key = ?", values)
            kept = [(*key, value) for key, value in values.items() if value is not None]
            db.executemany("INSERT INTO documents VALUES (?, ?, ?)", kept)

        await self._writer.run(put)

    async def close(self) -> None:
        await self._reader.close()
        await self._writer.close()
        self._lock.release()

    async def _rows(self, query: str, *values: Any) -> list[Any]:
        for theirs, ours in _SPELLINGS.items():
            query = query.replace(theirs, ours)
        # To SQLite, $1 is the parameter named 1.
        named = {str(number): value for number, value in enumerate(values, 1)}
        return await self._reader.run(lambda db: db.execute(query, named).fetchall())


def _prepare(db: sqlite3.Connection, location: str) -> None:
    check_version(db.execute("PRAGMA user_version").fetchone()[0], location)
    is_empty = not db.execute("SELECT 1 FROM sqlite_master").fetchone()
    if not is_empty and db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise StoreError(f"{location} is another program's database; choose another file with --db")
    db.execute("PRAGMA journal_mode = WAL")
    if is_empty:
        db.executescript(_SCHEMA)


def _apply(db: sqlite3.Connection, write: Write) -> None:
    tournament, sequence = write.tournament, write.sequence
    sql = "UPDATE tournaments SET sequence = ?, summary = ?, finished = ? WHERE id = ? AND sequence < ?"
    if not db.execute(sql, (sequence, write.summary, write.finished, tournament, sequence)).rowcount:
        return
    if write.snapshot is not None:
        db.execute("UPDATE snapshots SET snapshot = ? WHERE tournament = ?", (write.snapshot, tournament))
        db.execute("DELETE FROM journal WHERE tournament = ?", (tournament,))
    else:
        db.execute("INSERT INTO journal VALUES (?, ?, ?)", (tournament, sequence, write.page))
    # Not executemany: it gives up the GIL for each row, and waits for the event loop to hand it back.
    for start in range(0, len(write.archived), _ROWS_PER_INSERT):
        rows = write.archived[start : start + _ROWS_PER_INSERT]
        values = [value for row in rows for value in (tournament, *astuple(row))]
        db.execute("INSERT INTO matches VALUES " + ",".join(["(?,?,?,?,?,?)"] * len(rows)), values)
