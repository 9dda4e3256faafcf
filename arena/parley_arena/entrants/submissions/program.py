"""The program that plays an entry in its sandbox."""

import sys
from pathlib import Path
from random import Random

import msgspec

from parley_arena.entrants.entrant import Entrant
from parley_arena.entrants.sandbox.bubblewrap import Sandbox
from parley_arena.entrants.sandbox.in_child import InChild
from parley_arena.entrants.sandbox.program import Log, Program, Setup, Turn, host_command
from parley_arena.entrants.submissions.entry import Entry
from parley_protocol.errors import Refusal
from parley_protocol.match import MatchState
from parley_server.export.lines import Origin
from parley_server.referee.rulebook import Rulebook

_WARM_UP_MATCH = "warm-up.0"
_BUILT_FOR = {b"MZ": "Windows", b"\xcf\xfa\xed\xfe": "macOS", b"\xca\xfe\xba\xbe": "macOS"}


def entrant_of(entry: Entry, name: str, sandbox: Sandbox, rulebook: Rulebook, log: Log) -> Entrant:
    """Raises `Refusal` if this machine can't run it."""
    if entry.kind == "prompt":
        raise Refusal("bad_file", f"{entry.main} is a strategy prompt, and not a program")
    is_executable = entry.kind == "executable"
    if is_executable and sys.platform == "linux":
        _require_built_for_linux(entry.folder / entry.main)
    setup = Setup(entry.main, {}, name, handed_in=True)
    command = [f"./{entry.main}"] if is_executable else host_command(setup, sandbox.python.executable)
    program = Program(
        name=name,
        command=sandbox.command(command, entry.folder),
        start_seconds=sandbox.limits.start_seconds,
        folder=entry.folder,
        environment=sandbox.environment(),
        log=log,
        limits=sandbox.limits,
        warm_up=_warm_up(rulebook, sandbox.limits.start_seconds) if is_executable else None,
    )
    return Entrant(name, InChild(program), origin=Origin(sha256=entry.sha256, is_handed_in=True))


def _require_built_for_linux(executable: Path) -> None:
    """Otherwise a shell would try to read it as a script."""
    with executable.open("rb") as file:
        start = file.read(4)
    for magic, system in _BUILT_FOR.items():
        if start.startswith(magic):
            raise Refusal("bad_file", f"run was built for {system}, and entries are played on Linux")


def _warm_up(rulebook: Rulebook, seconds: float) -> Turn:
    """A first turn like the tournament's, but with other secrets, so that it gives none away."""
    game, config, scenario = rulebook.game, rulebook.config, rulebook.scenario(0, (), 0)
    for seat in rulebook.seats:
        scenario = game.redraw(config, scenario, seat, Random(seat))
    seat, view = next(MatchState(game, config, scenario).turns())
    raw_view, seats = msgspec.Raw(msgspec.json.encode(view)), dict.fromkeys(rulebook.seats, "warm-up")
    return Turn(_WARM_UP_MATCH, 0, game.name, seat, round(seconds * 1000), raw_view, seats=seats)
