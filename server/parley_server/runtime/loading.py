"""Reading what the store has of a tournament, and saying why one can't be loaded."""

import logging
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Summary
from parley_server.referee.storage.snapshots import Saved
from parley_server.store import MatchFilter, Store
from parley_server.telemetry.logs import log_event

_MATCHES_PER_READ = 10_000
_EARLIER_MATCHES_CHECKED = 8


async def with_results(store: Store, tournament: str, saved: Saved) -> Saved:
    """Add the stored logs of the matches that ended in the journal, and of a few before them."""
    after, logs = max(0, saved.played_before_journal - _EARLIER_MATCHES_CHECKED), []
    while rows := await store.matches(tournament, after, _MATCHES_PER_READ, MatchFilter()):
        logs += [log for _, log in rows]
        after = rows[-1][0]
    return replace(saved, results=logs)


def readable_summaries(stored: Iterable[bytes]) -> Iterator[Summary]:
    for summary in stored:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            yield msgspec.json.decode(summary, type=Summary)


class SetAside:
    """The tournaments that failed to load. What is stored of them stays as it is."""

    def __init__(self) -> None:
        self._logged: dict[str, str] = {}

    def refusal(self, tournament: str, error: Exception) -> Refusal:
        """Anyone may read it, so only the log has an error's own text, which may hold a private value."""
        if isinstance(error, Refusal):
            cause = f"{error.message}. Install its plugins as they were, and restart the server"
        elif isinstance(error, msgspec.DecodeError | UnicodeDecodeError | zlib.error):
            cause = "what is stored of it is damaged, or no longer fits its game. The server's log has more"
        else:
            cause = (
                f"its game raised {type(error).__name__}, so it may have changed. The server's log has more"
            )
        problem = f"{type(error).__name__}: {error}"
        if self._logged.get(tournament) != problem:
            self._logged[tournament] = problem
            log_event("tournament set aside", logging.ERROR, tournament=tournament, problem=problem)
        return Refusal("set_aside", f"{tournament} is set aside: {cause}")
