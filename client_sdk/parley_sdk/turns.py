"""Running a bot on each turn that arrives, so that no turn waits for another."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from msgspec import Raw, Struct

from parley_protocol import limits, messages
from parley_protocol.messages import Answer, Move, Skip
from parley_protocol.usage import MoveUsage
from parley_sdk.bot import Bot, LostTurn, Player, StopPlaying, Turn
from parley_sdk.complaints import Complaints
from parley_sdk.threads import Threads
from parley_sdk.views import SeatView


class IncomingTurn(messages.Turn, tag="turn"):
    view: Raw


def _to_builtin(value: Any) -> Any:
    """Lets a bot use NumPy's numbers."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if callable(value):
        raise TypeError(f"the bot returned {getattr(value, '__name__', 'a function')} without calling it")
    raise TypeError(f"a move can't hold a {type(value).__name__}")


encode_move = msgspec.json.Encoder(enc_hook=_to_builtin).encode


def luck_of(seed: int | None, view: Raw | bytes) -> bytes | None:
    """The seed of `turn.rng`. It depends on the view alone, so the order of play can't change it."""
    return None if seed is None else b"%d %b" % (seed, view)


def _luck_of_latest(seed: int, view: SeatView) -> bytes | None:
    return luck_of(seed, view.encoded())


class Attempt(Struct):
    """One call of the bot, and what came of it."""

    turn: Turn
    view: SeatView
    task: asyncio.Task[None] | None = None
    thread: int | None = None
    answered: bool = False
    move: Any = None
    refused_because: str | None = None


class TurnRunner:
    def __init__(
        self,
        bot: Bot,
        name: str,
        seed: int | None,
        send: Callable[[Answer], None],
        stop: Callable[[Exception], None],
    ) -> None:
        """`send` and `stop` are called from any thread."""
        self._player = Player(bot)
        self._complaints = Complaints(name)
        self._seed = seed
        self._send = send
        self._stop = stop
        self._threads: Threads | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._latest: dict[tuple[str, str], Attempt] = {}
        """For each match and seat in play."""

    def start(self, message: messages.Turn) -> None:
        """Its view is still encoded."""
        key, deadline = (message.match, message.seat), time.monotonic() + message.time_ms / 1000
        turn = Turn(message.match, message.turn, message.game, message.seat, deadline, message.seats)
        previous = self._latest.get(key)
        if message.since is None:
            view = SeatView(message.view)
        elif previous and previous.turn.number == message.since:
            view = previous.view
            view.update(message.view)
        else:
            # It was meant for an earlier connection, and the whole turn follows.
            return
        if previous:
            if previous.turn.number == turn.number:
                if not previous.answered:
                    # Sent again after a reconnect, while the bot is still thinking.
                    previous.turn.deadline = deadline
                    return
                turn.refused_because = previous.refused_because
            elif not previous.answered:
                self._complaints.out_of_time(previous.turn, previous.thread)
                if previous.task:
                    previous.task.cancel()
        if self._seed is not None:
            # On demand, since it takes the whole view.
            turn.seed = partial(_luck_of_latest, self._seed, view)
        attempt = self._latest[key] = Attempt(turn, view)
        if self._player.is_async:
            attempt.task = asyncio.create_task(self._think_async(attempt))
            self._tasks.add(attempt.task)
            attempt.task.add_done_callback(self._tasks.discard)
        else:
            self._submit(partial(self._think, attempt))

    def refused(self, match: str, number: int, reason: str) -> None:
        for attempt in self._latest.values():
            if (attempt.turn.match, attempt.turn.number) == (match, number):
                attempt.refused_because = reason
                self._complaints.illegal(attempt.turn, attempt.move, reason)

    def end(self, match: str, seat: str, result: messages.Result | None = None) -> None:
        self._latest.pop((match, seat), None)
        self._player.forget(match, seat, result)

    def close(self) -> None:
        for key in list(self._latest):
            self.end(*key)
        for task in self._tasks:
            task.cancel()
        if self._threads:
            self._threads.release()
            self._threads = None

    def _submit(self, job: Callable[[], None]) -> None:
        self._threads = self._threads or Threads.acquire()
        self._threads.submit(job)

    def _think(self, attempt: Attempt) -> None:
        turn = attempt.turn
        if self._latest.get((turn.match, turn.seat)) is not attempt:
            # The match ended, or went on, while this waited for a thread.
            return
        attempt.thread = threading.get_ident()
        try:
            self._answer(attempt, self._player.move(attempt.view, turn))
        except (Exception, SystemExit) as error:
            self._give_up(attempt, error)

    async def _think_async(self, attempt: Attempt) -> None:
        try:
            self._answer(attempt, await self._player.move(attempt.view, attempt.turn))
        except (Exception, SystemExit) as error:
            self._give_up(attempt, error)

    def _answer(self, attempt: Attempt, move: Any) -> None:
        turn, attempt.move = attempt.turn, move
        try:
            if move is None:
                raise TypeError("the bot returned None; every path through it must return a move")
            encoded, usage = Raw(encode_move(move)), None if turn.usage is None else _usage_of(turn)
        except TypeError as error:
            self._complaints.unusable(turn, str(error))
            self._finish(attempt, Skip(turn.match, turn.number, "crash", _sendable(error)))
        else:
            note = None if turn.note is None else _sendable(turn.note)
            self._finish(attempt, Move(turn.match, turn.number, encoded, note, usage))

    def _give_up(self, attempt: Attempt, error: BaseException) -> None:
        turn = attempt.turn
        if isinstance(error, StopPlaying):
            self._stop(error)
        elif isinstance(error, LostTurn):
            self._complaints.let_down(turn, error)
            skip = Skip(turn.match, turn.number, "provider", _sendable(error))
            with suppress(TypeError):
                skip.usage = _usage_of(turn)
            self._finish(attempt, skip)
        else:
            self._complaints.crashed(turn, error)
            self._finish(attempt, Skip(turn.match, turn.number, "crash", type(error).__name__))

    def _finish(self, attempt: Attempt, answer: Answer) -> None:
        self._check_time(attempt.turn)
        attempt.answered = True
        # Even when its match is over: the referee deals nothing more to a bot that has fallen silent.
        self._send(answer)

    def _check_time(self, turn: Turn) -> None:
        if (late := time.monotonic() - turn.deadline) > 0:
            self._complaints.late(turn, late)


def _usage_of(turn: Turn) -> MoveUsage | None:
    """Checked here, since the server would turn the whole message away."""
    try:
        usage: MoveUsage | None = msgspec.json.decode(encode_move(turn.usage), type=MoveUsage | None)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise TypeError(f"turn.usage is not a MoveUsage: {error}") from None
    return usage


def _sendable(note: object) -> str:
    return str(note)[: limits.NOTE_LENGTH].encode(errors="replace").decode()
