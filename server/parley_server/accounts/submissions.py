"""What entrants hand in, as stored: prompts, uploads and their logs. Each version has a key of its own."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import ClassVar, TypeVar

from msgspec import Struct

from parley_protocol.errors import Refusal
from parley_server.store import Address, Store


class Document(Struct, kw_only=True):
    """Each kind is a stored format."""

    collection: ClassVar[str]
    version: int = 1


class StoredPrompt(Document):
    collection: ClassVar[str] = "prompts"
    prompt: str
    submitted_at: float


class StoredFile(Document):
    collection: ClassVar[str] = "uploads"
    content: bytes


class StoredTrialLog(Document):
    collection: ClassVar[str] = "trial-logs"
    log: str


class StoredPlayLog(Document):
    collection: ClassVar[str] = "play-logs"
    log: str


D = TypeVar("D", bound=Document)
_KINDS = (StoredPrompt, StoredFile, StoredTrialLog, StoredPlayLog)


class Submissions:
    """Of one tournament. A document is stored before the referee hears of it, and goes when its key does."""

    def __init__(self, tournament: str, store: Store) -> None:
        self._tournament = tournament
        self._store = store

    async def read(self, kind: type[D], key: str) -> D | None:
        return await self._store.read(self._address(kind, key), kind)

    @asynccontextmanager
    async def keeping(self, key: str, document: Document) -> AsyncIterator[None]:
        """Keep the document under this key, unless the referee refuses what the body asks."""
        address = self._address(type(document), key)
        await self._store.write({address: document})
        try:
            yield
        except Refusal as refusal:
            # After an outage the referee may have the key all the same.
            if refusal.code != "unavailable":
                await self._store.write({address: None})
            raise

    async def discard(self, keys: Iterable[str]) -> None:
        if unused := [self._address(kind, key) for key in keys for kind in _KINDS]:
            await self._store.write(dict.fromkeys(unused))

    def _address(self, kind: type[Document], key: str) -> Address:
        return f"{kind.collection}/{self._tournament}", key
