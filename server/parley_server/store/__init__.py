"""Where tournaments are kept. The store is the truth, though it knows nothing of what its bytes mean."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Set
from typing import Any, TypeVar

from msgspec import Struct, json

from parley_server.referee.storage.snapshots import Saved, Write, lineup_column

T = TypeVar("T")
Address = tuple[str, str]
"""A document's collection and key."""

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


class Store(ABC):
    """Both databases have the same tables, so they share the reading. Each has its own way to write."""

    @abstractmethod
    async def create(self, tournament: str, summary: bytes, snapshot: bytes, listed: bool) -> bool:
        """False if the id is taken."""

    @abstractmethod
    async def acquire(self, tournament: str) -> Saved | None:
        """Become a tournament's one owner and load it. None if there is none, or another node has it."""

    @abstractmethod
    async def release(self, *tournaments: str) -> None:
        """Never fails."""

    @abstractmethod
    async def unowned(self) -> list[str]:
        """Unfinished tournaments that nobody has acquired."""

    @abstractmethod
    async def commit(self, writes: Sequence[Write], spoken_for: Set[str] = frozenset()) -> Set[str]:
        """Store durably, all or nothing; safe to repeat after an error.

        Returns those written to or `spoken_for` that are no longer ours. Their writes were left out.
        """

    @abstractmethod
    async def delete(self, tournament: str) -> bool:
        """Remove it, its matches and every collection `KIND/{tournament}`, all or nothing.

        Its owner loses it at the next commit. False if there is no such tournament.
        """

    @abstractmethod
    async def add_document(self, collection: str, key: str, value: bytes) -> bytes:
        """Keep the value unless the key has one, and return whichever stands."""

    @abstractmethod
    async def put_documents(self, values: Mapping[Address, bytes | None]) -> None:
        """Replace documents, all or nothing. None deletes."""

    @abstractmethod
    async def _rows(self, query: str, *values: Any) -> list[Any]:
        """The query is in PostgreSQL's spelling."""

    async def _value(self, query: str, *values: Any) -> bytes | None:
        return next((value for (value,) in await self._rows(query, *values)), None)

    async def exists(self, tournament: str) -> bool:
        return bool(await self._rows("SELECT 1 FROM parley.tournaments WHERE id = $1", tournament))

    async def summaries(self) -> list[bytes]:
        """Of listed tournaments, newest first."""
        rows = await self._rows("SELECT summary FROM parley.tournaments WHERE listed ORDER BY serial DESC")
        return [summary for (summary,) in rows]

    async def match(self, tournament: str, number: int) -> bytes | None:
        """A finished match's log."""
        query = "SELECT log FROM parley.matches WHERE tournament = $1 AND number = $2"
        return await self._value(query, tournament, number)

    async def matches(
        self, tournament: str, after: int | None, limit: int, where: MatchFilter
    ) -> list[tuple[int, bytes]]:
        """The position and log of finished matches beyond position `after`."""
        beyond, order, start = ("<", "DESC", 1 << 62) if where.newest_first else (">", "ASC", -1)
        names = [lineup_column([name]) for name in where.names]
        query = (
            f"SELECT position, log FROM parley.matches WHERE tournament = $1 AND position {beyond} $2"
            + "".join(f" AND strpos(lineup, ${at}) > 0" for at, _ in enumerate(names, 5))
            + f" AND ending = coalesce($3, ending) ORDER BY position {order} LIMIT $4"
        )
        values = tournament, start if after is None else after, where.ending, limit, *names
        return [(position, log) for position, log in await self._rows(query, *values)]

    async def document(self, collection: str, key: str) -> bytes | None:
        """Documents hold all that is not play: identities, rosters, prompts, uploads."""
        query = "SELECT value FROM parley.documents WHERE collection = $1 AND key = $2"
        return await self._value(query, collection, key)

    async def documents(self, collection: str) -> dict[str, bytes]:
        query = "SELECT key, value FROM parley.documents WHERE collection = $1 ORDER BY key"
        return dict(await self._rows(query, collection))

    async def read(self, address: Address, into: type[T]) -> T | None:
        """As `document`, for one that is JSON. So are `read_all` and `write`."""
        stored = await self.document(*address)
        return None if stored is None else json.decode(stored, type=into)

    async def read_all(self, collection: str, into: type[T]) -> dict[str, T]:
        return {key: json.decode(each, type=into) for key, each in (await self.documents(collection)).items()}

    async def write(self, values: Mapping[Address, object]) -> None:
        encoded = {at: None if value is None else json.encode(value) for at, value in values.items()}
        await self.put_documents(encoded)


def check_version(found: int, location: str) -> None:
    if found > SCHEMA_VERSION:
        raise StoreError(
            f"{location} has schema version {found}, from a newer Parley; this one reads up to "
            f"version {SCHEMA_VERSION}. Upgrade Parley, or choose another database with --db."
        )
