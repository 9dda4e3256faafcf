"""The progress bar of `parley run`."""

import asyncio
from contextlib import suppress

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from parley_protocol.errors import Refusal
from parley_protocol.tournaments import TournamentInfo
from parley_server.referee.requests.queries import GetInfo
from parley_server.runtime.tournaments import TournamentService

_PROGRESS_SECONDS = 0.5


async def show_progress(
    playing: asyncio.Task[TournamentInfo], tournaments: TournamentService, tournament: str
) -> None:
    """Only in a terminal, and only once the run has proved to be a long one."""
    stderr = Console(stderr=True)
    await asyncio.wait([playing], timeout=_PROGRESS_SECONDS if stderr.is_terminal else None)
    if playing.done():
        return
    columns = (BarColumn(), MofNCompleteColumn(), "matches", TimeRemainingColumn())
    with Progress(*columns, console=stderr, transient=True, redirect_stdout=False) as progress:
        bar = progress.add_task("", total=None)
        while not playing.done():
            # On a busy machine the tournament may not exist yet.
            with suppress(Refusal):
                info = await tournaments.ask(tournament, GetInfo())
                progress.update(bar, completed=info.played, total=info.scheduled, refresh=True)
            await asyncio.wait([playing], timeout=_PROGRESS_SECONDS)
