"""A bot that runs as a program: how it is started, what it is allowed, what it says, and what it prints.

It and its runner exchange one JSON object a line, as on `/play` where possible.
"""

import codecs
import logging
import os
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct

from parley_arena.entrants.children import python_running
from parley_protocol import messages
from parley_protocol.bots import BotTraits
from parley_protocol.errors import Refusal
from parley_protocol.messages import Message

logger = logging.getLogger(__name__)

JAVASCRIPT = (".js", ".mjs", ".cjs")
JAVASCRIPT_HOST = Path(__file__).with_name("child.mjs")
PYTHON_HOST = "parley_arena.entrants.sandbox.child"
_NODE_SECONDS = 60
_FIRST_CHARACTERS = 100_000
_LAST_CHARACTERS = 28_000


class Setup(Struct):
    """The one argument of Parley's own Python and JavaScript hosts."""

    source: str
    arguments: dict[str, str]
    name: str
    handed_in: bool


class Turn(messages.Turn, tag="turn"):
    view: Raw
    refused_because: str | None = None
    seed: int | None = None


class Ready(Message):
    """The bot has loaded."""

    max_matches: Annotated[int, Meta(ge=1)] = 1
    traits: BotTraits = BotTraits()
    changes: bool = False
    """A turn may hold only what has changed in its view."""


class Failed(Message):
    """The process can't go on."""

    cause: str


class Stop(Message):
    """The bot raised `StopPlaying`."""

    reason: str


class Log:
    """What a program printed. It keeps the start and the end, so that no flood pushes out a traceback."""

    def __init__(self, echo: Callable[[str], object] = lambda text: None) -> None:
        """`echo` gets the start as it comes, and the end on `close`."""
        self._echo = echo
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._first = ""
        self._last = ""
        self._beyond_first = 0

    @property
    def text(self) -> str:
        return self._first + self._rest

    def write(self, data: bytes) -> None:
        text, room = self._decode(data), _FIRST_CHARACTERS - len(self._first)
        if first := text[:room]:
            self._first += first
            self._echo(first)
        if rest := text[room:]:
            self._beyond_first += len(rest)
            self._last = (self._last + rest)[-_LAST_CHARACTERS:]

    def note(self, line: str) -> None:
        """Add a line of Parley's own."""
        is_mid_line = (self._last or self._first)[-1:] not in ("", "\n")
        self.write(("\n" * is_mid_line + f"parley: {line}\n").encode(errors="replace"))

    def close(self) -> None:
        if self._rest:
            self._echo(self._rest)
        self._echo = lambda text: None

    @property
    def _rest(self) -> str:
        left_out = self._beyond_first - len(self._last)
        return (
            f"\nparley: {left_out:,} characters are left out here\n{self._last}" if left_out else self._last
        )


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
    _notes: Counter[str] = field(default_factory=Counter)

    @property
    def is_handed_in(self) -> bool:
        return self.limits is not None

    def note(self, kind: str, text: str) -> None:
        """Tell the author the 1st, 10th, 100th... time, as the SDK does."""
        self._notes[kind] += 1
        if str(times := self._notes[kind]).rstrip("0") == "1":
            text += f" ({times} times so far)" * (times > 1)
            if self.log:
                self.log.note(text)
            else:
                logger.warning("%s: %s", self.name, text)


def host_command(setup: Setup, python: str = sys.executable) -> list[str]:
    """The command that loads a Python or JavaScript bot, and plays it over its standard input and output."""
    argument = msgspec.json.encode(setup).decode()
    if not setup.source.endswith(JAVASCRIPT):
        return [*python_running(PYTHON_HOST, python), argument]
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
