"""The process of one Python bot. It reads turns on its standard input, and answers on its output."""

import asyncio
import os
import re
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NoReturn

import msgspec

from parley_arena.entrants.children import private_pipes
from parley_arena.entrants.in_process import InProcess
from parley_arena.entrants.luck import SEED_VARIABLE, reseed
from parley_arena.entrants.python_bots import load_bot, traits_of
from parley_arena.entrants.sandbox.program import Failed, Ready, Setup, Stop, Turn
from parley_protocol.errors import Refusal
from parley_protocol.messages import Message, Result, Skip
from parley_protocol.plugins import Plugins
from parley_sdk import Bot, StopPlaying
from parley_sdk.turns import Attempt

_decode = msgspec.json.Decoder(Turn | Result).decode

_OWN_MAX_MATCHES = 32
_LAST_MOVE_SECONDS = 0.2
_NOT_THE_BOTS = re.compile(r"^<|\b(parley_(arena|sdk|protocol)|asyncio|importlib)\b")
_OUT_OF_MEMORY = Failed("it ran out of memory")


class _Pipes:
    """The way to the runner. A thread reads it, so that its end is seen even while the bot hangs."""

    def __init__(self) -> None:
        self.lines: SimpleQueue[bytes] = SimpleQueue()
        """Ends with an empty one."""
        self.closed = threading.Event()
        """Set once the main thread has seen the end."""
        self.is_busy: Callable[[], bool] = lambda: True
        self._input, self._output = private_pipes()
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, message: Message) -> None:
        try:
            self._output.write(msgspec.json.encode(message) + b"\n")
            self._output.flush()
        except BrokenPipeError:
            os._exit(1)

    def fail(self, failure: Failed) -> NoReturn:
        self.send(failure)
        os._exit(1)

    def _read(self) -> None:
        for line in self._input:
            self.lines.put(line)
        self.lines.put(b"")
        while not self.closed.wait(_LAST_MOVE_SECONDS):
            if self.is_busy():
                # The runner has given up on this process, or has itself been killed.
                _print_place_of(threading.main_thread())
                os._exit(1)


class _Turns(InProcess):
    def __init__(self, bot: Bot, setup: Setup, pipes: _Pipes, max_matches: int) -> None:
        super().__init__(bot, setup.name, seeds_globals=True)
        self.attach(pipes.send, lambda error: pipes.send(Stop(str(error))))
        self.is_inline = max_matches == 1 and not self._player.is_async
        """It needs neither threads nor an event loop."""
        self._setup = setup
        self._pipes = pipes

    def is_busy(self) -> bool:
        return not all(attempt.answered for attempt in list(self._latest.values()))

    def receive(self, line: bytes) -> None:
        message = _decode(line)
        if isinstance(message, Result):
            self.end(message)
            return
        if message.refused_because:
            self.refused(message.match, message.turn, message.refused_because)
        self.start(message, message.seed)

    def _give_up(self, attempt: Attempt, error: BaseException) -> None:
        if isinstance(error, MemoryError):
            traceback.clear_frames(error.__traceback__)
            try:
                self._complaints.crashed(attempt.turn, error)
            finally:
                self._pipes.fail(_OUT_OF_MEMORY)
        if isinstance(error, StopPlaying) and self._setup.handed_in:
            self._complaints.crashed(attempt.turn, error)
            self._finish(attempt, Skip(attempt.turn.match, attempt.turn.number, "crash", "StopPlaying"))
        else:
            super()._give_up(attempt, error)


def main() -> None:
    setup, pipes = msgspec.json.decode(sys.argv[1], type=Setup), _Pipes()
    if seed := os.environ.get(SEED_VARIABLE):
        reseed(seed.encode())
    try:
        prepare_to_load(setup.source, setup.handed_in)
        bot = load_bot(setup.source, setup.arguments)
        ready = Ready(_max_matches(bot, setup), traits_of(bot, Plugins()), changes=True)
    except Refusal as refusal:
        pipes.fail(Failed(refusal.message))
    except TypeError as error:
        pipes.fail(Failed(f"{setup.source}: {error}"))
    turns = _Turns(bot, setup, pipes, ready.max_matches)
    pipes.is_busy = turns.is_busy
    pipes.send(ready)
    if turns.is_inline:
        while line := pipes.lines.get():
            turns.receive(line)
        pipes.closed.set()
    else:
        asyncio.run(_serve(turns, pipes))


async def _serve(turns: _Turns, pipes: _Pipes) -> None:
    loop, ended = asyncio.get_running_loop(), asyncio.Event()

    def forward() -> None:
        while line := pipes.lines.get():
            loop.call_soon_threadsafe(turns.receive, line)
        loop.call_soon_threadsafe(ended.set)

    threading.Thread(target=forward, daemon=True).start()
    await ended.wait()
    pipes.closed.set()
    turns.close()


def prepare_to_load(source: str, handed_in: bool = False) -> None:
    """Make this process look to a bot's file as it would if the file had been run by itself."""
    sys.argv[:] = [source]
    stem = source.partition(".py")[0]
    if handed_in:
        # After the standard library, but before any installed package with the name of one of its modules.
        sys.path[:0] = [str(Path(os.__file__).parent), str(Path.cwd())]
    elif (file := Path(f"{stem}.py")).is_file():
        sys.path[:0] = [str(Path(os.__file__).parent), str(file.resolve().parent)]
    _let_pickles_find(Path(stem).name)


def _let_pickles_find(module: str) -> None:
    """A script that was run by itself saved its classes as those of `__main__`."""

    def find(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(sys.modules.get(module), name)

    vars(sys.modules["__main__"])["__getattr__"] = find


def _max_matches(bot: Bot, setup: Setup) -> int:
    asked = getattr(bot, "max_matches", 1 if setup.handed_in else _OWN_MAX_MATCHES)
    if not isinstance(asked, int) or asked < 1:
        raise TypeError(f"max_matches must be a whole number of 1 or more, not {asked!r}")
    return int(asked)


def _print_place_of(thread: threading.Thread) -> None:
    stack = traceback.extract_stack(sys._current_frames()[thread.ident or 0])
    frames = [frame for frame in stack if not _NOT_THE_BOTS.search(frame.filename)]
    sys.stderr.write("".join(["The bot was stopped here:\n", *traceback.format_list(frames)]))
