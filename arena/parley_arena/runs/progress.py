"""A folder in which a long run keeps its moves as it goes, so that the same command can carry it on.

Beside the moves are the facts: all that must be the same for the rest of the run to belong with its start.
"""

import hashlib
import os
import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from parley_arena.entrants.own_files import data_of
from parley_arena.entrants.specs import Spec
from parley_arena.runs.field import Field
from parley_arena.runs.migrations import facts_of_version_1, read_version_1
from parley_arena.runs.plan import Plan
from parley_protocol.errors import Refusal
from parley_protocol.helpers.files import write_whole
from parley_protocol.tournaments import Settings
from parley_server.export.lines import Origin
from parley_server.referee.matches.log import Deal, MatchKey, Play
from parley_server.referee.tournament import Effects

VERSION = 2
_PLAN, _MOVES = "plan.json", "moves.jsonl"


class KeptPlan(Struct):
    """A stored format."""

    facts: dict[str, Any]
    drawn_seed: int | None = None
    """For a run that was given none, so that any result can be played again."""
    version: int = VERSION
    secret: str | None = None
    """Of the scenarios, where it does not follow from the seed."""
    outputs: list[str] = []
    """The files that the run has written or will write, and so may replace."""
    dealing: dict[str, dict[str, Any]] = {}
    """By game, the `rules` and the `scenario` that were played, where the command now means others."""
    data: dict[str, str] = {}
    """Digests of the files that the user's own bots named, as they were at the first start."""


class KeptMove(Struct, array_like=True):
    """A line of the file of moves. A stored format."""

    game: str
    match: MatchKey
    play: Play


class Progress:
    """Until it has a folder, it keeps nothing."""

    def __init__(self, folder: Path | None = None) -> None:
        """The seed of a run in `folder` is taken up at once, since bots draw as they load."""
        self.folder: Path | None = None
        self.is_resumed = False
        self.is_spent = False
        """The run is whole, and its results are written."""
        self.kept = KeptPlan({}, drawn_seed=secrets.randbits(48))
        self.moves: defaultdict[str, dict[MatchKey, list[Play]]] = defaultdict(dict)
        """By game, those of earlier starts."""
        self._in_play: dict[tuple[str, int], tuple[MatchKey, Iterator[int]]] = {}
        self._file: BinaryIO | None = None
        if folder and (folder / _PLAN).exists():
            with _explained(folder):
                self.kept.drawn_seed = _plan_in(folder).drawn_seed

    def seed_of(self, settings: Settings) -> int | None:
        return self.kept.drawn_seed if settings.seed is None else settings.seed

    def read(self, folder: Path, facts: dict[str, Any], fields: Mapping[str, Field]) -> None:
        """Take up the folder's run, if any, and give `fields` its rules. Another run is refused."""
        self.folder = folder
        with _explained(folder):
            self.kept.facts, self.kept.data = facts, _data_of(fields)
            self.is_resumed = (folder / _PLAN).exists()
            if self.is_resumed:
                self._take_up(folder, fields)
            elif any(each.name != _MOVES for each in folder.glob("[!.]*")):
                raise Refusal(
                    "bad_setting", f"{folder} holds other files; name a new folder for the progress"
                )
        for game, dealt in self.kept.dealing.items():
            fields[game].change(**dealt)

    def _take_up(self, folder: Path, fields: Mapping[str, Field]) -> None:
        now, kept = self.kept, _plan_in(folder)
        if kept.version > VERSION:
            raise Refusal(
                "bad_file", f"{folder} has format version {kept.version}; upgrade Parley to carry it on"
            )
        facts = kept.facts if kept.version == VERSION else facts_of_version_1(kept.facts, now.facts)
        _require_same(facts, now.facts, folder)
        for path, was in kept.data.items():
            if now.data.get(path, was) != was:
                raise Refusal(
                    "conflict",
                    f"{path} has changed since the run in {folder} began. Put it back, or name a new "
                    "folder; if it is only a bot's log, move it away",
                )
        if kept.version == 1:
            kept.secret = read_version_1(folder, kept.facts, fields, self.moves, kept.dealing)
        else:
            # The last line may have been cut short by a kill.
            for line in (folder / _MOVES).read_bytes().split(b"\n")[:-1]:
                move = msgspec.json.decode(line, type=KeptMove)
                self.moves[move.game].setdefault(move.match, []).append(move.play)
        self.kept = msgspec.structs.replace(kept, facts=now.facts, version=VERSION)

    @contextmanager
    def keeping(self, outputs: Iterable[str]) -> Iterator[None]:
        if not (folder := self.folder):
            yield
            return
        self.kept.outputs = sorted({*self.kept.outputs, *outputs})
        moves = (
            KeptMove(game, match, play)
            for game, matches in self.moves.items()
            for match, plays in matches.items()
            for play in plays
        )
        with ExitStack() as stack:
            with _explained(folder):
                folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(folder / ".lock", timeout=0))
                write_whole(folder / _MOVES, map(_line, moves))
                write_whole(folder / _PLAN, [msgspec.json.encode(self.kept)])
                self._file = stack.enter_context((folder / _MOVES).open("ab", buffering=0))
            yield

    def keep(self, game: str, effects: Sequence[Effects]) -> None:
        if not (self._file and self.folder):
            return
        lines = []
        for number, entry in (line for each in effects for line in each.journal):
            if isinstance(entry, Deal):
                self._in_play[game, number] = entry.key, count()
            elif isinstance(entry, Play):
                match, turns = self._in_play[game, number]
                if next(turns) >= len(self.moves[game].get(match, ())):
                    lines.append(_line(KeptMove(game, match, entry)))
        with _explained(self.folder):
            self._file.write(b"".join(lines))


