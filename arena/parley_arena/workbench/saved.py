"""Reading and writing a run's file."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from parley_arena.results import conversion as harness
from parley_arena.results.saved_run import VERSION, Run
from parley_arena.results.statistics import summarise
from parley_protocol.errors import Refusal
from parley_protocol.helpers.text import decode_text


class _Outline(Struct):
    version: int = 0
    games: msgspec.Raw = msgspec.Raw()


_outline = msgspec.json.Decoder(_Outline, strict=False).decode


def is_run(text: str) -> bool:
    """Raises `msgspec.DecodeError` if it is not even a JSON object."""
    return bool(_outline(text).games)


def read_run(path: Path) -> Run:
    """Of any version, or the harness's. Its figures are computed afresh, since older files lack some."""
    if path.is_dir():
        example = min(path.glob("a.json"), default=None) or min(path.glob("*/a.json"), default=None)
        such_as = f", such as {example}" if example else ""
        raise Refusal("bad_message", f"{path} is a folder; name one saved run{such_as}")
    try:
        text = decode_text(path.read_bytes(), str(path))
    except OSError as error:
        raise Refusal("not_found", f"can't read {path}: {error.strerror}") from None
    except ValueError as error:
        raise Refusal("bad_message", str(error)) from None
    try:
        if (version := _outline(text).version) > VERSION:
            raise Refusal("bad_message", f"{path} has format version {version}; upgrade Parley to read it")
        run = (
            harness.read(text) if version < 2 else _checked(msgspec.json.decode(text, type=Run, strict=False))
        )
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refusal("bad_message", f"{path} is not a saved run: {error}") from None
    except ValueError as error:
        raise Refusal("bad_message", f"{path}, {error}") from None
    run.stats = summarise(run.games)
    return run


def _checked(run: Run) -> Run:
    for index, game in enumerate(run.games):
        record = game.match
        if unknown := {game.user_role, *(turn.seat for turn in record.turns)} - record.seats.keys():
            raise ValueError(f"game {index}: there is no seat {min(unknown)!r}")
        if (record.scores or {}).get(game.user_role) != game.user_score:
            raise ValueError(f"game {index}: user_score is not the score that its match has")
        if any(not 0 <= asked.turn < len(record.turns) for asked in game.prompts):
            raise ValueError(f"game {index}: it has a prompt for a turn that was not played")
    return run


def check_writable(path: Path) -> None:
    """Call before playing, so that a bad path doesn't waste a run."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _draft(path).touch()
        _draft(path).unlink()
    except OSError as error:
        raise Refusal("bad_message", f"can't save to {path}: {error.strerror}") from None
    if path.exists() and not path.is_file():
        raise Refusal("bad_message", f"can't save to {path}: it is not a file")


def write_run(run: Run, path: Path) -> None:
    games = [
        harness.fields_of(game) | asdict(game) if game.match.game == harness.GAME else game
        for game in run.games
    ]
    encoded = msgspec.json.encode(asdict(run) | {"games": games})
    try:
        _draft(path).write_bytes(msgspec.json.format(encoded) + b"\n")
        _draft(path).replace(path)
    except OSError as error:
        raise Refusal("unavailable", f"can't save to {path}: {error.strerror}") from None


def _draft(path: Path) -> Path:
    return path.parent / f".{path.name}.{os.getpid()}"
