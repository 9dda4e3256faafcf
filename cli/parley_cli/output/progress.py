"""The progress bar of a run."""

from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from parley_cli.output.terminal import plain


class ProgressBar:
    """On standard error, and only if that is a terminal."""

    def __init__(self, names_the_game: bool) -> None:
        name = [TextColumn("{task.description}", markup=False)] * names_the_game
        columns = (BarColumn(), MofNCompleteColumn(), TextColumn("matches"), TimeRemainingColumn())
        stderr = Console(stderr=True)
        self._progress = Progress(
            *name,
            *columns,
            console=stderr,
            transient=True,
            redirect_stdout=False,
            disable=not stderr.is_terminal,
        )
        self._bar = self._progress.add_task("", total=None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._progress.live.is_started:
            self._progress.stop()

    def show(self, game: str, played: int, scheduled: int) -> None:
        if not self._progress.disable:
            self._progress.update(self._bar, description=plain(game), completed=played, total=scheduled)
            self._progress.start()
