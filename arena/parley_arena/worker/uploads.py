"""Starting an uploaded program in the sandbox."""

import asyncio
import logging
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path, PurePosixPath

from parley_arena.entrants.children import scratch_folder
from parley_arena.entrants.entrant import Entrant, running
from parley_arena.entrants.sandbox.bubblewrap import Sandbox
from parley_arena.entrants.sandbox.in_child import InChild
from parley_arena.entrants.sandbox.program import Log
from parley_arena.entrants.submissions.entry import Entry, unpack_files
from parley_arena.entrants.submissions.files import File
from parley_arena.entrants.submissions.program import program_of
from parley_arena.runs.settings import rulebook_as_played
from parley_arena.worker.entries import CannotStart
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Settings, TournamentInfo
from parley_protocol.uploads import Upload
from parley_server.export.lines import Origin

logger = logging.getLogger(__name__)


class UploadStarter:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    @asynccontextmanager
    async def ready_for(self, info: TournamentInfo) -> AsyncIterator[None]:
        self._rulebook = rulebook_as_played(info.settings)
        with scratch_folder() as self._scratch:
            yield

    @asynccontextmanager
    async def started(
        self, entry: Upload, content: bytes, log: Log, settings: Settings, repeats_scenarios: bool
    ) -> AsyncIterator[Entrant]:
        with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as folder:
            try:
                unpacked = await _to_its_end(partial(_unpack, entry.filename, content, Path(folder)))
                program = program_of(unpacked, entry.name, self._sandbox, self._rulebook, log)
            except Refusal as refusal:
                raise CannotStart(refusal.message) from None
            del content
            entrant = Entrant(
                entry.name, InChild(program), origin=Origin(sha256=entry.sha256, is_handed_in=True)
            )
            async with running([entrant], settings, self._rulebook, repeats_scenarios) as (started, left_out):
                if left_out:
                    raise CannotStart(left_out[entry.name])
                yield started[0]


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
