"""Playing a program: passing it turns, keeping its clock, and starting it again when it fails.

The referee doesn't time these seats, so every turn that comes here must get an answer.
"""

import asyncio
import logging
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import msgspec
from msgspec.structs import replace

from parley_arena.entrants.children import OWN_EXIT_SECONDS
from parley_arena.entrants.sandbox.process import Process
from parley_arena.entrants.sandbox.program import Failed, Program, Ready, Stop, Turn
from parley_protocol import frames, limits
from parley_protocol.errors import Refusal
from parley_protocol.messages import Answer, Move, Result, Skip
from parley_protocol.tournaments import Settings
from parley_sdk import StopPlaying
from parley_sdk.turns import Send
from parley_sdk.turns import Stop as StopWith
from parley_sdk.views import SeatView

logger = logging.getLogger(__name__)
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Move | Skip | Ready | Failed | Stop).decode

_LIMITS_CHECK_SECONDS = 2.0
_START_CHECK_SECONDS = 0.1
_HUNG_EXIT_SECONDS = 1.0
_FAILED_STARTS_TO_GIVE_UP = 3
_SILENT_TURNS_TO_GIVE_UP = 6
_SILENT_TURNS_IN_ONE_SEAT_TO_GIVE_UP = 24
_CAUSE_LENGTH = 500


@dataclass(slots=True)
class _Seat:
    """A seat in a match that is in play."""

    bank: float
    turn: Turn
    """The latest, as the referee sent it."""
    view: SeatView
    passed_to: Process | None = None
    sent_bytes: int = 0
    owed: bool = True
    used: float = 0
    """The seconds that this turn has been charged."""
    sent_at: float = 0
    refused_because: str | None = None


@dataclass
class Failures:
    """How a program has fared in all its processes. It tells a hopeless one from one that sometimes fails."""

    notes: Counter[str] = field(default_factory=Counter)
    has_answered: bool = False
    silent_turns: Counter[str] = field(default_factory=Counter)
    failed_starts: int = 0

    @property
    def is_hopeless(self) -> bool:
        in_one_seat = len(self.silent_turns) < 2
        enough = _SILENT_TURNS_IN_ONE_SEAT_TO_GIVE_UP if in_one_seat else _SILENT_TURNS_TO_GIVE_UP
        is_mute = not self.has_answered and self.silent_turns.total() >= enough
        return is_mute or self.failed_starts >= _FAILED_STARTS_TO_GIVE_UP


