"""The host's process that plays prompt-only entrants.

The referee never times these seats out. So when the provider is down, the cap is reached or this process is
gone, their matches simply wait.
"""

import asyncio
import logging
from contextlib import suppress
from math import inf
from typing import Any

from msgspec.structs import replace

from parley_arena.http_client import Api, route
from parley_bots.llm import Model, ModelSettings, NoAnswer, Usage
from parley_bots.prompted import PromptedBot
from parley_protocol.errors import Refusal
from parley_protocol.names import parse_match_id
from parley_protocol.plugins import Plugins
from parley_protocol.prompts import CallCount, Clearance, Prompt, Prompts
from parley_protocol.tournaments import TournamentInfo
from parley_sdk import Client, Turn
from parley_server.accounts.identities import stand_in_token

logger = logging.getLogger(__name__)

POLL_SECONDS = 1.0
_FAILURES_TO_REPORT = 3
_READY_SCHEMA = {"type": "object", "properties": {"ready": {"type": "boolean"}}, "required": ["ready"]}


class Worker:
    def __init__(
        self, server: str, host_token: str, tournament: str, settings: ModelSettings, concurrency: int | None
    ) -> None:
        self._api = Api(server, host_token)
        self._host_token = host_token
        self._tournament = tournament
        self._model = Model(settings, concurrency=concurrency, before_call=self._count_call)
        self._count = CallCount("", 0)
        self._counting = asyncio.Lock()
        self._is_model_tried = False
        self._retries_when_last_answered = 0

    @property
    def usage(self) -> Usage:
        return self._model.usage

    async def run(self) -> None:
        """Until the tournament is over. Raises if the model is unusable, or another worker takes over."""
        async with self._model:
            self._count = await asyncio.to_thread(self._api.post, self._route("worker"), CallCount)
            info = await asyncio.to_thread(
                self._api.get, route("tournaments", self._tournament), TournamentInfo
            )
            config = Plugins().games.load(info.game).configure(info.settings.rules)
            self._is_model_tried = info.status != "open"
            tasks = [asyncio.create_task(self._wait_until_over()), asyncio.create_task(self._play(config))]
            try:
                await next(asyncio.as_completed(tasks))
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    async def _play(self, config: Any) -> None:
        """Stand in for each prompt once it is frozen, which for a latecomer's is after the start."""
        if not self._is_model_tried:
            await self._try_model()
        playing: dict[str, asyncio.Task[None]] = {}
        try:
            while True:
                for prompt in await self._frozen_prompts():
                    if prompt.name not in playing:
                        playing[prompt.name] = asyncio.create_task(self._stand_in_for(prompt, config))
                await asyncio.sleep(POLL_SECONDS)
                for task in playing.values():
                    if task.done():
                        task.result()
        finally:
            for task in playing.values():
                task.cancel()
            await asyncio.gather(*playing.values(), return_exceptions=True)

    async def _try_model(self) -> None:
        """One call before the start, so that no prompt is called ready on a key that doesn't work."""
        with suppress(NoAnswer):
            await self._model.ask("You are being tested.", "Are you ready?", _READY_SCHEMA, seconds=None)
        self._is_model_tried, self._retries_when_last_answered = True, self.usage.retries

    async def _frozen_prompts(self) -> list[Prompt]:
        try:
            stored = await asyncio.to_thread(self._api.get, self._route("prompts"), Prompts)
        except Refusal as refusal:
            if refusal.code != "unavailable":
                raise
            return []
        return [prompt for prompt in stored.prompts if prompt.frozen]

    async def _stand_in_for(self, entry: Prompt, config: Any) -> None:
        bot = PromptedBot(self._model, entry.prompt, config=config, on_the_clock=False)

        async def move(view: Any, turn: Turn) -> Any:
            if parse_match_id(turn.match)[0] != self._tournament:
                # The name may have had a match elsewhere in play, and the host pays only for this tournament.
                await asyncio.Event().wait()
            try:
                answer = await bot.move(view, turn)
                self._retries_when_last_answered = self.usage.retries
                return answer
            finally:
                # Or the SDK would call a slow answer late.
                turn.deadline = inf

        token = stand_in_token(self._host_token, entry.name, self._tournament)
        while True:
            client = Client(
                move,
                name=entry.name,
                server=self._api.url,
                token=token,
                max_matches=bot.max_matches,
                patience=inf,
            )
            try:
                await client.attend()
            except Refusal as refusal:
                logger.warning("%s: %s; signing in again", entry.name, refusal.message)
            await asyncio.sleep(POLL_SECONDS)
            # If it was another worker that took the name, this raises.
            await self._report(self._count)

    async def _count_call(self) -> None:
        async with self._counting:
            count = CallCount(self._count.worker, self._count.calls + 1)
            if not (await self._report(count)).within_cap:
                logger.warning("The cap is reached, so prompted matches wait. Raise it with --max-calls.")
                while not (await self._report(count)).within_cap:
                    await asyncio.sleep(POLL_SECONDS)
            self._count = count

    async def _wait_until_over(self) -> None:
        while (await self._report(self._count)).status != "finished":
            await asyncio.sleep(POLL_SECONDS)

    async def _report(self, count: CallCount) -> Clearance:
        """Outwaits a server that is down."""
        failures = self.usage.retries - self._retries_when_last_answered
        count = replace(count, model_failing=not self._is_model_tried or failures >= _FAILURES_TO_REPORT)
        while True:
            try:
                return await asyncio.to_thread(self._api.call, "PUT", self._route("worker"), Clearance, count)
            except Refusal as refusal:
                if refusal.code != "unavailable":
                    raise
            await asyncio.sleep(POLL_SECONDS)

    def _route(self, resource: str) -> str:
        return route("tournaments", self._tournament, resource)
