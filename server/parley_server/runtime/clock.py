"""The time that bots are charged for."""

import time
from collections.abc import Callable
from math import inf

_LONGEST_STEP = 0.5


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