class Runner:
    """Keeps one process of a program alive."""

    def __init__(self, program: Program, settings: Settings, seed: int | None, failures: Failures) -> None:
        """`seed` is for whatever the program draws while it loads."""
        self.program = program
        self._is_handed_in = program.limits is not None
        self._process: Process | None = None
        self._ready: Ready | None = None
        self._loaded = asyncio.Event()
        self._seats: dict[tuple[str, str], _Seat] = {}
        self._has_work = asyncio.Event()
        self._move_seconds, self._bank_seconds = settings.move_seconds, settings.bank_seconds
        self._silent_seconds = 0.0
        self._seed = seed
        self._failures = failures
        self._stopped_by: StopPlaying | None = None
        self._given_up: str | None = None

    async def start(self) -> Ready:
        """Unless it is running already. Raises `Refusal` with the cause if it can't start."""
        if self._ready:
            return self._ready
        self._loaded.clear()
        self._process = process = Process(self.program, self._seed, self._on_line)
        try:
            await process.connect()
            if self.program.warm_up:
                process.write(_encode(self.program.warm_up))
            await self._wait_until_loaded(process)
        finally:
            cause = "" if self._ready else await self._end_process(_HUNG_EXIT_SECONDS)
        if self._ready:
            return self._ready
        if not process.failure and self.program.log and (printed := self.program.log.text.strip()):
            cause += f", after printing: {printed.splitlines()[-1][:_CAUSE_LENGTH]}"
        raise Refusal("bad_file", cause)

    async def stop(self) -> None:
        is_busy = any(seat.owed for seat in self._seats.values())
        self._seats.clear()
        await self._end_process(_HUNG_EXIT_SECONDS if self._is_handed_in or is_busy else OWN_EXIT_SECONDS)

    def attach(self, send: Send, stop: StopWith) -> asyncio.Task[None]:
        """Answer turns through `send` from now until the task is cancelled. An error goes to `stop`."""
        self._send = send
        return asyncio.create_task(self._keep_running(stop))

    async def _keep_running(self, stop: StopWith) -> None:
        try:
            while True:
                if self._process:
                    await self._watch(self._process)
                if self._stopped_by:
                    raise self._stopped_by
                while not self._owed():
                    self._has_work.clear()
                    await self._has_work.wait()
                await self._restart()
        except Exception as error:
            stop(error)

    def turn(self, turn: Turn) -> None:
        seat = self._seats.get((turn.match, turn.seat))
        if turn.since is not None and (seat is None or seat.turn.turn != turn.since):
            # It was meant for an earlier connection, and the whole turn follows.
            return
        if seat is None:
            seat = self._seats[turn.match, turn.seat] = _Seat(self._bank_seconds, turn, SeatView(turn.view))
        elif seat.turn.turn != turn.turn:
            seat.bank = max(0, seat.bank - max(0, seat.used - self._move_seconds))
            seat.used, seat.refused_because = 0, None
        elif seat.owed:
            # Sent again after a reconnect, while the program is still thinking.
            return
        if turn.since is None:
            seat.view = SeatView(turn.view)
        else:
            seat.view.update(turn.view)
        can_add = self._ready and self._ready.changes and seat.passed_to is self._process
        seat.turn, seat.owed, seat.passed_to = turn, True, None
        self._pass_on(seat, whole=not can_add)

    def refused(self, match: str, number: int, reason: str) -> None:
        for seat in self._seats.values():
            if (seat.turn.match, seat.turn.turn) == (match, number):
                seat.refused_because = reason
                if self.program.warm_up:
                    self._note("illegal", f"turn {number} of {match}: illegal move: {reason}")

    def result(self, result: Result) -> None:
        self._seats.pop((result.match, result.seat), None)
        if self._ready and self._process:
            self._write(self._process, _encode(result))

    def _owed(self) -> list[_Seat]:
        return [seat for seat in self._seats.values() if seat.owed]

    def _pass_on(self, seat: _Seat, whole: bool) -> None:
        if not (self._ready and self._process):
            self._has_work.set()
            return
        seat.sent_at, left = time.monotonic(), self._move_seconds - seat.used
        turn = replace(
            seat.turn,
            time_ms=round(max(0, left) * 1000),
            bank_ms=round(max(0, seat.bank + min(0, left)) * 1000),
            refused_because=seat.refused_because,
        )
        if whole:
            turn.view, turn.since = msgspec.Raw(seat.view.encoded()), None
        line = _encode(turn)
        seat.passed_to, seat.sent_bytes = self._process, len(line)
        self._write(self._process, line)

    def _write(self, process: Process, line: bytes) -> None:
        process.write(line)
        # A turn that it still owes may be of any size, and its clock deals with one that it never reads.
        excess = process.unread_bytes - limits.BOT_BACKLOG_BYTES
        if excess > 0 and excess > sum(seat.sent_bytes for seat in self._owed()):
            process.fail("it stopped reading its standard input")

    async def _wait_until_loaded(self, process: Process) -> None:
        allowed, used = self.program.start_seconds, 0.0
        loaded = asyncio.create_task(self._loaded.wait())
        try:
            while not (self._ready or process.has_ended):
                await asyncio.wait([loaded], timeout=_START_CHECK_SECONDS)
                used += process.lap()
                if used >= allowed and not self._ready:
                    process.fail(
                        f"it did not answer a first turn in {allowed:g} s; it must flush its standard output"
                        if self.program.warm_up
                        else f"it was still loading after {allowed:g} s"
                    )
        finally:
            loaded.cancel()

    async def _watch(self, process: Process) -> None:
        """Until the process has gone."""
        tick, hung = min(max(self._move_seconds / 20, 0.02), 0.25), False
        self._silent_seconds = 0
        while not (hung or process.has_ended):
            await process.wait(tick)
            now = time.monotonic()
            # Measuring costs more than a quick move does, so it waits for a turn that lingers.
            is_lingering = any(now - seat.sent_at > tick / 2 for seat in self._owed())
            if is_lingering or now - process.lap_began > _LIMITS_CHECK_SECONDS:
                hung = self._charge(process)
        # A turn that arrives from here on is not this process's to lose.
        held = self._owed()
        cause = await self._end_process(_HUNG_EXIT_SECONDS)
        for seat in held:
            if hung:
                seat.used = 0
            elif seat.owed and not self._stopped_by:
                self._lose(seat, "crash", cause)

    def _charge(self, process: Process) -> bool:
        """Run the clocks, and say whether the process is hung."""
        began, seconds = process.lap_began, process.lap()
        waiting = [seat for seat in self._owed() if seat.sent_at <= began]
        self._silent_seconds += seconds if waiting else 0
        is_late = False
        for seat in waiting:
            seat.used += seconds
            if seat.used >= self._move_seconds + seat.bank:
                self._lose(seat, "timeout", f"it ran out of its {self._move_seconds:g} s for a move")
                is_late = True
        # The user's own bot has other matches in memory, so it is kept for as long as it answers any.
        silent_moves = self._silent_seconds / (self._move_seconds + self._bank_seconds)
        # On a server's clock each turn is taken away just before it would be late here.
        return (is_late and (self._is_handed_in or silent_moves >= 2)) or silent_moves >= 3

    async def _restart(self) -> None:
        if self._is_handed_in and self._failures.is_hopeless and not self._given_up:
            self._given_up = "it kept failing, so it was not started again"
        cause = self._given_up
        if cause is None:
            try:
                await self.start()
                self._failures.failed_starts = 0
            except Refusal as refusal:
                if refusal.code == "unavailable":
                    raise
                self._failures.failed_starts += 1
                cause = f"it could not start again: {refusal.message}"
        for seat in self._owed():
            if cause:
                self._lose(seat, "crash", cause)
            elif seat.passed_to is not self._process:
                self._pass_on(seat, whole=True)

    async def _end_process(self, patience: float) -> str:
        process, self._process, self._ready = self._process, None, None
        return await process.stop(patience) if process else ""

    def _lose(self, seat: _Seat, fault: Literal["crash", "timeout"], cause: str) -> None:
        turn, seat.owed = seat.turn, False
        self._failures.silent_turns[turn.seat] += 1
        self._note(cause, f"turn {turn.turn} of {turn.match} is lost: {cause}")
        self._send(Skip(turn.match, turn.turn, fault, cause))

    def _on_line(self, line: bytes) -> bool:
        assert self._process
        try:
            # As strict as the server, which would turn the answer away and leave its turn open.
            frames.check_nesting(b"[%b]" % line)
            message = _decode(line.decode())
        except (msgspec.DecodeError, UnicodeDecodeError, Refusal) as error:
            if self.program.log:
                self.program.log.write(line + b"\n")
            self._note("stray", f"a line on standard output is not a `move` message: {error}")
            return False
        if isinstance(message, Failed):
            self._process.fail(message.cause[:_CAUSE_LENGTH])
        elif isinstance(message, Stop) and not self._is_handed_in:
            self._stopped_by = StopPlaying(message.reason)
            self._process.fail(message.reason)
        elif isinstance(message, Move | Skip) and self._ready:
            return self._on_answer(message)
        elif isinstance(message, Ready) and not self._ready:
            self._ready = message
            self._loaded.set()
        elif isinstance(message, Move | Skip) and (turn := self.program.warm_up):
            self._on_line(_encode(Ready()))
            self.result(Result(turn.match, turn.seat, "void", dict.fromkeys(turn.seats or ())))
        return False

    def _on_answer(self, answer: Answer) -> bool:
        self._silent_seconds = 0
        for seat in self._seats.values():
            if seat.owed and (seat.turn.match, seat.turn.turn) == (answer.match, answer.turn):
                seat.owed, self._failures.has_answered = False, True
                self._send(_without_claims(answer) if self._is_handed_in else answer)
                return True
        return False

    def _note(self, kind: str, text: str) -> None:
        """Tell the author the 1st, 10th, 100th... time, as the SDK does."""
        self._failures.notes[kind] += 1
        times = self._failures.notes[kind]
        if str(times).rstrip("0") == "1":
            text += f" ({times} times so far)" * (times > 1)
            if self.program.log:
                self.program.log.note(text)
            else:
                logger.warning("%s: %s", self.program.name, text)


def _without_claims(answer: Answer) -> Answer:
    """An entry that was handed in calls no model of the host's, so it can't blame or bill one."""
    if isinstance(answer, Skip):
        return Skip(answer.match, answer.turn, "crash", answer.note)
    return replace(answer, usage=None) if answer.usage else answer
