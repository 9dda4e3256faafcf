"""An entrant that plays in a child process: passing it turns, keeping its clock, and starting it again.

The referee doesn't time these seats, so every turn that comes here must get an answer.
"""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import msgspec
from msgspec.structs import asdict, replace

from parley_arena.entrants.children import OWN_EXIT_SECONDS
from parley_arena.entrants.sandbox.process import Process
from parley_arena.entrants.sandbox.program import Program, Ready, Turn
from parley_protocol import limits, messages
from parley_protocol.errors import Refusal
from parley_protocol.messages import Answer, Result, Skip
from parley_protocol.tournaments import Settings
from parley_sdk.coroutines import cancel_and_wait, cancel_once
from parley_sdk.turns import Send, Stop, TurnTaker
from parley_sdk.views import SeatView

_LIMITS_CHECK_SECONDS = 2.0
_FAILED_STARTS_TO_GIVE_UP = 3
_SILENT_TURNS_TO_GIVE_UP = 6
_SILENT_TURNS_IN_ONE_SEAT_TO_GIVE_UP = 24


@dataclass(slots=True)
class _Seat:
    """A seat in a match that is in play."""

    slot: int
    bank: float
    turn: messages.Turn
    """The latest, as the referee sent it."""
    view: SeatView
    seed: int | None = None
    passed_to: Process | None = None
    sent_bytes: int = 0
    owed: bool = True
    used: float = 0
    """The seconds that this turn has been charged."""
    sent_at: float = 0
    refused_because: str | None = None


