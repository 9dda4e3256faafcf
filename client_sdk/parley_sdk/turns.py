"""Running a bot on each turn that arrives, so that no turn waits for another."""

import asyncio
import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from msgspec import Raw

from parley_protocol import limits, messages
from parley_protocol.messages import Answer, Move, Skip
from parley_sdk.bot import Bot, LostTurn, Player, StopPlaying, Turn
from parley_sdk.threads import Threads

logger = logging.getLogger("parley_sdk")


class IncomingTurn(messages.Turn, tag="turn"):
    view: Raw


def _to_builtin(value: Any) -> Any:
    """Lets a bot use NumPy's numbers."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a move can't hold a {type(value).__name__}")


_encode_move = msgspec.json.Encoder(enc_hook=_to_builtin).encode


class TurnRunner:
    def __init__(
        self, bot: Bot, seed: int | None, send: Callable[[Answer], None], stop: Callable[[Exception], None]
    ) -> None:
        """`send` and `stop` are called from any thread."""
        self._player = Player(bot)
        self._seed = None if seed is None else f"{seed} ".encode()
        self._send = send
        self._stop = stop
        self._threads = Threads()
        self._thinking: dict[tuple[str, str], Turn] = {}
        self._tasks: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._refusals: dict[str, tuple[int, str]] = {}

    def start(self, message: IncomingTurn) -> None:
        key, deadline = (message.match, message.seat), time.monotonic() + message.time_ms / 1000
        if (current := self._thinking.get(key)) and current.number == message.turn:
            # Sent again after a reconnect, while the bot is still thinking.
            current.deadline = deadline
            return
        turn = Turn(message.match, message.turn, message.game, message.seat, deadline, message.seats)
        if self._seed is not None:
            turn.seed = self._seed + bytes(message.view)
        if (refusal := self._refusals.pop(message.match, None)) and refusal[0] == message.turn:
            turn.refused_because = refusal[1]
        self._thinking[key] = turn
        if self._player.is_async:
            if (overtaken := self._tasks.get(key)) and overtaken.cancel():
                logger.warning("a turn of %s ran out of time while the bot was thinking", message.match)
            self._tasks[key] = asyncio.create_task(self._think_async(message.view, turn))
        else:
            self._threads.submit(partial(self._think, message.view, turn))

    def refused(self, match: str, number: int, reason: str) -> None:
        self._refusals[match] = number, reason

    def end(self, match: str, seat: str) -> None:
        self._thinking.pop((match, seat), None)
        self._refusals.pop(match, None)
        self._player.forget(match, seat)
        if task := self._tasks.pop((match, seat), None):
            task.cancel()

    def close(self) -> None:
        for key in {*self._thinking, *self._tasks}:
            self.end(*key)
        self._threads.close()

    def _think(self, view: Raw, turn: Turn) -> None:
        try:
            if self._is_wanted(turn):
                self._answer(turn, self._player.move(view, turn))
        except (Exception, SystemExit) as error:
            self._give_up(turn, error)

    async def _think_async(self, view: Raw, turn: Turn) -> None:
        try:
            self._answer(turn, await self._player.move(view, turn))
        except (Exception, SystemExit) as error:
            self._give_up(turn, error)

    def _answer(self, turn: Turn, move: Any) -> None:
        if move is None:
            raise TypeError("the bot returned None; every path through it must return a move")
        note = None if turn.note is None else _sendable(turn.note)
        self._finish(turn, Move(turn.match, turn.number, Raw(_encode_move(move)), note))

    def _give_up(self, turn: Turn, error: BaseException) -> None:
        if isinstance(error, StopPlaying):
            self._stop(error)
        elif isinstance(error, LostTurn):
            logger.warning("turn %d of %s was lost to the provider: %s", turn.number, turn.match, error)
            self._finish(turn, Skip(turn.match, turn.number, "provider", _sendable(error)))
        else:
            logger.error(
                "the bot crashed on turn %d of %s, and loses it", turn.number, turn.match, exc_info=error
            )
            self._finish(turn, Skip(turn.match, turn.number, "crash", type(error).__name__))

    def _finish(self, turn: Turn, answer: Answer) -> None:
        if (late := time.monotonic() - turn.deadline) > 0:
            logger.warning("turn %d of %s was answered %.1f s after its time", turn.number, turn.match, late)
        if self._is_wanted(turn):
            self._thinking.pop((turn.match, turn.seat), None)
            self._send(answer)

    def _is_wanted(self, turn: Turn) -> bool:
        """False once the match has ended or gone on without it."""
        return self._thinking.get((turn.match, turn.seat)) is turn


def _sendable(note: object) -> str:
    return str(note)[: limits.NOTE_LENGTH].encode(errors="replace").decode()
