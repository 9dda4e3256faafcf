"""The host's process that plays what entrants hand in: prompts and uploads.

The referee never times these seats out. So when the provider is down, the cap is reached or this process is
gone, their matches simply wait.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import aclosing
from functools import partial

from parley_arena.entrants.sandbox.bubblewrap import Sandbox
from parley_arena.hosting.api import route
from parley_arena.worker.entries import EntryPlayer
from parley_arena.worker.jobs import Jobs
from parley_arena.worker.prompts import PromptStarter
from parley_arena.worker.session import PatientApi, Session
from parley_arena.worker.uploads import UploadStarter
from parley_bots.llm import ModelSettings, Usage
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Summary, TournamentInfo, TournamentList
from parley_sdk import StopPlaying

logger = logging.getLogger(__name__)

POLL_SECONDS = 1.0
_POLLS_BETWEEN_TRIES = 5


class Worker:
    """Of one tournament."""

    def __init__(
        self,
        server: str,
        host_token: str,
        tournament: str,
        model: ModelSettings | None = None,
        concurrency: int | None = None,
        sandbox: Sandbox | None = None,
        is_servers_own: bool = False,
    ) -> None:
        """It plays prompts if it has a model, and uploads if it has a sandbox."""
        self._session = Session(server, host_token, tournament, POLL_SECONDS, is_servers_own)
        self._session.runs_uploads = sandbox is not None
        self._prompts = PromptStarter(self._session, model, concurrency) if model else None
        self._uploads = UploadStarter(sandbox) if sandbox else None

    @property
    def usage(self) -> Usage:
        return self._prompts.usage if self._prompts else Usage()

    async def run(self) -> None:
        """Until the tournament is over. Raises if the model is unusable, or another worker takes over."""
        info = await self._session.take_over()
        await EntryPlayer(self._session, self._prompts, self._uploads).play(info)


class EveryTournament:
    """Keeps a `Worker` for each of a server's tournaments that needs one. One's trouble stops no other."""

    def __init__(
        self,
        server: str,
        host_token: str,
        model: Callable[[], ModelSettings],
        concurrency: int | None,
        sandbox: Callable[[], Sandbox],
        is_servers_own: bool,
    ) -> None:
        """`model` and `sandbox` are called when a tournament needs them, and raise `Refusal` if they lack."""
        self._api = PatientApi(server, host_token, POLL_SECONDS)
        self._worker = partial(Worker, server, host_token, concurrency=concurrency)
        self._model = model
        self._sandbox = sandbox
        self._is_servers_own = is_servers_own
        self._given_up: set[tuple[str, float]] = set()

    async def run(self) -> None:
        async with aclosing(Jobs()) as jobs:
            while True:
                listed = await self._api.call("GET", route("tournaments"), TournamentList)
                await jobs.keep(
                    {
                        (each.id, each.created_at): partial(self._serve, each)
                        for each in listed.tournaments
                        if (each.status != "finished" or each.has_late_upload)
                        and (each.id, each.created_at) not in self._given_up
                    }
                )
                await self._api.pause()

    async def _serve(self, summary: Summary) -> None:
        identifier, said = summary.id, set[str]()
        plays_prompts = True

        def warn(problem: str) -> None:
            if problem not in said:
                logger.warning("%s: %s", identifier, problem)
                said.add(problem)

        while True:
            try:
                takes = (
                    await self._api.call("GET", route("tournaments", identifier), TournamentInfo)
                ).settings
                if not (takes.prompts or takes.uploads):
                    return
                model = sandbox = None
                try:
                    sandbox = await asyncio.to_thread(self._sandbox) if takes.uploads else None
                except Refusal as refusal:
                    warn(f"its uploads wait, since {refusal.message}")
                try:
                    model = self._model() if takes.prompts and plays_prompts else None
                except Refusal as refusal:
                    warn(f"its prompts wait: {refusal.message}")
                if model or sandbox:
                    await self._worker(
                        identifier, model=model, sandbox=sandbox, is_servers_own=self._is_servers_own
                    ).run()
            except StopPlaying as stop:
                warn(f"{stop} Its prompts wait until this worker starts again.")
                plays_prompts = False
            except Refusal as refusal:
                warn(refusal.message)
                # Or two workers would take it from each other for ever.
                if refusal.code == "conflict" and not self._is_servers_own:
                    self._given_up.add((identifier, summary.created_at))
                    return
            except Exception:
                logger.exception("the worker of %s failed, and starts again", identifier)
            await self._api.pause(_POLLS_BETWEEN_TRIES)
