"""Sharing the event loop. Long work must give way, or one request would stop everyone's play."""

import asyncio
import time

_SLICE_SECONDS = 0.005


class TimeSlice:
    """Counts this thread's CPU time, so that a busy machine changes nothing."""

    def __init__(self, seconds: float = _SLICE_SECONDS) -> None:
        self._seconds = seconds
        self._ends_at = time.thread_time() + seconds

    def has_time(self) -> bool:
        return time.thread_time() < self._ends_at

    async def give_way_if_due(self) -> None:
        if not self.has_time():
            await asyncio.sleep(0)
            self._ends_at = time.thread_time() + self._seconds
