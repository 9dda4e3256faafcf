"""Polls and mediations hold people's allergies and budgets, so they are deleted on request and in time."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

import msgspec
from msgspec.json import decode, encode

from parley_protocol.errors import Refusal
from parley_protocol.names import is_tournament_id
from parley_server.gateway.services import Services
from parley_server.store import StoreError

logger = logging.getLogger(__name__)
Document = TypeVar("Document")

DAYS_KEPT = 30
MEDIATIONS = "mediations"
# Apart from the requests, so that a sweep need not read them. One stored before this existed has no entry.
_BEGINNINGS = "mediation-beginnings"
POLLS = "polls"
_SWEEP_SECONDS = 3_600


class _Beginning(msgspec.Struct, kw_only=True):
    """A stored format."""

    version: int = 1
    at: float
    parent: str | None = None
    """The poll or the mediation that it is deleted with."""


def answers_to(poll: str) -> str:
    """The collection that holds them."""
    return f"poll-answers/{poll}"


@dataclass(frozen=True)
class Retention:
    days: float = DAYS_KEPT
    """0 keeps mediations until the host deletes them."""
    now: Callable[[], float] = time.time

    async def save(
        self, services: Services, collection: str, id: str, document: object, parent: str | None = None
    ) -> None:
        beginning = _Beginning(at=self.now(), parent=parent)
        await services.store.put_documents(
            {(collection, id): encode(document), (_BEGINNINGS, id): encode(beginning)}
        )

    async def update(self, services: Services, poll: str, place: tuple[str, str], document: object) -> None:
        await services.store.put_documents({place: encode(document)})
        # If the poll was deleted meanwhile, no sweep would ever find what was just written.
        if await services.store.document(_BEGINNINGS, poll) is None:
            await self.delete(services, poll)

    async def read(self, services: Services, collection: str, id: str, kind: type[Document]) -> Document:
        stored = await services.store.document(collection, id) if is_tournament_id(id) else None
        if stored is None or self._is_past(await self.expiry(services, id)):
            noun = collection.removesuffix("s")
            raise Refusal("not_found", f"there is no {noun} {id[:80]!r}; it may have expired or been deleted")
        return decode(stored, type=kind)

    async def expiry(self, services: Services, id: str) -> float | None:
        stored = await services.store.document(_BEGINNINGS, id)
        return self._expiry(decode(stored, type=_Beginning)) if stored else None

    async def delete(self, services: Services, id: str) -> None:
        await _remove(services, id, await _beginnings(services))

    async def sweep(self, services: Services) -> None:
        beginnings = await _beginnings(services)
        for id, beginning in beginnings.items():
            if self._is_past(self._expiry(beginning)):
                await _remove(services, id, beginnings)

    @asynccontextmanager
    async def sweeping(self, services: Services) -> AsyncIterator[None]:
        """Sweeps at once, and then every hour."""
        sweeper = asyncio.create_task(self._keep_sweeping(services))
        try:
            yield
        finally:
            sweeper.cancel()
            await asyncio.wait([sweeper])

    async def _keep_sweeping(self, services: Services) -> None:
        while True:
            try:
                await self.sweep(services)
            except (StoreError, Refusal) as error:
                logger.warning("expired mediations stay until the next sweep: %s", error)
            await asyncio.sleep(_SWEEP_SECONDS)

    def _is_past(self, expiry: float | None) -> bool:
        return expiry is not None and expiry <= self.now()

    def _expiry(self, beginning: _Beginning) -> float | None:
        return beginning.at + self.days * 86_400 if self.days else None


async def _beginnings(services: Services) -> dict[str, _Beginning]:
    stored = await services.store.documents(_BEGINNINGS)
    return {id: decode(each, type=_Beginning) for id, each in stored.items()}


async def _remove(services: Services, id: str, beginnings: dict[str, _Beginning]) -> None:
    family = [id]
    for member in family:
        family += [child for child, each in beginnings.items() if each.parent == member]
    # Its own record goes last, so that the next try finishes a removal that was cut short.
    for member in reversed(family):
        with suppress(Refusal):
            await services.tournaments.delete(member)
        answers = [(answers_to(member), key) for key in await services.store.documents(answers_to(member))]
        own = [(collection, member) for collection in (MEDIATIONS, POLLS, _BEGINNINGS)]
        await services.store.put_documents(dict.fromkeys([*answers, *own]))
