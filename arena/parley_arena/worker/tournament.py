"""Trying and playing one tournament's entries. A prompt and an upload differ only in how they start."""

import asyncio
import hashlib
import logging
import os
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from parley_arena.entrants.children import scratch_folder
from parley_arena.entrants.entrant import Entrant, running
from parley_arena.entrants.sandbox.bubblewrap import Sandbox
from parley_arena.entrants.sandbox.program import Log
from parley_arena.entrants.submissions.entry import Entry, unpack_files
from parley_arena.entrants.submissions.files import File
from parley_arena.entrants.submissions.program import entrant_of
from parley_arena.hosting.api import Api
from parley_arena.runs.settings import rulebook_as_played
from parley_arena.worker.session import Job, Session, keep_jobs, patiently, pause
from parley_arena.worker.trials import failed, play_trial, trial_settings
from parley_bots.llm import ModelSettings
from parley_bots.prompted import PromptedBot
from parley_protocol.errors import Refusal
from parley_protocol.hosted import PlayLog, TrialReport, Upload, UploadLogs, Uploads
from parley_sdk.coroutines import until_first_ends

logger = logging.getLogger(__name__)

# More than the CPUs, so that a few which hang hold nobody up.
_AT_ONCE = 4 * (os.cpu_count() or 1)
_POLLS_BETWEEN_LOGS = 5
_STARTS = 3


class CannotStart(Exception):
    """The message is the cause, for the entry's author."""


