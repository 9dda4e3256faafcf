"""An entrant that plays in a child process."""

import asyncio
from functools import partial

from msgspec.structs import asdict

from parley_arena.entrants.sandbox.program import Program, Ready, Turn
from parley_arena.entrants.sandbox.runner import Failures, Runner
from parley_protocol import limits, messages
from parley_protocol.tournaments import Settings
from parley_sdk.turns import Send, Stop, TurnTaker


class InChild(TurnTaker):
    """It keeps the entrant's clock, and starts a process again when it fails."""

    takes_changes = True

    def __init__(self, program: Program) -> None:
        self.program = program
        self.max_matches = 1
        """How many it asked to play at once, when it was loaded."""
        self._runners: list[Runner] = []
        self._by_seat: dict[str, Runner] = {}
        self._tasks: list[asyncio.Task[None]] = []

    async def load(self, settings: Settings, seed: int | None, repeats_scenarios: bool) -> Ready:
        """Start its first process. Raises `Refusal` with the cause if it can't."""
        # One process would otherwise remember a scenario's other side.
        self._keeps_seats_apart = repeats_scenarios and self.program.limits is not None
        self._new_runner = partial(Runner, self.program, settings, self._told(seed), Failures())
        self._runners = [self._new_runner()]
        ready = await self._runners[0].start()
        self.max_matches = min(ready.max_matches, limits.MATCHES_PER_BOT)
        return ready

    async def unload(self) -> None:
        """End all its processes."""
        self.close()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await asyncio.gather(*(runner.stop() for runner in self._runners))

    def attach(self, send: Send, stop: Stop) -> None:
        self._send, self._stop = send, stop
        self._tasks = [runner.attach(send, stop) for runner in self._runners]

    def start(self, message: messages.Turn, seed: int | None) -> None:
        self._runner_of(message.seat).turn(Turn(**asdict(message), seed=self._told(seed)))

    def refused(self, match: str, number: int, reason: str) -> None:
        for runner in self._runners:
            runner.refused(match, number, reason)

    def end(self, result: messages.Result) -> None:
        if runner := self._by_seat.get(result.seat):
            runner.result(result)

    def close(self) -> None:
        for task in self._tasks:
            if not task.cancelling():
                task.cancel()

    def _told(self, seed: int | None) -> int | None:
        """Only Parley's own Python and JavaScript hosts have a use for a seed."""
        return None if self.program.warm_up else seed

    def _runner_of(self, seat: str) -> Runner:
        if seat not in self._by_seat:
            if self._by_seat and self._keeps_seats_apart:
                self._runners.append(self._new_runner())
                self._tasks.append(self._runners[-1].attach(self._send, self._stop))
            self._by_seat[seat] = self._runners[-1]
        return self._by_seat[seat]
