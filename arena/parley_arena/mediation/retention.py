"""Polls and mediations hold people's allergies and budgets, so they are deleted on request and in time."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import msgspec

from parley_arena.mediation.preparation import PreparedRequest
from parley_protocol.errors import Refusal
from parley_protocol.names import is_tournament_id
from parley_server.gateway.services import Services
from parley_server.store import StoreError

logger = logging.getLogger(__name__)

DAYS_KEPT = 30
_REQUESTS = "mediations"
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
        self,
        services: Services,
        id: str,
        document: object,
        parent: str | None = None,
        collection: str = _REQUESTS,
    ) -> None:
        documents = {collection: document, _BEGINNINGS: _Beginning(at=self.now(), parent=parent)}
        await services.store.put_documents(
            {(name, id): msgspec.json.encode(each) for name, each in documents.items()}
        )

    async def update(
        self, services: Services, poll: str, collection: str, key: str, document: object
    ) -> None:
        await services.store.put_documents({(collection, key): msgspec.json.encode(document)})
        # If the poll was deleted meanwhile, no sweep would ever find what was just written.
        if await services.store.document(_BEGINNINGS, poll) is None:
            await _remove(services, poll, await _beginnings(services))

    async def load(self, services: Services, mediation: str) -> tuple[PreparedRequest, float | None]:
        """The request, and when it expires."""
        stored, expiry = await self.read(services, _REQUESTS, mediation)
        return msgspec.json.decode(stored, type=PreparedRequest), expiry

    async def read(self, services: Services, collection: str, id: str) -> tuple[bytes, float | None]:
        stored = await services.store.document(collection, id) if is_tournament_id(id) else None
        beginning = stored and await services.store.document(_BEGINNINGS, id)
        expiry = self._expiry(msgspec.json.decode(beginning, type=_Beginning)) if beginning else None
        if stored is None or (expiry and expiry <= self.now()):
            noun = collection.removesuffix("s")
            raise Refusal("not_found", f"there is no {noun} {id[:80]!r}; it may have expired or been deleted")
        return stored, expiry

    async def delete(self, services: Services, id: str, collection: str = _REQUESTS) -> None:
        await self.read(services, collection, id)
        await _remove(services, id, await _beginnings(services))

    async def sweep(self, services: Services) -> None:
        beginnings = await _beginnings(services)
        for id, beginning in beginnings.items():
            if (expiry := self._expiry(beginning)) and expiry <= self.now():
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

    def _expiry(self, beginning: _Beginning) -> float | None:
        return beginning.at + self.days * 86_400 if self.days else None


async def _beginnings(services: Services) -> dict[str, _Beginning]:
    stored = await services.store.documents(_BEGINNINGS)
    return {id: msgspec.json.decode(each, type=_Beginning) for id, each in stored.items()}


async def _remove(services: Services, id: str, beginnings: dict[str, _Beginning]) -> None:
    family = [id]
    for member in family:
        family += [child for child, each in beginnings.items() if each.parent == member]
    # Its own record goes last, so that the next try finishes a removal that was cut short.
    for member in reversed(family):
        with suppress(Refusal):
            await services.tournaments.delete(member)
        answers = [(answers_to(member), key) for key in await services.store.documents(answers_to(member))]
        own = [(collection, member) for collection in (_REQUESTS, POLLS, _BEGINNINGS)]
        await services.store.put_documents(dict.fromkeys([*answers, *own]))
