"""A `Worker` for each of a server's tournaments that needs one. One's trouble stops no other."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial

from parley_arena.entrants.sandbox.bubblewrap import Sandbox
from parley_arena.hosting.api import Api, route
from parley_arena.worker.session import Job, keep_jobs, patiently, pause
from parley_arena.worker.tournament import Worker
from parley_bots.llm import ModelSettings
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import TournamentInfo, TournamentList
from parley_sdk import StopPlaying

logger = logging.getLogger(__name__)

_POLLS_BETWEEN_TRIES = 5


@dataclass
class EveryTournament:
    """`model` and `sandbox` are called when a tournament needs them, and raise `Refusal` if they lack."""

    api: Api
    model: Callable[[], ModelSettings]
    concurrency: int | None
    sandbox: Callable[[], Sandbox]
    is_servers_own: bool
    _given_up: set[tuple[str, float]] = field(default_factory=set)

    async def run(self) -> None:
        await keep_jobs(self._jobs)

    async def _jobs(self) -> dict[tuple[str, float], Job]:
        listed = (await patiently(self.api.get, route("tournaments"), TournamentList)).tournaments
        wanted = [
            (each.id, each.created_at) for each in listed if each.status != "finished" or each.has_late_upload
        ]
        return {key: partial(self._serve, *key) for key in wanted if key not in self._given_up}

    async def _serve(self, id: str, created_at: float) -> None:
        warn_once = cache(partial(logger.warning, "%s: %s", id))
        plays_prompts = True
        while True:
            try:
                takes = (await patiently(self.api.get, route("tournaments", id), TournamentInfo)).settings
                if not (takes.prompts or takes.uploads):
                    return
                model = sandbox = None
                try:
                    sandbox = await asyncio.to_thread(self.sandbox) if takes.uploads else None
                except Refusal as refusal:
                    warn_once(f"its uploads wait, since {refusal.message}")
                try:
                    model = self.model() if takes.prompts and plays_prompts else None
                except Refusal as refusal:
                    warn_once(f"its prompts wait: {refusal.message}")
                if model or sandbox:
                    await Worker(self.api, id, model, self.concurrency, sandbox).run(self.is_servers_own)
            except StopPlaying as stop:
                warn_once(f"{stop} Its prompts wait until this worker starts again.")
                plays_prompts = False
            except Refusal as refusal:
                warn_once(refusal.message)
                # Or two workers would take it from each other for ever.
                if refusal.code == "conflict" and not self.is_servers_own:
                    self._given_up.add((id, created_at))
                    return
            except Exception:
                logger.exception("the worker of %s failed, and starts again", id)
            await pause(_POLLS_BETWEEN_TRIES)
