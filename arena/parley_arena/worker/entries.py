"""Trying and playing a tournament's entries. A prompt and an upload differ only in how they are started."""

import asyncio
import hashlib
import logging
import os
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing, asynccontextmanager, suppress
from functools import partial
from typing import Protocol

from parley_arena.entrants.entrant import Entrant
from parley_arena.entrants.sandbox.program import Log
from parley_arena.worker.jobs import Jobs, Work, until_first_ends
from parley_arena.worker.prompts import PromptStarter
from parley_arena.worker.session import Session
from parley_arena.worker.trials import Trials, failed
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Settings, TournamentInfo
from parley_protocol.uploads import PlayLog, Trial, TrialReport, Upload, UploadLogs, Uploads

logger = logging.getLogger(__name__)

# More than the CPUs, so that a few which hang hold nobody up.
_AT_ONCE = 4 * (os.cpu_count() or 1)
_POLLS_BETWEEN_LOGS = 5
_STARTS = 3


class CannotStart(Exception):
    """The message is the cause, for the entry's author."""


class Starter(Protocol):
    def ready_for(self, info: TournamentInfo) -> AbstractAsyncContextManager[None]: ...

    def started(
        self, entry: Upload, content: bytes, log: Log, settings: Settings, repeats_scenarios: bool
    ) -> AbstractAsyncContextManager[Entrant]:
        """Raises `CannotStart`."""


class EntryPlayer:
    def __init__(self, session: Session, prompts: PromptStarter | None, uploads: Starter | None) -> None:
        self._session = session
        self._prompts = prompts
        starters: dict[str, Starter | None] = {"prompt": prompts, "upload": uploads}
        self._starters = {kind: each for kind, each in starters.items() if each}
        self._room_to_try = asyncio.Semaphore(_AT_ONCE)
        self._room_to_start = asyncio.Semaphore(_AT_ONCE)
        self._failures = Counter[str]()

    async def play(self, info: TournamentInfo) -> None:
        """Until the tournament is over, and no latecomer's upload waits for its trial."""
        session = self._session
        scenario = await session.call("GET", session.route("worker", "trial-scenario"), object)
        trials = await asyncio.to_thread(Trials, info.settings, scenario)
        async with AsyncExitStack() as stack:
            for starter in self._starters.values():
                await stack.enter_async_context(starter.ready_for(info))
            jobs = await stack.enter_async_context(aclosing(Jobs()))
            while True:
                is_over = (await session.report()).status == "finished"
                wanted: dict[tuple[object, ...], Callable[[], Work]] = {}
                for entry in (await session.call("GET", session.route("worker", "entries"), Uploads)).uploads:
                    if entry.kind not in self._starters or (
                        is_over and (entry.trial or entry.kind == "prompt")
                    ):
                        continue
                    attempt = entry.key, self._failures[entry.key]
                    can_start = (
                        entry.trial.verdict != "cannot start" if entry.trial else entry.kind == "prompt"
                    )
                    if entry.in_play and can_start:
                        wanted["play", *attempt] = partial(self._play, entry, info)
                    elif self._needs_trial(entry):
                        wanted["trial", *attempt] = partial(self._try, entry, trials)
                if is_over and not wanted:
                    return
                if self._prompts:
                    wanted["model",] = self._prompts.try_model
                await jobs.keep(wanted)
                await session.pause()

    def _needs_trial(self, entry: Upload) -> bool:
        """Each new worker tries the failures again, since the host may have installed what they lacked."""
        if entry.trial is None:
            return entry.kind == "upload"
        return entry.trial.verdict != "works" and self._failures[entry.key] < _STARTS

    async def _try(self, entry: Upload, trials: Trials) -> None:
        log, role = Log(), None
        async with _unless_replaced(), self._room_to_try:
            try:
                async with self._started(entry, log, trials.settings, False) as entrant:
                    trial, role = await trials.play(entrant), entrant.traits.role
            except CannotStart as cause:
                trial = failed("cannot start", str(cause))
            await self._report(entry, trial, log, role)
            self._failures[entry.key] += _STARTS * (trial.verdict != "works")

    async def _play(self, entry: Upload, info: TournamentInfo) -> None:
        session, log = self._session, Log()
        async with _unless_replaced(), AsyncExitStack() as stack:
            # It goes on from that of any earlier worker.
            log.write((await session.call("GET", self._route(entry, "logs"), UploadLogs)).play.encode())
            try:
                async with self._room_to_start:
                    entrant = await stack.enter_async_context(
                        self._started(entry, log, info.settings, info.repeats_scenarios)
                    )
            except CannotStart as cause:
                # It has started before, so the machine may only have been busy. A new trial will tell.
                await self._report(entry, failed("cannot start", str(cause)), log, None)
                self._failures[entry.key] += 1
                return
            await until_first_ends(self._keep_sending(entry, log), session.connect(entry.key, entrant))

    @asynccontextmanager
    async def _started(
        self, entry: Upload, log: Log, settings: Settings, repeats_scenarios: bool
    ) -> AsyncIterator[Entrant]:
        content = await self._session.download(self._route(entry, "file"))
        if entry.sha256 and hashlib.sha256(content).hexdigest() != entry.sha256:
            raise Refusal("bad_file", f"the server's copy of the upload of {entry.name} is damaged")
        starting = self._starters[entry.kind].started(entry, content, log, settings, repeats_scenarios)
        del content
        async with starting as entrant:
            yield entrant

    async def _report(self, entry: Upload, trial: Trial, log: Log, role: str | None) -> None:
        await self._session.call(
            "PUT", self._route(entry, "trial"), Upload, TrialReport(trial, log.text, role)
        )
        logger.info("%s: %s", entry.name, trial.describe(entry.filename))

    async def _keep_sending(self, entry: Upload, log: Log) -> None:
        session, path, sent = self._session, self._route(entry, "log"), ""
        try:
            while True:
                if (text := log.text) != sent:
                    await session.call("PUT", path, Upload, PlayLog(text))
                    sent = text
                await session.pause(_POLLS_BETWEEN_LOGS)
        finally:
            if log.text != sent:
                with suppress(Refusal):
                    await asyncio.to_thread(session.api.call, "PUT", path, Upload, PlayLog(log.text))

    def _route(self, entry: Upload, part: str) -> str:
        return self._session.route("uploads", entry.key, part)


@asynccontextmanager
async def _unless_replaced() -> AsyncIterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise
