"""The time that bots are charged for, and the time that long work may take from their play."""

import asyncio
import time
from collections.abc import Callable
from math import inf

_LONGEST_STEP = 0.5
_SLICE_SECONDS = 0.005


class PlayClock:
    """Read it often. A long gap between readings means that the server froze, and is mostly left out."""

    def __init__(self, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._monotonic = monotonic
        self._last_reading = monotonic()
        self._elapsed = 0.0
        self._limits: dict[str, float] = {}
        self._limit = inf

    def now(self) -> float:
        reading = self._monotonic()
        self._elapsed = min(self._elapsed + min(reading - self._last_reading, _LONGEST_STEP), self._limit)
        self._last_reading = reading
        return self._elapsed

    def wall(self) -> float:
        """The date and time, which never stands still."""
        return time.time()

    def stop_after(self, seconds: float, cause: str) -> None:
        """Each cause has its own limit, and the earliest holds. With `inf`, this one lets the clock run."""
        self._limits[cause] = self.now() + seconds
        self._limit = min(self._limits.values())


class TimeSlice:
    """A share of the event loop. It counts this thread's CPU time, so a busy machine changes nothing."""

    def __init__(self, seconds: float = _SLICE_SECONDS) -> None:
        self._seconds = seconds
        self._ends_at = time.thread_time() + seconds

    def has_time(self) -> bool:
        return time.thread_time() < self._ends_at

    async def give_way_if_due(self) -> None:
        if not self.has_time():
            await asyncio.sleep(0)
            self._ends_at = time.thread_time() + self._seconds
