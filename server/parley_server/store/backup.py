"""Reading a SQLite database from outside, while a server may be writing it."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from parley_server.store.base import BACKED_UP, StoreError, check_version
from parley_server.store.checking import find_damage
from parley_server.store.sqlite import APPLICATION_ID

_MARK_UNFINISHED = """
INSERT OR REPLACE INTO documents (collection, key, value)
SELECT ?, id, ? FROM tournaments WHERE listed AND NOT finished
"""


class Backup(NamedTuple):
    tournaments: int
    matches: int
    damage: list[str]


@contextmanager
def read_snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """Every query sees the database as it stood at one instant."""
    if not path.is_file():
        raise StoreError(f"there is no database {path}")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            db.execute("BEGIN")
            if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise StoreError(f"{path} is not a Parley database")
            check_version(db.execute("PRAGMA user_version").fetchone()[0], str(path))
            yield db
    except sqlite3.Error as error:
        raise StoreError(f"{path}: {error}") from None


def back_up(source: Path, target: Path) -> Backup:
    """The copy appears whole or not at all. One damaged tournament does not keep the others from it."""
    if target.exists():
        raise StoreError(f"{target} exists already; choose another name")
    try:
        with read_snapshot(source) as db, tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.touch(mode=0o600)
            backup = _copy(db, draft, target)
            draft.rename(target)
    except OSError as error:
        raise StoreError(f"can't write {target}: {error.strerror}") from None
    return backup


def _copy(db: sqlite3.Connection, draft: Path, target: Path) -> Backup:
    try:
        with closing(sqlite3.connect(draft)) as copy:
            db.backup(copy)
            # One file, with no log beside it to forget.
            copy.execute("PRAGMA journal_mode = DELETE")
            if (result := copy.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
                raise StoreError(f"the database is damaged, so {target} was not written: {result}")
            with copy:
                copy.execute(_MARK_UNFINISHED, (BACKED_UP, b'{"version":1}'))
            sql = "SELECT (SELECT count(*) FROM tournaments WHERE listed), (SELECT count(*) FROM matches)"
            tournaments, matches = copy.execute(sql).fetchone()
            return Backup(tournaments, matches, find_damage(copy))
    except sqlite3.Error as error:
        raise StoreError(f"can't write {target}: {error}") from None
