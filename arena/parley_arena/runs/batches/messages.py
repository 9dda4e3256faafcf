"""What a run and its batch processes say to each other, with the user's files if they may be elsewhere."""

import os
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from parley_arena.entrants.entrant import Entrant
from parley_arena.entrants.loader import ProcessOptions
from parley_arena.entrants.own_files import code_of, data_of, files_under
from parley_arena.entrants.specs import Spec
from parley_protocol.bots import BotTraits
from parley_protocol.errors import ErrorCode, Refusal
from parley_protocol.plugins import GAME_FILES, Plugins
from parley_server.referee.matches.log import MatchLog, Play, Ticket
from parley_server.referee.state import TournamentState

_SHIPPED_MB = 50
_LISTED_FILES = 2_000


class Setup(Struct):
    """All that a process needs to play any match of one game of a run."""

    version: str
    state: TournamentState
    specs: dict[str, str]
    """By name."""
    objects: dict[str, bytes]
    """The other entrants, pickled."""
    rule_set: bytes | None
    """Pickled, if it was given as an object."""
    game_files: list[str]
    folder: str
    search_path: list[str]
    files: dict[str, bytes | None] | None
    """By absolute path, for a process that may be on another machine. None if only its name is sent."""
    start_seconds: float | None
    """For loading one entrant. With None, neither that nor a move has a clock."""
    raise_errors: bool


class Batch(Struct):
    """With no matches, it only has the entrants loaded."""

    setup: Setup
    matches: list[tuple[Ticket, list[Play]]] = []
    """Each with the moves that an earlier run made in it."""


class Report(Struct):
    """A match of the batch that has no log here is left for the run's own referee."""

    logs: list[MatchLog] = []
    traits: dict[str, BotTraits] = {}
    most_processes: int = 0
    """That the entrants may play in at once."""
    busy_seconds: float = 0
    lost_seconds: float = 0
    """Spent on matches that were left, or by bots that waited for something."""
    trouble: str | None = None
    """Why matches were left."""
    stopped: str | None = None
    """The reason that a bot gave with `StopPlaying`."""
    refusal: tuple[ErrorCode, str] | None = None


def setup_of(
    state: TournamentState, entrants: Sequence[Entrant], options: ProcessOptions, is_timed: bool
) -> Setup:
    ships_files = options.executor is not None
    specs = {each.name: each.origin.spec for each in entrants if each.origin.spec}
    if ships_files:
        specs = {name: _without_links(spec) for name, spec in specs.items()}
    game_files = [each for each in os.environ.get(GAME_FILES, "").split(",") if each]
    game, games = state.settings.game, Plugins().games
    is_an_object = game not in games.entry_points and ".py:" not in game
    return Setup(
        version("parley-arena"),
        state,
        specs,
        {each.name: _pickled(each.bot, each.name) for each in entrants if not each.origin.spec},
        _pickled(games.load(game), "the game") if is_an_object else None,
        game_files,
        str(Path.cwd()),
        sys.path,
        _files_of([*map(Spec.parse, (*specs.values(), *game_files))]) if ships_files else None,
        options.own_start_seconds if is_timed else None,
        # On another machine a bot may fail for want of a file or a package, which must not be scored.
        options.raise_errors or ships_files,
    )


def unpacked(setup: Setup, root: Path, on_miss: Callable[[str], None]) -> Setup:
    """Write its files under `root`, laid out as they were, and point it at them.

    One that was not shipped is written empty, and `on_miss` hears if it is read. Otherwise a bot that can do
    without its weights would play worse here, and nobody would know.
    """

    def moved(path: str) -> str:
        anchor = Path(path).anchor
        return f"{root}{os.sep}{path.removeprefix(anchor)}" if anchor else path

    def notice_reading(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100
            if arguments[2] & os.O_TRUNC:
                withheld.pop(path, None)
            elif path in withheld and not arguments[2] & os.O_WRONLY:
                on_miss(withheld[path])

    withheld = {moved(path): path for path, content in (setup.files or {}).items() if content is None}
    Path(moved(setup.folder)).mkdir(parents=True, exist_ok=True)
    for path, content in (setup.files or {}).items():
        Path(moved(path)).parent.mkdir(parents=True, exist_ok=True)
        Path(moved(path)).write_bytes(content or b"")
    sys.addaudithook(notice_reading)
    return replace(
        setup,
        specs={name: moved(spec) for name, spec in setup.specs.items()},
        game_files=list(map(moved, setup.game_files)),
        folder=moved(setup.folder),
    )


def _without_links(text: str) -> str:
    """So that a shipped file finds the modules that it finds here."""
    spec = Spec.parse(text)
    return str(Path(spec.module).resolve()) + text.removeprefix(spec.module) if spec.names_a_file else text


def _pickled(value: object, name: str) -> bytes:
    # Here, since most runs pickle nothing.
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise Refusal("bad_setting", f"{name} can't be copied to another process: {error}") from None


def _files_of(specs: Sequence[Spec]) -> dict[str, bytes | None]:
    """The code, the files that it names, and None for each other file that it might look for."""
    paths = {path for spec in specs for path in (*code_of(spec), *data_of(spec))}
    if sum(path.stat().st_size for path in paths) > _SHIPPED_MB << 20:
        largest = max(paths, key=lambda path: path.stat().st_size)
        raise Refusal("too_large", f"the files to ship are over {_SHIPPED_MB} MB; the largest is {largest}")
    folders = {path.parent for path in paths}
    nearby = islice(files_under(*sorted(folders), Path.cwd()), _LISTED_FILES if folders else 0)
    return dict.fromkeys(map(str, nearby)) | {str(path): path.read_bytes() for path in paths}