def facts_of(plan: Plan, fields: Mapping[str, Field]) -> dict[str, Any]:
    facts: dict[str, Any] = {"the game's code": [game.code for game in plan.games]}
    for field in fields.values():
        for name, value in msgspec.to_builtins(field.settings).items():
            facts.setdefault(name, []).append(digest(msgspec.json.encode(value)))
        for entrant in field.entrants:
            facts.setdefault("the entrants", []).append(entrant.name)
            facts |= {
                f"the {what} of {entrant.name}": fact for what, fact in _facts_of(entrant.origin).items()
            }
    return dict(msgspec.json.decode(msgspec.json.encode(facts)))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _data_of(fields: Mapping[str, Field]) -> dict[str, str]:
    specs = {each.origin.spec for field in fields.values() for each in field.entrants}
    own = (spec for spec in map(Spec.parse, filter(None, specs)) if spec.is_own)
    return {os.path.relpath(path): digest(path.read_bytes()) for spec in own for path in data_of(spec)}


def _facts_of(origin: Origin) -> dict[str, Any]:
    """Not a model's address or its limit on tokens, which may be what had to be put right."""
    if model := origin.model:
        return {
            "strategy": digest(model.strategy.encode()),
            "model": (model.provider, model.model),
            "thinking": model.thinking,
            "temperature": model.temperature,
            "top_p": model.top_p,
            "seed": model.seed,
            "price": model.price,
            "conditions": model.as_harness,
        }
    if origin.is_handed_in:
        return {"code": origin.sha256}
    spec = Spec.parse(origin.spec or "")
    code = [digest(spec.file.read_bytes())] if spec.file else spec.source
    return {"code": code, "modules": origin.sha256, "settings": spec.settings}


def _require_same(kept: Mapping[str, Any], wanted: Mapping[str, Any], folder: Path) -> None:
    # A setting that a later Parley added is not among those kept, and was at its default.
    if changed := [name for name, fact in kept.items() if wanted.get(name) != fact]:
        named = ["the entrants"] if "the entrants" in changed else changed
        raise Refusal(
            "conflict",
            f"{folder} holds a run that differs in {', '.join(named)}; "
            "give the same command as then, or name a new folder",
        )


def _plan_in(folder: Path) -> KeptPlan:
    return msgspec.json.decode((folder / _PLAN).read_bytes(), type=KeptPlan)


def _line(move: KeptMove) -> bytes:
    return msgspec.json.encode(move) + b"\n"


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise Refusal("conflict", f"another command is playing the run in {folder}") from None
    except OSError as error:
        raise Refusal("bad_setting", f"can't keep the progress in {folder}: {error.strerror}") from None
    except (msgspec.DecodeError, sqlite3.Error) as error:
        raise Refusal("bad_file", f"{folder} is not the progress of a run, or is damaged: {error}") from None
