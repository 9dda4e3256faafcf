"""One process of a program: its pipes, its messages, the time that it is charged for, and its end."""

import asyncio
import errno
import io
import os
import re
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, cast

import msgspec

from parley_arena.entrants.children import kill
from parley_arena.entrants.luck import SEED_VARIABLE
from parley_arena.entrants.sandbox.program import Failed, Program, Ready, Stop
from parley_arena.entrants.sandbox.usage import Usage, measure
from parley_protocol import frames, limits
from parley_protocol.errors import Refusal
from parley_protocol.messages import Answer, Message, Move, Result, Skip
from parley_sdk import StopPlaying

if sys.platform == "win32":
    from asyncio.windows_utils import Popen
else:
    from subprocess import Popen

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Move | Skip | Ready | Failed | Stop).decode

LINE_BYTES = limits.FRAME_BYTES // 2
_CAUSE_LENGTH = 500
_START_CHECK_SECONDS = 0.1
_EXIT_POLL_SECONDS = 0.01
_HUNG_EXIT_SECONDS = 1.0
# These are not the fault of the program, so they must never be graded as if they were.
_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN)
_CPU_TIME_STEP = 0.01
# A longer gap between two looks means that this process stood still, which is not the program's fault.
_LONGEST_LAP_SECONDS = 0.5
# Only these lines are worth decoding. The rest go to the log in bulk.
_MAYBE_A_MESSAGE = re.compile(rb"^[ \t]*\{.{14,}\n", re.MULTILINE)
_PRINTED_BYTES_BETWEEN_RESTS = 64 << 10
_REST_SECONDS = 0.01
# Reading what one program prints then takes a twentieth of this process's time at most.
_REST_PER_SECOND_OF_READING = 20


class _Pipe(asyncio.Protocol):
    """It rests after much that nobody asked for, so a flood holds up its own program and no other."""

    _transport: asyncio.ReadTransport

    def __init__(self, receive: Callable[[bytes], int]) -> None:
        """`receive` returns how many of the bytes were only printed."""
        self.closed = asyncio.Event()
        self.rests_until = 0.0
        self._receive = receive
        self._printed = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.ReadTransport, transport)

    def data_received(self, data: bytes) -> None:
        began = time.thread_time()
        self._printed += self._receive(data)
        if self._printed >= _PRINTED_BYTES_BETWEEN_RESTS:
            rest = max(_REST_SECONDS, _REST_PER_SECOND_OF_READING * (time.thread_time() - began))
            self._printed, self.rests_until = 0, time.monotonic() + rest
            self._transport.pause_reading()
            asyncio.get_running_loop().call_later(rest, self._read_on)

    def connection_lost(self, error: Exception | None) -> None:
        self.closed.set()

    def _read_on(self) -> None:
        if not self._transport.is_closing():
            self._transport.resume_reading()


