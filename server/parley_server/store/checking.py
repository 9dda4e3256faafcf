"""Finding what a SQLite database holds that can't be read back. It needs no game's plugin."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator
from functools import partial

import msgspec

from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Summary
from parley_server.referee.matches.log import JournalLine
from parley_server.referee.standings.scoreboard import decode_cell
from parley_server.referee.storage.snapshots import Saved, decode_log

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


def find_damage(db: sqlite3.Connection) -> list[str]:
    """One line for each tournament and kind of damage."""
    return list(dict.fromkeys(_damage(db)))


def _damage(db: sqlite3.Connection) -> Iterator[str]:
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
