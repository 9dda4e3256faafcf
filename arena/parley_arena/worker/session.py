"""A worker's hold on its tournament."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any, TypeVar

from parley_arena.hosting.api import Api, route
from parley_protocol.errors import Refusal
from parley_protocol.messages import Result, Turn
from parley_protocol.names import parse_match_id
from parley_protocol.prompts import CallCount, Clearance
from parley_protocol.tournaments import TournamentInfo
from parley_sdk import Client
from parley_sdk.turns import Send, Stop, TurnTaker
from parley_server.accounts.identities import stand_in_token

logger = logging.getLogger(__name__)
T = TypeVar("T")


class Session:
    """Once it has taken over, its requests outwait a server that is down."""

    def __init__(self, server: str, host_token: str, tournament: str, poll_seconds: float) -> None:
        self.api = Api(server, host_token)
        self.tournament = tournament
        self.calls = 0
        """The model calls of the whole event."""
        self.is_model_failing: Callable[[], bool] = lambda: False
        self._host_token = host_token
        self._poll_seconds = poll_seconds
        self._id = ""

    def route(self, *segments: str) -> str:
        return route("tournaments", self.tournament, *segments)

    async def take_over(self) -> TournamentInfo:
        count = await asyncio.to_thread(self.api.post, self.route("worker"), CallCount)
        self._id, self.calls = count.worker, count.calls
        return await self.call("GET", self.route(), TournamentInfo)

    async def pause(self, polls: int = 1) -> None:
        await asyncio.sleep(polls * self._poll_seconds)

    async def call(self, method: str, path: str, into: type[T], body: Any = None) -> T:
        return await self._patiently(partial(self.api.call, method, path, into, body))

    async def download(self, path: str) -> bytes:
        return await self._patiently(partial(self.api.download, path))

    async def report(self, calls: int | None = None) -> Clearance:
        """Raises if another worker has taken over."""
        count = CallCount(self._id, calls or self.calls, self.is_model_failing())
        return await self.call("PUT", self.route("worker"), Clearance, count)

    async def report_until_over(self) -> None:
        while (await self.report()).status != "finished":
            await self.pause()

    async def stand_in_for(self, name: str, turns: TurnTaker, max_matches: int) -> None:
        """Play under an entrant's name, signing in again whenever that ends, until cancelled."""
        token = stand_in_token(self._host_token, name, self.tournament)
        own_turns = _InOneTournament(turns, self.tournament)
        while True:
            try:
                await Client(
                    own_turns,
                    name=name,
                    server=self.api.url,
                    token=token,
                    max_matches=max_matches,
                    patience=inf,
                ).attend()
            except Refusal as refusal:
                logger.warning("%s: %s; signing in again", name, refusal.message)
            await self.pause()
            # If it was another worker that took the name, this raises.
            await self.report()

    async def _patiently(self, request: Callable[[], T]) -> T:
        while True:
            try:
                return await asyncio.to_thread(request)
            except Refusal as refusal:
                if refusal.code != "unavailable":
                    raise
            await self.pause()


class _InOneTournament(TurnTaker):
    """The name may have had a match elsewhere in play, and the host plays only for this tournament."""

    def __init__(self, turns: TurnTaker, tournament: str) -> None:
        self.takes_changes = turns.takes_changes
        self._turns = turns
        self._tournament = tournament

    def attach(self, send: Send, stop: Stop) -> None:
        self._turns.attach(send, stop)

    def start(self, message: Turn, seed: int | None) -> None:
        if parse_match_id(message.match)[0] == self._tournament:
            self._turns.start(message, seed)

    def refused(self, match: str, number: int, reason: str) -> None:
        self._turns.refused(match, number, reason)

    def end(self, result: Result) -> None:
        if parse_match_id(result.match)[0] == self._tournament:
            self._turns.end(result)

    def close(self) -> None:
        self._turns.close()
