"""One match out of a file, with all that it takes to play it again."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from parley_arena.entrants.models import MODEL_MOVE_SECONDS
from parley_arena.workbench.saved import is_run, read_run
from parley_protocol.errors import Refusal
from parley_protocol.helpers.text import decode_text
from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import Settings
from parley_server.export.lines import UNREADABLE, MatchLine, read_export, version_of


@dataclass(frozen=True)
class SavedMatch:
    settings: Settings
    """With every rule filled in, and the seed if the file has it."""
    record: MatchRecord
    moves: list[Any]
    """One for each of the record's turns."""


class _Printed(Struct):
    """What `parley run --json` prints."""

    settings: Settings
    matches: list[MatchRecord]
    moves: dict[str, list[Any]]
    seed: int | None


def read_match(path: Path, match: str) -> SavedMatch:
    """`match` is an id, or the number that ends one."""
    try:
        with path.open("rb") as file:
            is_export = version_of(file.readline()) is not None
            file.seek(0)
            if is_export:
                found = _in_export(file, str(path), match)
            elif is_run(text := decode_text(file.read(), str(path))):
                found = _in_run(path, match)
            else:
                found = _in_printed(text, match)
    except OSError as error:
        raise Refusal("not_found", f"can't read {path}: {error.strerror}") from None
    except UNREADABLE as error:
        kinds = "an export, a saved run nor what `parley run --json` prints"
        raise Refusal("bad_file", f"{path} is neither {kinds}: {error}") from None
    except ValueError as error:
        raise Refusal("bad_file", str(error)) from None
    if found is None:
        raise Refusal("not_found", f"{path} has no match {match!r}")
    return found


def _in_export(file: BinaryIO, source: str, match: str) -> SavedMatch | None:
    header, _, lines = read_export(file, source)
    for _, text in lines:
        line = msgspec.json.decode(text, type=MatchLine)
        if _is_called(line, match):
            if line.moves is None:
                raise ValueError(f"{source} hides its scenario until the tournament is over; export it then")
            return SavedMatch(replace(header.tournament.settings, seed=header.seed), line, line.moves)
    return None


def _in_run(path: Path, match: str) -> SavedMatch | None:
    """Its games go by their numbers in `parley inspect`."""
    run = read_run(path)
    if run.rule_set is None:
        raise ValueError(f"{path} does not say which rules it was played under")
    settings = Settings(
        id="run",
        game=run.rule_set,
        rules=run.rules,
        move_seconds=run.move_seconds or MODEL_MOVE_SECONDS,
        seed=run.seed if run.version else None,
    )
    for index, game in enumerate(run.games):
        if _is_called(record := replace(game.match, id=f"run.{index}"), match):
            return SavedMatch(settings, record, game.moves)
    return None


def _in_printed(text: str, match: str) -> SavedMatch | None:
    printed = msgspec.json.decode(text, type=_Printed)
    for record in printed.matches:
        if _is_called(record, match):
            return SavedMatch(
                replace(printed.settings, seed=printed.seed), record, printed.moves.get(record.id, [])
            )
    return None


def _is_called(record: MatchRecord, match: str) -> bool:
    return match in (record.id, record.id.rpartition(".")[2])