class Process:
    """Not asyncio's own: uvloop would give it sockets, which can't be opened as /dev/stdin."""

    def __init__(
        self, program: Program, seed: int | None, on_answer: Callable[["Process", Answer], bool]
    ) -> None:
        """`on_answer` says whether the answer was awaited."""
        self.ready: Ready | None = None
        self.failure: str | None = None
        """Why it must go, though it may still be running."""
        self.stopped_by: StopPlaying | None = None
        self.silent_seconds = 0.0
        """Of those that it was charged since its last answer."""
        self.lap_began = time.monotonic()
        self._program = program
        self._on_answer = on_answer
        self._loaded = asyncio.Event()
        self._is_stopping = False
        self._partial_line = b""
        self._usage = Usage()
        self._output = _Pipe(self._read)
        self._errors = _Pipe(self._print) if program.log else None
        self._transports: list[asyncio.BaseTransport] = []
        self._input: asyncio.WriteTransport | None = None
        try:
            self._child = Popen(
                program.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if program.log else None,
                cwd=program.folder,
                env={**program.environment, SEED_VARIABLE: "" if seed is None else str(seed)},
                # Ctrl-C then reaches only the runner, and one signal reaches all that the program starts.
                start_new_session=True,
            )
        except OSError as error:
            if error.errno in _SHORTAGES:
                raise Refusal(
                    "unavailable", f"this machine can't start another process: {error.strerror}"
                ) from None
            raise Refusal("bad_file", f"it could not be started: {error.strerror}") from None

    async def load(self) -> Ready:
        """If it doesn't get ready, it is stopped, and this raises `Refusal` with the cause."""
        program, used = self._program, 0.0
        try:
            await self._connect()
            if program.warm_up:
                self.send(program.warm_up)
            while not (self.ready or self.has_ended):
                await _wait_for(self._loaded, _START_CHECK_SECONDS)
                used += self.lap()
                if used >= (allowed := program.start_seconds) and not self.ready:
                    self.fail(
                        f"it did not answer a first turn in {allowed:g} s; it must flush its standard output"
                        if program.warm_up
                        else f"it was still loading after {allowed:g} s"
                    )
        except BaseException:
            await self.stop()
            raise
        if self.ready:
            return self.ready
        cause = await self.stop()
        if not self.failure and program.log and (printed := program.log.text.strip()):
            cause += f", after printing: {printed.splitlines()[-1][:_CAUSE_LENGTH]}"
        raise Refusal("bad_file", cause)

    async def _connect(self) -> None:
        loop, child = asyncio.get_running_loop(), self._child
        if sys.platform == "linux":
            for pipe in filter(None, (child.stdin, child.stdout, child.stderr)):
                # A sandbox may run as another user, who needs this to open /dev/stdin or /dev/stderr.
                os.fchmod(pipe.fileno(), 0o666)
        if not isinstance(loop, asyncio.BaseEventLoop):
            child.stdin, child.stdout, child.stderr = (
                pipe and _closed_once(pipe) for pipe in (child.stdin, child.stdout, child.stderr)
            )
        self._input, _ = await loop.connect_write_pipe(asyncio.Protocol, child.stdin)
        self._transports.append((await loop.connect_read_pipe(lambda: self._output, child.stdout))[0])
        if errors := self._errors:
            self._transports.append((await loop.connect_read_pipe(lambda: errors, child.stderr))[0])

    @property
    def has_ended(self) -> bool:
        return bool(self.failure) or self._output.closed.is_set() or self._child.poll() is not None

    def send(self, message: Message) -> int:
        """Returns its size."""
        line = _encode(message)
        if self._input and not self._input.is_closing():
            self._input.write(line + b"\n")
        return len(line)

    @property
    def unread_bytes(self) -> int:
        return self._input.get_write_buffer_size() if self._input and not self._input.is_closing() else 0

    def fail(self, cause: str) -> None:
        self.failure = self.failure or cause
        self._output.closed.set()

    async def wait(self, seconds: float) -> None:
        """That long, or until it ends."""
        await _wait_for(self._output.closed, seconds)

    def lap(self) -> float:
        """The seconds that it is charged for since the last call. This also holds it to its limits.

        Computing counts, and so do sleeping and printing. Waiting for a CPU does not.
        """
        now, before, self._usage = time.monotonic(), self._usage, measure(self._child.pid)
        elapsed, self.lap_began = now - self.lap_began, now
        if allowed := self._program.limits:
            if self._usage.exceeds(allowed.memory_mb << 20):
                self.fail(f"it used more than its {allowed.memory_mb:,} MB of memory")
            elif self._usage.threads > 2 * allowed.threads:
                self.fail(f"it started more than {allowed.threads} processes and threads")
        # Never more than has passed, so that using two CPUs costs no more than using one.
        computed = min(max(0, self._usage.cpu_seconds - before.cpu_seconds), elapsed + _CPU_TIME_STEP)
        if any(pipe and pipe.rests_until > now - elapsed for pipe in (self._output, self._errors)):
            return max(computed, min(elapsed, _LONGEST_LAP_SECONDS))
        if self._usage.wants_cpu or self._has_unread_output():
            return computed
        queued = max(0, self._usage.queued_seconds - before.queued_seconds)
        return max(computed, min(elapsed - queued, _LONGEST_LAP_SECONDS))

    def _has_unread_output(self) -> bool:
        """It may then be waiting for this process, which is short of CPU itself."""
        if sys.platform == "win32" or not self._child.stdout or self._child.stdout.closed:
            return False
        output = select.poll()
        output.register(self._child.stdout, select.POLLIN)
        return bool(output.poll(0))

    async def stop(self, patience: float = _HUNG_EXIT_SECONDS) -> str:
        """Close its input, and kill what is left of it after `patience` seconds. Says how it ended."""
        self._is_stopping = True
        try:
            if self._input and not self._input.is_closing():
                self._input.abort()
            deadline = time.monotonic() + patience
            while self._child.poll() is None and time.monotonic() < deadline:
                await asyncio.sleep(_EXIT_POLL_SECONDS)
            status = self._child.poll()
            kill(self._child)
            if self._errors:
                await _wait_for(self._errors.closed, patience)
        finally:
            kill(self._child)
            self._child.wait()
            for transport in self._transports:
                transport.close()
        return self.failure or _describe_exit(status)

    def _read(self, data: bytes) -> int:
        text = self._partial_line + data
        end = text.rfind(b"\n") + 1
        self._partial_line, printed, at = text[end:], 0, 0
        if max(text.find(b"\n"), len(self._partial_line)) > LINE_BYTES:
            self._partial_line = b""
            self.fail(f"it wrote a line of more than {LINE_BYTES:,} bytes")
        for line in _MAYBE_A_MESSAGE.finditer(text, 0, 0 if self.failure else end):
            printed, at = printed + self._print(text[at : line.start()]), line.end()
            if not self.failure and (self._is_stopping or not self._on_line(line[0][:-1])):
                printed += len(line[0])
        return printed + self._print(text[at:end])

    def _on_line(self, line: bytes) -> bool:
        """Says whether it was awaited."""
        try:
            # As strict as the server, which would turn the answer away and leave its turn open.
            frames.check_nesting(b"[%b]" % line)
            message = _decode(line.decode())
        except (msgspec.DecodeError, UnicodeDecodeError, Refusal) as error:
            self._print(line + b"\n")
            self._program.note("stray", f"a line on standard output is not a `move` message: {error}")
            return False
        if isinstance(message, Failed):
            self.fail(message.cause[:_CAUSE_LENGTH])
        elif isinstance(message, Stop) and not self._program.is_handed_in:
            self.stopped_by = StopPlaying(message.reason)
            self.fail(message.reason)
        elif isinstance(message, Move | Skip) and self.ready:
            self.silent_seconds = 0
            return self._on_answer(self, message)
        elif isinstance(message, Ready) and not self.ready:
            self.ready = message
            self._loaded.set()
        elif isinstance(message, Move | Skip) and (turn := self._program.warm_up):
            self._on_line(_encode(Ready()))
            self.send(Result(turn.match, turn.seat, "void", dict.fromkeys(turn.seats or ())))
        return False

    def _print(self, data: bytes) -> int:
        if data and self._program.log:
            self._program.log.write(data)
        return len(data)


def _closed_once(pipe: IO[bytes]) -> IO[bytes]:
    """For uvloop, which closes the descriptor and then the file. By then it may be another thread's."""
    with pipe:
        return io.FileIO(os.dup(pipe.fileno()), pipe.mode, closefd=False)


async def _wait_for(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


def _describe_exit(status: int | None) -> str:
    if status is None:
        return "it closed its standard output"
    # A shell and bubblewrap report a signal as 128 plus its number.
    with suppress(ValueError):
        return f"it was ended by the signal {signal.Signals(-status if status < 0 else status - 128).name}"
    return f"it exited with status {status}"
