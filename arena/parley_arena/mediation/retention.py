"""Mediations hold people's allergies and budgets, so they are deleted on request and after a time."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import msgspec

from parley_arena.mediation.preparing import PreparedRequest
from parley_protocol.errors import Refusal
from parley_protocol.names import is_tournament_id
from parley_server.gateway.services import Services
from parley_server.store import StoreError

logger = logging.getLogger(__name__)

DAYS_KEPT = 30
_REQUESTS = "mediations"
# Apart from the requests, so that a sweep need not read them. One stored before this existed has no entry.
_BEGINNINGS = "mediation-beginnings"
_SWEEP_SECONDS = 3_600


class _Beginning(msgspec.Struct, kw_only=True):
    """A stored format."""

    version: int = 1
    at: float


@dataclass(frozen=True)
class Retention:
    days: float = DAYS_KEPT
    """0 keeps mediations until the host deletes them."""
    now: Callable[[], float] = time.time

    async def save(self, services: Services, mediation: str, prepared: PreparedRequest) -> None:
        documents = {_REQUESTS: prepared, _BEGINNINGS: _Beginning(at=self.now())}
        await services.store.put_documents(
            {(name, mediation): msgspec.json.encode(each) for name, each in documents.items()}
        )

    async def load(self, services: Services, mediation: str) -> tuple[PreparedRequest, float | None]:
        """The request, and when it expires."""
        stored = await services.store.document(_REQUESTS, mediation) if is_tournament_id(mediation) else None
        expiry = stored and self._expiry(await services.store.document(_BEGINNINGS, mediation))
        if stored is None or (expiry and expiry <= self.now()):
            raise Refusal(
                "not_found", f"there is no mediation {mediation[:80]!r}; it may have expired or been deleted"
            )
        return msgspec.json.decode(stored, type=PreparedRequest), expiry or None

    async def delete(self, services: Services, mediation: str) -> None:
        await self.load(services, mediation)
        await _remove(services, mediation)

    async def sweep(self, services: Services) -> None:
        for mediation, beginning in (await services.store.documents(_BEGINNINGS)).items():
            if (expiry := self._expiry(beginning)) and expiry <= self.now():
                await _remove(services, mediation)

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

    def _expiry(self, beginning: bytes | None) -> float | None:
        if not (beginning and self.days):
            return None
        return msgspec.json.decode(beginning, type=_Beginning).at + self.days * 86_400


async def _remove(services: Services, mediation: str) -> None:
    # The debate goes first, so that the next sweep finishes a removal that was cut short.
    with suppress(Refusal):
        await services.tournaments.delete(mediation)
    await services.store.put_documents({(_REQUESTS, mediation): None, (_BEGINNINGS, mediation): None})
