"""Copying a SQLite database while a server may be writing it, and finding what is damaged in it."""

import sqlite3
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Summary
from parley_server.referee.matches.log import JournalLine
from parley_server.referee.standings.scoreboard import decode_cell
from parley_server.referee.storage.snapshots import Saved, decode_log
from parley_server.store import BACKED_UP, StoreError, check_version
from parley_server.store.sqlite import APPLICATION_ID

_MARK_UNFINISHED = """
INSERT OR REPLACE INTO documents (collection, key, value)
SELECT ?, id, ? FROM tournaments WHERE listed AND NOT finished
"""
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, zlib.error, TypeError, Refusal)
_PARTS: dict[str, tuple[str, Callable[[bytes], object]]] = {
    "snapshot": (
        "SELECT id, snapshot FROM tournaments LEFT JOIN snapshots ON tournament = id",
        lambda stored: list(map(decode_cell, Saved(stored).decode()[0].cells)),
    ),
    "journal": ("SELECT tournament, page FROM journal", partial(msgspec.json.decode, type=list[JournalLine])),
    "log of a match": ("SELECT tournament, log FROM matches", decode_log),
}
_SUMMARIES = "SELECT id, summary, (SELECT count(*) FROM matches WHERE tournament = id) FROM tournaments"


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
            return Backup(tournaments, matches, list(dict.fromkeys(_damage(copy))))
    except sqlite3.Error as error:
        raise StoreError(f"can't write {target}: {error}") from None


def _damage(db: sqlite3.Connection) -> Iterator[str]:
    """What can't be read back. It needs no game's plugin."""
    for part, (query, decode) in _PARTS.items():
        for tournament, stored in db.execute(query):
            try:
                decode(stored)
            except _UNREADABLE:
                yield f"{tournament}: the {part} can't be read"
    for tournament, summary, stored in db.execute(_SUMMARIES):
        try:
            played = msgspec.json.decode(summary, type=Summary).played
        except _UNREADABLE:
            yield f"{tournament}: the summary can't be read"
        else:
            if stored != played:
                yield f"{tournament}: {played:,} matches were played, and {stored:,} are stored"
