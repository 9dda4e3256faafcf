"""The time that bots are charged for."""

import time
from collections.abc import Callable

_LONGEST_STEP = 0.5


class PlayClock:
    """Read it often. A long gap between readings means that the server froze, and is mostly left out."""

    def __init__(self, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._monotonic = monotonic
        self._last_reading = monotonic()
        self._elapsed = 0.0
        self._limit: float | None = None

    def now(self) -> float:
        reading = self._monotonic()
        self._elapsed += min(reading - self._last_reading, _LONGEST_STEP)
        self._last_reading = reading
        if self._limit is not None:
            self._elapsed = min(self._elapsed, self._limit)
        return self._elapsed

    def stop_after(self, seconds: float) -> None:
        self._limit = self.now() + seconds

    def run(self) -> None:
        self.now()
        self._limit = None
