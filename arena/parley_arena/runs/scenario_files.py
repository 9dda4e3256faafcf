"""What `--scenario` names: a file, a folder, or several files with commas between them."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from parley_protocol.errors import Refusal
from parley_protocol.game import AnyGame
from parley_protocol.scenario_sets import ScenarioReading, as_setting, is_litter

logger = logging.getLogger(__name__)

MOST_FILES = 5_000
MOST_BYTES = 200 << 20


def read_scenario_setting(named: Path, game: AnyGame, skip_unreadable: bool = False) -> Any:
    reading = read_named(named, game)
    for unused in reading.unused:
        logger.warning("Not used: %s", unused)
    return setting_of(reading, skip_unreadable)


def setting_of(reading: ScenarioReading, skip_unreadable: bool) -> Any:
    try:
        scenarios = reading.playable(skip_unreadable)
    except ValueError as error:
        advice = f"\nTo play the other {len(reading.scenarios):,} without these, add --skip-unreadable"
        raise Refusal("bad_file", f"{error}{advice * bool(reading.scenarios)}") from None
    for problem in reading.unreadable:
        logger.warning("Left out: %s", problem)
    return msgspec.to_builtins(as_setting(scenarios))


def read_named(named: Path, game: AnyGame) -> ScenarioReading:
    try:
        return game.read_files(_contents(named))
    except OSError as error:
        raise Refusal("not_found", f"can't read {error.filename}: {error.strerror}") from None


def _contents(named: Path) -> dict[str, bytes]:
    files, size = dict[str, bytes](), 0
    for path in _paths(named):
        size += path.stat().st_size
        if size > MOST_BYTES or len(files) == MOST_FILES:
            raise Refusal("too_large", f"{named} holds over {MOST_FILES:,} files or {MOST_BYTES >> 20} MB")
        if str(path) in files:
            raise Refusal("bad_file", f"{path} is named twice")
        files[str(path)] = path.read_bytes()
    if not files:
        raise Refusal("not_found", f"there are no files in {named}")
    return files


def _paths(named: Path) -> Iterator[Path]:
    first, *others = [named] if named.exists() else map(Path, map(str.strip, str(named).split(",")))
    yield from _files_in(first)
    for other in others:
        beside_first = first.parent / other
        # In full, a file beside the first has another spelling of the same folder.
        if other.parent.resolve() == first.parent.resolve():
            beside_first = first.parent / other.name
        yield from _files_in(beside_first if beside_first.exists() else other)


def _files_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for child in sorted(path.iterdir(), key=lambda child: (child.name.casefold(), child.name)):
        if not is_litter(child.name):
            yield from _files_in(child)
