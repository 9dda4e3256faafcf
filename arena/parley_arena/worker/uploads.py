"""Giving each upload its trial, and playing those that start."""

import asyncio
import hashlib
import logging
import os
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath

from parley_arena.entrants.entrant import Entrant, running
from parley_arena.entrants.sandbox.bubblewrap import Sandbox
from parley_arena.entrants.sandbox.in_child import InChild
from parley_arena.entrants.sandbox.log import Log
from parley_arena.entrants.sandbox.scratch import scratch_folder
from parley_arena.entrants.submissions.entry import Entry, unpack_files
from parley_arena.entrants.submissions.files import File
from parley_arena.entrants.submissions.program import program_of
from parley_arena.worker.jobs import Jobs, Work, until_first_ends
from parley_arena.worker.session import Session
from parley_arena.worker.trials import Trials, failed
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Settings, TournamentInfo
from parley_protocol.uploads import PlayLog, Trial, TrialReport, Upload, UploadLogs, Uploads
from parley_server.export.lines import Origin

logger = logging.getLogger(__name__)

# More than the CPUs, so that a few which hang hold nobody up.
_AT_ONCE = 4 * (os.cpu_count() or 1)
_POLLS_BETWEEN_LOGS = 5


class _CannotStart(Exception):
    """The message is the cause, for the upload's author."""


class UploadPlayer:
    def __init__(self, session: Session, sandbox: Sandbox) -> None:
        self._session = session
        self._sandbox = sandbox
        self._room_to_try = asyncio.Semaphore(_AT_ONCE)
        self._room_to_start = asyncio.Semaphore(_AT_ONCE)
        self._tried: set[str] = set()

    async def play(self, info: TournamentInfo) -> None:
        session = self._session
        async with AsyncExitStack() as stack:
            self._scratch = stack.enter_context(scratch_folder())
            trials = Trials(info.settings)
            jobs = await stack.enter_async_context(aclosing(Jobs()))
            while True:
                wanted: dict[tuple[str, str], Callable[[], Work]] = {}
                for upload in (await session.call("GET", session.route("uploads"), Uploads)).uploads:
                    if upload.in_play and upload.trial and upload.trial.verdict != "cannot start":
                        wanted[upload.key, "play"] = partial(self._play, upload, trials, info)
                    elif self._needs_trial(upload):
                        wanted[upload.key, "trial"] = partial(self._try, upload, trials)
                await jobs.keep(wanted)
                await session.pause()

    def _needs_trial(self, upload: Upload) -> bool:
        """Each new worker tries the failures again, since the host may have installed what they lacked."""
        return upload.trial is None or (upload.trial.verdict != "works" and upload.key not in self._tried)

    async def _try(self, upload: Upload, trials: Trials) -> None:
        log, role = Log(), None
        async with _unless_replaced(), self._room_to_try:
            try:
                async with self._started(upload, trials, log, trials.settings, False) as entrant:
                    trial, role = await trials.play(entrant), entrant.traits.role
            except _CannotStart as cause:
                trial = failed("cannot start", str(cause))
            await self._report(upload, trial, log, role)

    async def _play(self, upload: Upload, trials: Trials, info: TournamentInfo) -> None:
        session, log = self._session, Log()
        async with _unless_replaced(), AsyncExitStack() as stack:
            # It goes on from that of any earlier worker.
            log.write((await session.call("GET", self._route(upload, "logs"), UploadLogs)).play.encode())
            try:
                async with self._room_to_start:
                    entrant = await stack.enter_async_context(
                        self._started(upload, trials, log, info.settings, info.repeats_scenarios)
                    )
            except _CannotStart as cause:
                await self._report(upload, failed("cannot start", str(cause)), log, None)
                return
            await until_first_ends(
                self._keep_sending(upload, log),
                session.stand_in_for(upload.name, entrant.turn_taker(), entrant.max_matches),
            )

    @asynccontextmanager
    async def _started(
        self, upload: Upload, trials: Trials, log: Log, settings: Settings, repeats_scenarios: bool
    ) -> AsyncIterator[Entrant]:
        content = await self._session.download(self._route(upload, "file"))
        if hashlib.sha256(content).hexdigest() != upload.sha256:
            raise Refusal("bad_file", f"the server's copy of the upload of {upload.name} is damaged")
        with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as folder:
            try:
                entry = await _to_its_end(partial(_unpack, upload.filename, content, Path(folder)))
                program = program_of(entry, upload.name, self._sandbox, trials.rulebook, log)
            except Refusal as refusal:
                raise _CannotStart(refusal.message) from None
            del content
            entrant = Entrant(
                upload.name, InChild(program), origin=Origin(sha256=upload.sha256, is_handed_in=True)
            )
            async with running([entrant], settings, trials.rulebook, repeats_scenarios) as (
                started,
                left_out,
            ):
                if left_out:
                    raise _CannotStart(left_out[upload.name])
                yield started[0]

    async def _report(self, upload: Upload, trial: Trial, log: Log, role: str | None) -> None:
        await self._session.call(
            "PUT", self._route(upload, "trial"), Upload, TrialReport(trial, log.text, role)
        )
        self._tried.add(upload.key)
        logger.info("%s: %s", upload.name, trial.describe(upload.filename))

    async def _keep_sending(self, upload: Upload, log: Log) -> None:
        session, path, sent = self._session, self._route(upload, "log"), ""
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

    def _route(self, upload: Upload, part: str) -> str:
        return self._session.route("uploads", upload.key, part)


@asynccontextmanager
async def _unless_replaced() -> AsyncIterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise


async def _to_its_end(unpacking: Callable[[], Entry]) -> Entry:
    """A thread can't be cancelled, and would go on writing into a folder that is being removed."""
    work = asyncio.ensure_future(asyncio.to_thread(unpacking))
    try:
        return await asyncio.shield(work)
    finally:
        await asyncio.gather(work, return_exceptions=True)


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
