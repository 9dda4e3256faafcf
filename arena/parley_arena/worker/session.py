"""A worker's requests to its server."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any, TypeVar

from parley_arena.entrants.entrant import Entrant
from parley_arena.hosting.api import Api, route
from parley_protocol.errors import Refusal
from parley_protocol.names import entry_connection
from parley_protocol.prompts import CallCount, Clearance, WorkerClaim
from parley_protocol.tournaments import TournamentInfo
from parley_sdk import Client
from parley_server.accounts.identities import stand_in_token

logger = logging.getLogger(__name__)
T = TypeVar("T")


class PatientApi:
    """Its requests outwait a server that is down."""

    def __init__(self, server: str, host_token: str, poll_seconds: float) -> None:
        self.api = Api(server, host_token)
        self._poll_seconds = poll_seconds

    async def pause(self, polls: int = 1) -> None:
        await asyncio.sleep(polls * self._poll_seconds)

    async def call(self, method: str, path: str, into: type[T], body: Any = None) -> T:
        return await self._patiently(partial(self.api.call, method, path, into, body))

    async def download(self, path: str) -> bytes:
        return await self._patiently(partial(self.api.download, path))

    async def _patiently(self, request: Callable[[], T]) -> T:
        while True:
            try:
                return await asyncio.to_thread(request)
            except Refusal as refusal:
                if refusal.code != "unavailable":
                    raise
            await self.pause()


class Session(PatientApi):
    """The right to play one tournament's entries, which one worker has at a time."""

    def __init__(
        self, server: str, host_token: str, tournament: str, poll_seconds: float, is_servers_own: bool
    ) -> None:
        super().__init__(server, host_token, poll_seconds)
        self.tournament = tournament
        self.calls = 0
        """The model calls of the whole event."""
        self.is_model_failing: Callable[[], bool] = lambda: True
        self.runs_uploads = True
        self._host_token = host_token
        self._claim = WorkerClaim(is_servers_own)
        self._id = ""

    def route(self, *segments: str) -> str:
        return route("tournaments", self.tournament, *segments)

    async def take_over(self) -> TournamentInfo:
        count = await asyncio.to_thread(self.api.post, self.route("worker"), CallCount, self._claim)
        self._id, self.calls = count.worker, count.calls
        return await self.call("GET", self.route(), TournamentInfo)

    async def report(self, calls: int | None = None) -> Clearance:
        """Raises if another worker has taken over."""
        count = CallCount(self._id, calls or self.calls, self.is_model_failing(), self.runs_uploads)
        return await self.call("PUT", self.route("worker"), Clearance, count)

    async def connect(self, key: str, entrant: Entrant) -> None:
        """Play one entry, signing in again whenever that ends, until cancelled."""
        name, turns = entry_connection(key), entrant.turn_taker()
        token = stand_in_token(self._host_token, name)
        while True:
            try:
                await Client(
                    turns,
                    name=name,
                    server=self.api.url,
                    token=token,
                    max_matches=entrant.max_matches,
                    patience=inf,
                ).attend()
            except Refusal as refusal:
                logger.warning("%s: %s; signing in again", entrant.name, refusal.message)
            await self.pause()
            # If it was another worker that took the connection, this raises.
            await self.report()
