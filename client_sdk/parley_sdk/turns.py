"""Running a bot on each turn that arrives, so that no turn waits for another."""

import asyncio
import threading
import time
from abc import ABC, abstractmethod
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


class Attempt(Struct):
    """One call of the bot, and what came of it."""

    turn: Turn
    view: SeatView
    task: asyncio.Task[None] | None = None
    thread: int | None = None
    answered: bool = False
    move: Any = None
    refused_because: str | None = None


Send = Callable[[Answer], None]
Stop = Callable[[Exception], None]


class TurnTaker(ABC):
    """The one way to call an entrant, wherever it runs. It answers each turn once, through `send`."""

    takes_changes = False
    """A turn may hold only what has changed in its view."""

    @abstractmethod
    def attach(self, send: Send, stop: Stop) -> None:
        """Call before the first turn. `stop` ends all play with an error. Any thread may call either."""

    @abstractmethod
    def start(self, message: messages.Turn, seed: int | None) -> None:
        """The turn's view is still encoded. `seed` is for the entrant's own luck."""

    @abstractmethod
    def refused(self, match: str, number: int, reason: str) -> None:
        """Its move was illegal. The turn comes again if it has tries left."""

    @abstractmethod
    def end(self, result: messages.Result) -> None:
        """One of its matches is over."""

    @abstractmethod
    def close(self) -> None:
        """It gets no more turns, unless it is attached again."""


class TurnRunner(TurnTaker):
    """Calls a bot in this process: an async one in a task, and a sync one on a thread."""

    takes_changes = True

    def __init__(self, bot: Bot, name: str, *, is_inline: bool = False) -> None:
        """If it `is_inline`, a sync bot is called on the caller's thread instead."""
        self.is_inline = is_inline
        self._player = Player(bot)
        self._complaints = Complaints(name)
        self._threads: Threads | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._latest: dict[tuple[str, str], Attempt] = {}
        """For each match and seat in play."""

    def attach(self, send: Send, stop: Stop) -> None:
        self._send, self._stop = send, stop

    def start(self, message: messages.Turn, seed: int | None) -> None:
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
        if seed is not None:
            # On demand, since it takes the whole view.
            turn.seed = lambda: luck_of(seed, view.encoded())
        attempt = self._latest[key] = Attempt(turn, view)
        if self._player.is_async:
            attempt.task = asyncio.create_task(self._think_async(attempt))
            self._tasks.add(attempt.task)
            attempt.task.add_done_callback(self._tasks.discard)
        elif self.is_inline:
            self._think(attempt)
        else:
            self._threads = self._threads or Threads.acquire()
            self._threads.submit(partial(self._think, attempt))

    def refused(self, match: str, number: int, reason: str) -> None:
        for attempt in self._latest.values():
            if (attempt.turn.match, attempt.turn.number) == (match, number):
                attempt.refused_because = reason
                self._complaints.illegal(attempt.turn, attempt.move, reason)

    def end(self, result: messages.Result) -> None:
        self._forget(result.match, result.seat, result)

    def _forget(self, match: str, seat: str, result: messages.Result | None = None) -> None:
        self._latest.pop((match, seat), None)
        self._player.forget(match, seat, result)

    def close(self) -> None:
        for key in list(self._latest):
            self._forget(*key)
        for task in self._tasks:
            task.cancel()
        if self._threads:
            self._threads.release()
            self._threads = None

    def _prepare(self, turn: Turn) -> None:
        """Called just before the bot, on its thread."""

    def _think(self, attempt: Attempt) -> None:
        turn = attempt.turn
        if self._latest.get((turn.match, turn.seat)) is not attempt:
            # The match ended, or went on, while this waited for a thread.
            return
        attempt.thread = threading.get_ident()
        self._prepare(turn)
        try:
            self._answer(attempt, self._player.move(attempt.view, turn))
        except (Exception, SystemExit) as error:
            self._give_up(attempt, error)

    async def _think_async(self, attempt: Attempt) -> None:
        self._prepare(attempt.turn)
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
            self._finish(attempt, Move(turn.match, turn.number, encoded, note, usage, _completion_of(turn)))

    def _give_up(self, attempt: Attempt, error: BaseException) -> None:
        turn = attempt.turn
        if isinstance(error, StopPlaying):
            self._stop(error)
        elif isinstance(error, LostTurn):
            self._complaints.let_down(turn, error)
            skip = Skip(
                turn.match, turn.number, "provider", _sendable(error), completion=_completion_of(turn)
            )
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


def _completion_of(turn: Turn) -> str | None:
    """One character too many tells the referee that it is too long to keep."""
    return None if turn.completion is None else _sendable(turn.completion, limits.COMPLETION_LENGTH + 1)


def _sendable(text: object, length: int = limits.NOTE_LENGTH) -> str:
    return str(text)[:length].encode(errors="replace").decode()
