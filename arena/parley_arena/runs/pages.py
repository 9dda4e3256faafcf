"""The pages of a run that is watched. Its own referee answers their questions."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial

import msgspec

from parley_arena.hosting.server import throwaway_server
from parley_arena.runs.local_referee import LocalReferee
from parley_protocol.errors import Refusal
from parley_server.assembly.server import Server
from parley_server.bus import topics
from parley_server.referee.requests import Outcome, Question
from parley_server.referee.tournament import Effects, Tournament


class Pages:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._storing = asyncio.Lock()

    async def show(self, local: LocalReferee) -> str:
        """Returns the address of the tournament's page."""
        services, tournament = self._server.services, local.tournament
        identifier = tournament.settings.id
        services.bus.serve(topics.requests(identifier), partial(self._answer, tournament))
        await services.store.create(
            identifier, msgspec.json.encode(tournament.summary), local.saved.snapshot, listed=True
        )
        await services.store.acquire(identifier)
        return f"{self._server.url}/tournaments/{identifier}"

    async def store(self, effects: Sequence[Effects]) -> None:
        async with self._storing:
            await self._server.services.store.commit([each.write for each in effects if each.write])

    async def _answer(self, tournament: Tournament, payload: bytes) -> bytes:
        question = msgspec.json.decode(payload, type=Question)
        try:
            if not question.is_query:
                raise Refusal("forbidden", "a local run can only be watched")
            async with self._storing:
                reply = question.put_to(tournament)
            result = Outcome(msgspec.Raw(msgspec.json.encode(reply() if callable(reply) else reply)))
        except Refusal as refusal:
            result = Outcome(refusal=(refusal.code, refusal.message))
        return msgspec.json.encode(result)


@asynccontextmanager
async def serving_pages() -> AsyncIterator[Pages]:
    async with throwaway_server() as server:
        yield Pages(server)
