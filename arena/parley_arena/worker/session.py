"""A worker's dealings with its server, which it asks again and again what there is to do."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Hashable, Mapping
from contextlib import suppress
from math import inf
from typing import Any, TypeVar

from parley_arena.entrants.entrant import Entrant
from parley_arena.hosting.api import Api, route
from parley_bots.llm import Model, ModelSettings, NoAnswer
from parley_protocol.errors import Refusal
from parley_protocol.hosted import CallCount, Clearance, WorkerClaim
from parley_protocol.names import entry_connection
from parley_protocol.tournaments import TournamentInfo
from parley_sdk import Client
from parley_sdk.coroutines import cancel_and_wait
from parley_server.accounts.identities import stand_in_token

logger = logging.getLogger(__name__)

T = TypeVar("T")
Job = Callable[[], Coroutine[Any, Any, object]]

POLL_SECONDS = 1.0
_READY_SCHEMA = {"type": "object", "properties": {"ready": {"type": "boolean"}}, "required": ["ready"]}


async def pause(polls: int = 1) -> None:
    await asyncio.sleep(polls * POLL_SECONDS)


async def patiently(request: Callable[..., T], *arguments: Any) -> T:
    """Make a request of the `Api`, outwaiting a server that is down."""
    while True:
        try:
            return await asyncio.to_thread(request, *arguments)
        except Refusal as refusal:
            if refusal.code != "unavailable":
                raise
        await pause()


async def keep_jobs(poll: Callable[[], Coroutine[Any, Any, Mapping[Any, Job] | None]]) -> None:
    """Keep one task for each job that `poll` lists, until it gives None. Raises what any job raises.

    A job is cancelled when its key is no longer listed. One that has ended is not begun again before that.
    """
    tasks: dict[Hashable, asyncio.Task[object]] = {}
    try:
        while (wanted := await poll()) is not None:
            for task in tasks.values():
                if task.done():
                    task.result()
            await cancel_and_wait(tasks[key] for key in tasks.keys() - wanted.keys())
            tasks = {key: tasks.get(key) or asyncio.create_task(job()) for key, job in wanted.items()}
            await pause()
    finally:
        await cancel_and_wait(tasks.values())


class Session:
    """The right to play a tournament's entries, and to call a model under its cap. One worker has it."""

    def __init__(self, api: Api, id: str, model: ModelSettings | None, concurrency: int | None) -> None:
        self.api = api
        self.root = route("tournaments", id)
        self.model = Model(model, concurrency=concurrency, before_call=self._count_call) if model else None
        self._counting = asyncio.Lock()

    async def call(self, method: str, path: str, into: type[T], body: Any = None) -> T:
        """`path` is under the tournament's own."""
        return await patiently(self.api.call, method, self.root + path, into, body)

    async def take_over(self, is_servers_own: bool, runs_uploads: bool) -> TournamentInfo:
        claim = WorkerClaim(is_servers_own)
        count = await asyncio.to_thread(self.api.post, f"{self.root}/worker", CallCount, claim)
        self._id, self._calls, self._runs_uploads = count.worker, count.calls, runs_uploads
        info = await self.call("GET", "", TournamentInfo)
        self._is_model_tried = info.status != "open"
        return info

    async def report(self, more_calls: int = 0) -> Clearance:
        """Raises if another worker has taken over."""
        is_failing = not (self.model and self._is_model_tried) or self.model.is_failing
        count = CallCount(self._id, self._calls + more_calls, is_failing, self._runs_uploads)
        return await self.call("PUT", "/worker", Clearance, count)

    async def try_model(self) -> None:
        """One call before the start, so that no prompt is called ready on a key that doesn't work."""
        if self.model and not self._is_model_tried:
            with suppress(NoAnswer):
                await self.model.ask("You are being tested.", "Are you ready?", _READY_SCHEMA, seconds=None)
            self._is_model_tried = True

    async def connect(self, key: str, entrant: Entrant) -> None:
        """Play one entry, signing in again whenever that ends, until cancelled."""
        name, turns = entry_connection(key), entrant.turn_taker()
        server, token, room = self.api.url, stand_in_token(self.api.token, name), entrant.max_matches
        while True:
            client = Client(turns, name=name, server=server, token=token, max_matches=room, patience=inf)
            try:
                await client.attend()
            except Refusal as refusal:
                logger.warning("%s: %s; signing in again", entrant.name, refusal.message)
            await pause()
            # If it was another worker that took the connection, this raises.
            await self.report()

    async def _count_call(self) -> None:
        async with self._counting:
            if not (await self.report(more_calls=1)).within_cap:
                logger.warning("The cap is reached, so prompted matches wait. Raise it in the console.")
                while not (await self.report(more_calls=1)).within_cap:
                    await pause()
            self._calls += 1
