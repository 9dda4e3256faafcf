"""Starting a prompt on the host's key."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from parley_arena.entrants.entrant import Entrant
from parley_arena.entrants.sandbox.program import Log
from parley_arena.worker.session import Session
from parley_bots.llm import Model, ModelSettings, NoAnswer, Usage
from parley_bots.prompted import PromptedBot
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings, TournamentInfo
from parley_protocol.uploads import Upload
from parley_sdk import Turn

logger = logging.getLogger(__name__)

_FAILURES_TO_REPORT = 3
_READY_SCHEMA = {"type": "object", "properties": {"ready": {"type": "boolean"}}, "required": ["ready"]}


class _WatchedBot:
    def __init__(self, bot: PromptedBot, on_answer: Callable[[], None]) -> None:
        self.max_matches = bot.max_matches
        self._bot = bot
        self._on_answer = on_answer

    async def move(self, view: Any, turn: Turn) -> Any:
        answer = await self._bot.move(view, turn)
        self._on_answer()
        return answer


class PromptStarter:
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

    @asynccontextmanager
    async def ready_for(self, info: TournamentInfo) -> AsyncIterator[None]:
        self._config = Plugins().games.load(info.game).configure(info.settings.rules)
        self._is_model_tried = info.status != "open"
        async with self._model:
            yield

    async def try_model(self) -> None:
        """One call before the start, so that no prompt is called ready on a key that doesn't work."""
        if not self._is_model_tried:
            with suppress(NoAnswer):
                await self._model.ask("You are being tested.", "Are you ready?", _READY_SCHEMA, seconds=None)
            self._is_model_tried, self._retries_when_last_answered = True, self.usage.retries

    def _is_model_failing(self) -> bool:
        failures = self.usage.retries - self._retries_when_last_answered
        return not self._is_model_tried or failures >= _FAILURES_TO_REPORT

    @asynccontextmanager
    async def started(
        self, entry: Upload, content: bytes, log: Log, settings: Settings, repeats_scenarios: bool
    ) -> AsyncIterator[Entrant]:
        prompted = PromptedBot(self._model, content.decode(), config=self._config, on_the_clock=False)
        yield Entrant(entry.name, _WatchedBot(prompted, self._note_answer))

    def _note_answer(self) -> None:
        self._retries_when_last_answered = self.usage.retries

    async def _count_call(self) -> None:
        async with self._counting:
            session, calls = self._session, self._session.calls + 1
            if not (await session.report(calls)).within_cap:
                logger.warning("The cap is reached, so prompted matches wait. Raise it in the console.")
                while not (await session.report(calls)).within_cap:
                    await session.pause()
            session.calls = calls
