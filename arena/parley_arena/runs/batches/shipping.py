"""Describing a run to another process, with the user's files if that may be on another machine."""

import ast
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from msgspec.structs import replace

from parley_arena.entrants.entrant import Entrant
from parley_arena.entrants.specs import Spec
from parley_arena.runs.batches.messages import Setup
from parley_protocol.errors import Refusal
from parley_protocol.helpers.importing import modules_used
from parley_protocol.plugins import GAME_FILES, Plugins
from parley_server.referee.state import TournamentState

_SHIPPED_MB = 50


def setup_of(
    state: TournamentState,
    entrants: Sequence[Entrant],
    *,
    ships_files: bool,
    start_seconds: float | None,
    raise_errors: bool,
) -> Setup:
    specs = {each.name: each.origin.spec for each in entrants if each.origin.spec}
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
        _files_of(map(Spec.parse, (*specs.values(), *game_files))) if ships_files else None,
        start_seconds,
        raise_errors,
    )


def unpacked(setup: Setup, root: Path) -> Setup:
    """Write its files under `root`, laid out as they were, and point it at them."""

    def moved(path: str) -> str:
        anchor = Path(path).anchor
        return f"{root}{os.sep}{path.removeprefix(anchor)}" if anchor else path

    Path(moved(setup.folder)).mkdir(parents=True, exist_ok=True)
    for path, content in (setup.files or {}).items():
        Path(moved(path)).parent.mkdir(parents=True, exist_ok=True)
        Path(moved(path)).write_bytes(content)
    return replace(
        setup,
        specs={name: moved(spec) for name, spec in setup.specs.items()},
        game_files=list(map(moved, setup.game_files)),
        folder=moved(setup.folder),
    )


def _pickled(value: object, name: str) -> bytes:
    # Here, since most runs pickle nothing.
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise Refusal("bad_setting", f"{name} can't be copied to another process: {error}") from None


def _files_of(specs: Iterable[Spec]) -> dict[str, bytes]:
    """The code, the modules that it imports, and the files that either names."""
    paths: set[Path] = set()
    for spec in specs:
        if file := spec.file:
            file = Path(os.path.abspath(file))  # noqa: PTH100 (a link must keep its place)
            root = file.parent if ".py" in spec.source else Path.cwd()
            for module in (file, *modules_used(file, root)):
                paths |= {module, *_named(_strings_in(module), module.parent)}
        paths.update(_named(spec.arguments.values(), Path.cwd()))
    if sum(path.stat().st_size for path in paths) > _SHIPPED_MB << 20:
        largest = max(paths, key=lambda path: path.stat().st_size)
        raise Refusal("too_large", f"the files to ship are over {_SHIPPED_MB} MB; the largest is {largest}")
    return {str(path): path.read_bytes() for path in paths}


def _strings_in(module: Path) -> Iterator[str]:
    # Loading it says what is wrong.
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(module.read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


def _named(names: Iterable[str], beside: Path) -> Iterator[Path]:
    """Files, and those in folders, there or in the working folder. Hidden ones may hold keys, and stay."""
    for name in names:
        for base in (beside, Path.cwd()):
            with suppress(OSError, ValueError):
                place = Path(os.path.normpath(base / name))
                for path in [place, *place.rglob("*")] if base in place.parents else ():
                    if path.is_file() and not any(part[0] == "." for part in path.relative_to(base).parts):
                        yield path