class InChild(TurnTaker):
    """A slot is the place for one process. All seats share the first, unless they are kept apart."""

    takes_changes = True

    def __init__(self, program: Program) -> None:
        self.program = program
        self.max_matches = 1
        """How many it asked to play at once, when it was loaded."""
        self._seats: dict[tuple[str, str], _Seat] = {}
        self._slots: dict[str, int] = {}
        """By the name of a seat."""
        self._processes: dict[int, Process] = {}
        """Those that have loaded, by slot."""
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._has_answered = False
        self._silent_turns = Counter[str]()
        self._failed_starts = 0

    async def load(self, settings: Settings, seed: int | None, repeats_scenarios: bool) -> Ready:
        """Start its first process, or raise `Refusal` with the cause. `seed` is for its luck as it loads."""
        # One process would otherwise remember a scenario's other side.
        self._keeps_seats_apart = repeats_scenarios and self.program.is_handed_in
        self._move_seconds, self._bank_seconds = settings.move_seconds, settings.bank_seconds
        self._loading_seed = self._told(seed)
        ready = await self._start_process(0)
        self.max_matches = min(ready.max_matches, limits.MATCHES_PER_BOT)
        return ready

    async def unload(self) -> None:
        """End all its processes."""
        await cancel_and_wait(self._tasks.values())
        may_save = not (self.program.is_handed_in or self._owed(0))
        ending, self._processes = self._processes.values(), {}
        await asyncio.gather(*(each.stop(OWN_EXIT_SECONDS) if may_save else each.stop() for each in ending))

    def attach(self, send: Send, stop: Stop) -> None:
        self._send, self._stop = send, stop
        slots = {0, *self._slots.values()}
        self._tasks = {slot: asyncio.create_task(self._keep_running(slot)) for slot in slots}

    def start(self, message: messages.Turn, seed: int | None) -> None:
        seat = self._seats.get(key := (message.match, message.seat))
        if message.since is not None and (seat is None or seat.turn.turn != message.since):
            # It was meant for an earlier connection, and the whole turn follows.
            return
        if seat is None:
            slot = self._slots.setdefault(message.seat, len(self._slots) if self._keeps_seats_apart else 0)
            seat = self._seats[key] = _Seat(slot, self._bank_seconds, message, SeatView(message.view))
        elif seat.turn.turn != message.turn:
            seat.bank = max(0, seat.bank - max(0, seat.used - self._move_seconds))
            seat.used, seat.refused_because = 0, None
        elif seat.owed:
            # Sent again after a reconnect, while the program is still thinking.
            return
        if message.since is None:
            seat.view = SeatView(message.view)
        else:
            seat.view.update(message.view)
        seat.turn, seat.seed, seat.owed = message, self._told(seed), True
        if process := self._processes.get(seat.slot):
            self._pass_on(seat, process)
            return
        seat.passed_to = None
        if seat.slot not in self._tasks or self._tasks[seat.slot].done():
            self._tasks[seat.slot] = asyncio.create_task(self._keep_running(seat.slot))

    def refused(self, match: str, number: int, reason: str) -> None:
        for seat in self._seats.values():
            if (seat.turn.match, seat.turn.turn) == (match, number):
                seat.refused_because = reason
                if self.program.warm_up:
                    self.program.note("illegal", f"turn {number} of {match}: illegal move: {reason}")

    def end(self, result: Result) -> None:
        self._seats.pop((result.match, result.seat), None)
        if (slot := self._slots.get(result.seat)) in self._processes:
            self._processes[slot].send(result)
            self._require_reading(slot)

    def close(self) -> None:
        cancel_once(self._tasks.values())

    def _told(self, seed: int | None) -> int | None:
        """Only Parley's own Python and JavaScript hosts have a use for a seed."""
        return None if self.program.warm_up else seed

    def _owed(self, slot: int) -> list[_Seat]:
        return [seat for seat in self._seats.values() if seat.owed and seat.slot == slot]

    def _pass_on(self, seat: _Seat, process: Process) -> None:
        seat.sent_at, left = time.monotonic(), self._move_seconds - seat.used
        turn = Turn(**asdict(seat.turn), refused_because=seat.refused_because, seed=seat.seed)
        turn.time_ms = round(max(0, left) * 1000)
        turn.bank_ms = round(max(0, seat.bank + min(0, left)) * 1000)
        if not (seat.passed_to is process and process.ready and process.ready.changes):
            turn.view, turn.since = msgspec.Raw(seat.view.encoded()), None
        seat.passed_to, seat.sent_bytes = process, process.send(turn)
        self._require_reading(seat.slot)

    def _require_reading(self, slot: int) -> None:
        # A turn that it still owes may be of any size, and its clock deals with one that it never reads.
        excess = self._processes[slot].unread_bytes - limits.BOT_BACKLOG_BYTES
        if excess > 0 and excess > sum(seat.sent_bytes for seat in self._owed(slot)):
            self._processes[slot].fail("it stopped reading its standard input")

    async def _keep_running(self, slot: int) -> None:
        """Until the slot has no process, and no turn that needs one."""
        try:
            while slot in self._processes or self._owed(slot):
                await (self._watch(slot) if slot in self._processes else self._restart(slot))
        except Exception as error:
            self._stop(error)

    async def _watch(self, slot: int) -> None:
        """Until its process has gone."""
        process, tick, is_hung = self._processes[slot], min(max(self._move_seconds / 20, 0.02), 0.25), False
        process.silent_seconds = 0
        while not (is_hung or process.has_ended):
            await process.wait(tick)
            now = time.monotonic()
            # Measuring costs more than a quick move does, so it waits for a turn that lingers.
            is_lingering = any(now - seat.sent_at > tick / 2 for seat in self._owed(slot))
            if is_lingering or now - process.lap_began > _LIMITS_CHECK_SECONDS:
                is_hung = self._charge(process, self._owed(slot))
        cause = await self._processes.pop(slot).stop()
        if process.stopped_by:
            raise process.stopped_by
        # A turn that has arrived meanwhile is not this process's to lose.
        for seat in (seat for seat in self._owed(slot) if seat.passed_to is process):
            if is_hung:
                seat.used = 0
            else:
                self._lose(seat, "crash", cause)

    def _charge(self, process: Process, owed: list[_Seat]) -> bool:
        """Run the clocks, and say whether the process is hung."""
        began, seconds = process.lap_began, process.lap()
        waiting = [seat for seat in owed if seat.sent_at <= began]
        process.silent_seconds += seconds if waiting else 0
        is_late = False
        for seat in waiting:
            seat.used += seconds
            if seat.used >= self._move_seconds + seat.bank:
                self._lose(seat, "timeout", f"it ran out of its {self._move_seconds:g} s for a move")
                is_late = True
        # The user's own bot has other matches in memory, so it is kept for as long as it answers any.
        silent_moves = process.silent_seconds / (self._move_seconds + self._bank_seconds)
        # On a server's clock each turn is taken away just before it would be late here.
        return (is_late and (self.program.is_handed_in or silent_moves >= 2)) or silent_moves >= 3

    async def _start_process(self, slot: int) -> Ready:
        process = Process(self.program, self._loading_seed, self._on_answer)
        ready = await process.load()
        self._processes[slot], self._failed_starts = process, 0
        for seat in self._owed(slot):
            self._pass_on(seat, process)
        return ready

    async def _restart(self, slot: int) -> None:
        if self.program.is_handed_in and self._is_hopeless:
            cause = "it kept failing, so it was not started again"
        else:
            try:
                await self._start_process(slot)
                return
            except Refusal as refusal:
                if refusal.code == "unavailable":
                    raise
                self._failed_starts += 1
                cause = f"it could not start again: {refusal.message}"
        for seat in self._owed(slot):
            self._lose(seat, "crash", cause)

    @property
    def _is_hopeless(self) -> bool:
        """Tells a program that always fails from one that sometimes does."""
        in_one_seat = len(self._silent_turns) < 2
        enough = _SILENT_TURNS_IN_ONE_SEAT_TO_GIVE_UP if in_one_seat else _SILENT_TURNS_TO_GIVE_UP
        is_mute = not self._has_answered and self._silent_turns.total() >= enough
        return is_mute or self._failed_starts >= _FAILED_STARTS_TO_GIVE_UP

    def _lose(self, seat: _Seat, fault: Literal["crash", "timeout"], cause: str) -> None:
        turn, seat.owed = seat.turn, False
        self._silent_turns[turn.seat] += 1
        self.program.note(cause, f"turn {turn.turn} of {turn.match} is lost: {cause}")
        self._send(Skip(turn.match, turn.turn, fault, cause))

    def _on_answer(self, process: Process, answer: Answer) -> bool:
        for seat in self._seats.values():
            is_its_turn = (seat.turn.match, seat.turn.turn) == (answer.match, answer.turn)
            if is_its_turn and seat.owed and seat.passed_to is process:
                seat.owed, self._has_answered = False, True
                self._send(_without_claims(answer) if self.program.is_handed_in else answer)
                return True
        return False


def _without_claims(answer: Answer) -> Answer:
    """An entry that was handed in calls no model of the host's, so it can't blame or bill one."""
    if isinstance(answer, Skip):
        return Skip(answer.match, answer.turn, "crash", answer.note)
    return replace(answer, usage=None) if answer.usage else answer
