"""Reading what the store has of a tournament, and saying why one can't be loaded."""

import zlib
from collections.abc import AsyncIterator

import msgspec
from msgspec.structs import replace

from parley_protocol.errors import Refusal
from parley_server.referee.storage.snapshots import Saved
from parley_server.runtime.clock import TimeSlice
from parley_server.store import MatchFilter, Store

_ANY = MatchFilter()
_MATCHES_PER_READ = 200
_EARLIER_MATCHES_CHECKED = 8


async def stored_matches(
    store: Store,
    tournament: str,
    after: int | None,
    where: MatchFilter = _ANY,
    expected: int = _MATCHES_PER_READ,
) -> AsyncIterator[tuple[int, bytes]]:
    """As `Store.matches`, to the end, and giving way to play. The caller wants about `expected` of them."""
    time_slice, per_read = TimeSlice(), min(expected, _MATCHES_PER_READ)
    while True:
        rows = await store.matches(tournament, after, per_read, where)
        for after, log in rows:
            yield after, log
            await time_slice.give_way_if_due()
        if len(rows) < per_read:
            return
        per_read = _MATCHES_PER_READ


async def with_results(store: Store, tournament: str, saved: Saved) -> Saved:
    """Add the stored logs of the matches that ended in the journal, and of a few before them."""
    after = max(0, saved.played_before_journal - _EARLIER_MATCHES_CHECKED)
    return replace(saved, results=[log async for _, log in stored_matches(store, tournament, after)])


def why_set_aside(error: Exception) -> str:
    """Anyone may read it, so it leaves out an error's own text, which may hold a private value."""
    if isinstance(error, Refusal):
        return f"{error.message}. Install its plugins as they were, and restart the server"
    if isinstance(error, msgspec.DecodeError | UnicodeDecodeError | zlib.error):
        return "what is stored of it is damaged, or no longer fits its game. The server's log has more"
    return f"its game raised {type(error).__name__}, so it may have changed. The server's log has more"
