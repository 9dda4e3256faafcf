"""Where tournaments are kept. The store is the truth, though it knows nothing of what its bytes mean."""

from collections.abc import Mapping, Sequence, Set
from typing import Protocol

from msgspec import Struct

from parley_server.referee.storage.snapshots import Saved, Write

SCHEMA_VERSION = 1
BACKED_UP = "backed up"
"""The collection, only in a backup, whose keys are the tournaments that had not finished."""


class StoreError(Exception):
    """The store can't be opened, read or written. The message is for the host."""


class MatchFilter(Struct, frozen=True):
    names: tuple[str, ...] = ()
    """All of these took part."""
    ending: str | None = None
    """As it was played; a match voided afterwards keeps its ending here."""
    newest_first: bool = False


class Store(Protocol):
    async def create(self, tournament: str, summary: bytes, snapshot: bytes, listed: bool) -> bool:
        """False if the id is taken."""

    async def acquire(self, tournament: str) -> Saved | None:
        """Become a tournament's one owner and load it. None if there is none, or another node has it."""

    async def release(self, tournament: str) -> None:
        """Never fails."""

    async def unowned(self) -> list[str]:
        """Unfinished tournaments that nobody has acquired."""

    async def commit(self, writes: Sequence[Write], spoken_for: Set[str] = frozenset()) -> Set[str]:
        """Store durably, all or nothing; safe to repeat after an error.

        Returns those written to or `spoken_for` that are no longer ours. Their writes were left out.
        """

    async def delete(self, tournament: str) -> bool:
        """Remove it, its matches and every collection `KIND/{tournament}`, all or nothing.

        Its owner loses it at the next commit. False if there is no such tournament.
        """

    async def exists(self, tournament: str) -> bool: ...

    async def summaries(self) -> list[bytes]:
        """Of listed tournaments, newest first."""

    async def match(self, tournament: str, number: int) -> bytes | None:
        """A finished match's log."""

    async def matches(
        self, tournament: str, after: int | None, limit: int, where: MatchFilter
    ) -> list[tuple[int, bytes]]:
        """The position and log of finished matches beyond position `after`."""

    async def document(self, collection: str, key: str) -> bytes | None:
        """Documents hold all that is not play: identities, rosters, prompts, uploads."""

    async def documents(self, collection: str) -> dict[str, bytes]: ...

    async def add_document(self, collection: str, key: str, value: bytes) -> bytes:
        """Keep the value unless the key has one, and return whichever stands."""

    async def put_documents(self, values: Mapping[tuple[str, str], bytes | None]) -> None:
        """Replace documents, by collection and key, all or nothing. None deletes."""

    async def close(self) -> None: ...


def check_version(found: int, location: str) -> None:
    if found > SCHEMA_VERSION:
        raise StoreError(
            f"{location} has schema version {found}, from a newer Parley; this one reads up to "
            f"version {SCHEMA_VERSION}. Upgrade Parley, or choose another database with --db."
        )
