"""A program as a bot for the SDK's client, so that its author can connect it to any server."""

import asyncio
from typing import Any

import msgspec

from parley_arena.entrants.sandbox import messages
from parley_arena.entrants.sandbox.runner import Runner
from parley_protocol.messages import Answer, Result, Skip
from parley_protocol.tournaments import Settings
from parley_sdk import Turn


class ProgramFailed(Exception):
    """The program gave no move."""


class ConnectedProgram:
    def __init__(self, runner: Runner) -> None:
        """The runner has started."""
        self.max_matches = runner.max_matches
        self._runner = runner
        self._awaited: dict[tuple[str, int], asyncio.Future[Answer]] = {}

    async def play(self, settings: Settings) -> None:
        """Until cancelled. No move is answered without it."""
        await self._runner.play(settings, self._on_answer)

    async def move(self, view: dict[str, Any], turn: Turn) -> msgspec.Raw:
        match, number = key = turn.match, turn.number
        if turn.refused_because:
            self._runner.refused(match, number, turn.refused_because)
        self._awaited[key] = asyncio.get_running_loop().create_future()
        encoded, time_ms = msgspec.Raw(msgspec.json.encode(view)), round(turn.seconds_left * 1000)
        try:
            self._runner.turn(
                messages.Turn(match, number, turn.game, turn.seat, time_ms, encoded, seats=turn.seats)
            )
            answer = await self._awaited[key]
        finally:
            del self._awaited[key]
        if isinstance(answer, Skip):
            raise ProgramFailed(answer.note)
        turn.note = answer.note
        return answer.move

    def on_result(self, result: Result) -> None:
        self._runner.result(result)
        # Otherwise the move of a turn that ran out with its match would wait for ever.
        for (match, _), awaited in self._awaited.items():
            if match == result.match:
                awaited.cancel()

    def _on_answer(self, answer: Answer) -> None:
        if (awaited := self._awaited.get((answer.match, answer.turn))) and not awaited.done():
            awaited.set_result(answer)
