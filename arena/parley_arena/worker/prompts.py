"""Playing prompt-only entrants on the host's key."""

import asyncio
import logging
from contextlib import aclosing, suppress
from functools import partial
from typing import Any

from parley_arena.entrants.in_process import InProcess
from parley_arena.worker.jobs import Jobs
from parley_arena.worker.session import Session
from parley_bots.llm import Model, ModelSettings, NoAnswer, Usage
from parley_bots.prompted import PromptedBot
from parley_protocol.plugins import Plugins
from parley_protocol.prompts import Prompt, Prompts
from parley_protocol.tournaments import TournamentInfo
from parley_sdk import Turn

logger = logging.getLogger(__name__)

_FAILURES_TO_REPORT = 3
_READY_SCHEMA = {"type": "object", "properties": {"ready": {"type": "boolean"}}, "required": ["ready"]}


class PromptPlayer:
    def __init__(self, session: Session, settings: ModelSettings, concurrency: int | None) -> None:
        self._session = session
        self._model = Model(settings, concurrency=concurrency, before_call=self._count_call)
        self._counting = asyncio.Lock()
        self._is_model_tried = False
        self._retries_when_last_answered = 0
        session.is_model_failing = self._is_model_failing

    @property
    def usage(self) -> Usage:
        return self._model.usage

    async def play(self, info: TournamentInfo) -> None:
        """Stand in for each prompt once it is frozen, which for a latecomer's is after the start."""
        session, config = self._session, Plugins().games.load(info.game).configure(info.settings.rules)
        self._is_model_tried = info.status != "open"
        async with self._model, aclosing(Jobs()) as jobs:
            if not self._is_model_tried:
                await self._try_model()
            while True:
                stored = await session.call("GET", session.route("prompts"), Prompts)
                frozen = [prompt for prompt in stored.prompts if prompt.frozen]
                await jobs.keep({each.name: partial(self._stand_in_for, each, config) for each in frozen})
                await session.pause()

    async def _try_model(self) -> None:
        """One call before the start, so that no prompt is called ready on a key that doesn't work."""
        with suppress(NoAnswer):
            await self._model.ask("You are being tested.", "Are you ready?", _READY_SCHEMA, seconds=None)
        self._is_model_tried, self._retries_when_last_answered = True, self.usage.retries

    def _is_model_failing(self) -> bool:
        failures = self.usage.retries - self._retries_when_last_answered
        return not self._is_model_tried or failures >= _FAILURES_TO_REPORT

    async def _stand_in_for(self, entry: Prompt, config: Any) -> None:
        bot = PromptedBot(self._model, entry.prompt, config=config, on_the_clock=False)

        async def move(view: Any, turn: Turn) -> Any:
            answer = await bot.move(view, turn)
            self._retries_when_last_answered = self.usage.retries
            return answer

        await self._session.stand_in_for(entry.name, InProcess(move, entry.name), bot.max_matches)

    async def _count_call(self) -> None:
        async with self._counting:
            session, calls = self._session, self._session.calls + 1
            if not (await session.report(calls)).within_cap:
                logger.warning("The cap is reached, so prompted matches wait. Raise it with --max-calls.")
                while not (await session.report(calls)).within_cap:
                    await session.pause()
            session.calls = calls