class Worker:
    """It plays prompts if it has a model, and uploads if it has a sandbox."""

    def __init__(
        self,
        api: Api,
        tournament: str,
        model: ModelSettings | None = None,
        concurrency: int | None = None,
        sandbox: Sandbox | None = None,
    ) -> None:
        self.session = Session(api, tournament, model, concurrency)
        self._sandbox = sandbox
        self._room_to_try = asyncio.Semaphore(_AT_ONCE)
        self._room_to_start = asyncio.Semaphore(_AT_ONCE)
        self._failures = Counter[str]()

    async def run(self, is_servers_own: bool = False) -> None:
        """Until the tournament is over. Raises if the model is unusable, or another worker takes over."""
        session = self.session
        self._info = await session.take_over(is_servers_own, runs_uploads=self._sandbox is not None)
        self._rulebook = rulebook_as_played(self._info.settings)
        scenario = await session.call("GET", "/worker/trial-scenario", object)
        self._trial_settings = await asyncio.to_thread(trial_settings, self._info.settings, scenario)
        async with AsyncExitStack() as stack:
            if session.model:
                stack.push_async_callback(session.model.aclose)
            if self._sandbox:
                self._scratch = stack.enter_context(scratch_folder())
            await keep_jobs(self._jobs)

    async def _jobs(self) -> dict[tuple[object, ...], Job] | None:
        """None once the tournament is over, and no latecomer's upload waits for its trial."""
        is_over = (await self.session.report()).status == "finished"
        jobs: dict[tuple[object, ...], Job] = {}
        for entry in (await self.session.call("GET", "/worker/entries", Uploads)).uploads:
            is_prompt, failures = entry.kind == "prompt", self._failures[entry.key]
            verdict = "works" if is_prompt else entry.trial and entry.trial.verdict
            if not (self.session.model if is_prompt else self._sandbox) or (is_over and verdict):
                continue
            if entry.in_play and verdict in ("works", "loses turns"):
                jobs["play", entry.key, failures] = partial(_unless_replaced, self._play, entry)
            # Each new worker tries the failures again, since the host may have installed what they lacked.
            elif not verdict or (verdict != "works" and failures < _STARTS):
                jobs["trial", entry.key, failures] = partial(_unless_replaced, self._try, entry)
        return None if is_over and not jobs else jobs | {("model",): self.session.try_model}

    async def _try(self, entry: Upload) -> None:
        log, role = Log(), None
        try:
            async with self._room_to_try, AsyncExitStack() as stack:
                entrant = await self._start(entry, log, stack, is_trial=True)
                trial, role = await play_trial(entrant, self._trial_settings), entrant.traits.role
        except CannotStart as cause:
            trial = failed("cannot start", str(cause))
        await self._report(entry, TrialReport(trial, log.text, role))
        self._failures[entry.key] += _STARTS * (trial.verdict != "works")

    async def _play(self, entry: Upload) -> None:
        log = Log()
        # It goes on from that of any earlier worker.
        log.write((await self.session.call("GET", f"/uploads/{entry.key}/logs", UploadLogs)).play.encode())
        try:
            async with AsyncExitStack() as stack:
                async with self._room_to_start:
                    entrant = await self._start(entry, log, stack, is_trial=False)
                await until_first_ends(self._send_log(entry, log), self.session.connect(entry.key, entrant))
        except CannotStart as cause:
            # It has started before, so the machine may only have been busy. A new trial will tell.
            await self._report(entry, TrialReport(failed("cannot start", str(cause)), log.text))
            self._failures[entry.key] += 1

    async def _start(self, entry: Upload, log: Log, stack: AsyncExitStack, is_trial: bool) -> Entrant:
        """It lasts until `stack` is closed. Raises `CannotStart`."""
        session, rulebook = self.session, self._rulebook
        content = await patiently(session.api.download, f"{session.root}/uploads/{entry.key}/file")
        if entry.kind == "prompt":
            assert session.model
            bot = PromptedBot(session.model, content.decode(), config=rulebook.config, on_the_clock=False)
            return Entrant(entry.name, bot)
        assert self._sandbox
        if hashlib.sha256(content).hexdigest() != entry.sha256:
            raise Refusal("bad_file", f"the server's copy of the upload of {entry.name} is damaged")
        folder = stack.enter_context(TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True))
        unpacking = asyncio.create_task(asyncio.to_thread(_unpack, entry.filename, content, Path(folder)))
        # A thread can't be cancelled, and would go on writing into a folder that is being removed.
        stack.push_async_callback(asyncio.wait, [unpacking])
        try:
            entrant = entrant_of(await asyncio.shield(unpacking), entry.name, self._sandbox, rulebook, log)
        except Refusal as refusal:
            raise CannotStart(refusal.message) from None
        settings = self._trial_settings if is_trial else self._info.settings
        repeats = self._info.repeats_scenarios and not is_trial
        left_out: dict[str, str] = {}
        started = await stack.enter_async_context(running([entrant], settings, rulebook, repeats, left_out))
        if left_out:
            raise CannotStart(left_out[entry.name])
        return started[0]

    async def _report(self, entry: Upload, report: TrialReport) -> None:
        await self.session.call("PUT", f"/uploads/{entry.key}/trial", Upload, report)
        logger.info("%s: %s", entry.name, report.trial.describe(entry.filename))

    async def _send_log(self, entry: Upload, log: Log) -> None:
        session, path, sent = self.session, f"/uploads/{entry.key}/log", ""
        try:
            while True:
                if (text := log.text) != sent:
                    await session.call("PUT", path, Upload, PlayLog(text))
                    sent = text
                await pause(_POLLS_BETWEEN_LOGS)
        finally:
            if (text := log.text) != sent:
                with suppress(Refusal):
                    await asyncio.to_thread(
                        session.api.call, "PUT", session.root + path, Upload, PlayLog(text)
                    )


async def _unless_replaced(work: Callable[[Upload], Awaitable[None]], entry: Upload) -> None:
    try:
        await work(entry)
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise


def _unpack(filename: str, content: bytes, folder: Path) -> Entry:
    file = File(PurePosixPath(filename), len(content), 0, lambda: content)
    try:
        return unpack_files([file], folder / "entry")
    except (Refusal, OSError):
        raise
    except Exception as error:
        # No stranger's archive may stop the worker for everybody.
        logger.exception("%s could not be unpacked", filename)
        raise Refusal("bad_file", f"{filename} could not be unpacked: {type(error).__name__}") from None
