"""How to start a bot's process, and what it is allowed."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec

from parley_arena.entrants.sandbox.log import Log
from parley_arena.entrants.sandbox.messages import Setup, Turn
from parley_protocol.errors import Refusal

JAVASCRIPT = (".js", ".mjs", ".cjs")
JAVASCRIPT_HOST = Path(__file__).with_name("child.mjs")
PYTHON_HOST = "parley_arena.entrants.sandbox.child"
_NODE_SECONDS = 60


@dataclass(frozen=True)
class Limits:
    memory_mb: int = 1_024
    threads: int = 128
    """Of all its processes together."""
    scratch_mb: int = 64
    """Also the largest file that it may write."""
    start_seconds: float = 30


@dataclass(frozen=True, kw_only=True)
class Program:
    name: str
    command: list[str]
    start_seconds: float
    folder: Path | None = None
    environment: Mapping[str, str] = field(default_factory=lambda: {"PYTHONHASHSEED": "0", **os.environ})
    """The order of a set is the same in every run."""
    log: Log | None = None
    """Without one, it shares this process's standard error."""
    limits: Limits | None = None
    """Set for what somebody else handed in, which is not trusted. The user's own files have none."""
    warm_up: Turn | None = None
    """For a program that never says that it is ready. Its answer to this turn shows that instead."""


def host_command(setup: Setup, python: str = sys.executable) -> list[str]:
    """The command that loads a Python or JavaScript bot, and plays it over its standard input and output."""
    argument = msgspec.json.encode(setup).decode()
    if not setup.source.endswith(JAVASCRIPT):
        # With -c the main module is empty, so a bot's worker processes have nothing of ours to import again.
        return [python, "-u", "-P", "-c", f"from {PYTHON_HOST} import main as _; _()", argument]
    if not (node := find_node()):
        raise Refusal(
            "not_found",
            f"{Path(setup.source).name} is JavaScript, and Node.js is missing or broken",
        )
    if setup.arguments:
        raise Refusal("bad_setting", f"{setup.source} takes no {', '.join(setup.arguments)}; only name")
    return [str(node), str(JAVASCRIPT_HOST), argument]


def find_node() -> Path | None:
    return _node_behind(command) if (command := shutil.which("node")) else None


@cache
def _node_behind(command: str) -> Path | None:
    """With snap, Volta or asdf the command is only a launcher, which needs its own name and files."""
    with suppress(OSError, subprocess.SubprocessError):
        asked = [command, "-p", "process.execPath"]
        said = subprocess.check_output(asked, stdin=subprocess.DEVNULL, timeout=_NODE_SECONDS)
        return Path(os.fsdecode(said.strip().rpartition(b"\n")[2]))
    return None
