"""Threads for sync bots. Quick bots share one; a slow one gets a thread for each waiting turn."""

import asyncio
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import ClassVar

from parley_protocol import limits

Job = Callable[[], None]

_CHECK_SECONDS = 0.01
_BRISK_JOBS_PER_CHECK = 20
_MOST_THREADS = 4 * limits.MATCHES_PER_BOT


class Threads:
    """Not a ThreadPoolExecutor: that costs more than a quick bot's move, and a hung job blocks its exit."""

    _by_loop: ClassVar[dict[asyncio.AbstractEventLoop, "Threads"]] = {}

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._users = 0
        self._arrivals: list[Job] = []
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._threads = 0
        self._started_jobs = 0
        self._check: asyncio.TimerHandle | None = None

    @classmethod
    def acquire(cls) -> "Threads":
        """All the bots on an event loop share their threads."""
        loop = asyncio.get_running_loop()
        if loop not in cls._by_loop:
            cls._by_loop[loop] = cls(loop)
        cls._by_loop[loop]._users += 1
        return cls._by_loop[loop]

    def release(self) -> None:
        self._users -= 1
        if not self._users:
            del self._by_loop[self._loop]
            if self._check:
                self._check.cancel()
            for _ in range(self._threads):
                self._jobs.put(None)

    def submit(self, job: Job) -> None:
        # Waking a thread costs more than a quick move, so all that arrive together go over together.
        if not self._arrivals:
            self._loop.call_soon(self._hand_over)
        self._arrivals.append(job)

    def _hand_over(self) -> None:
        if not self._users:
            return
        for job in self._arrivals:
            self._jobs.put(job)
        self._arrivals.clear()
        if not self._threads:
            self._add(1)
        if self._check is None:
            self._check_soon()

    def _check_soon(self) -> None:
        progress = self._started_jobs, self._jobs.qsize()
        self._check = self._loop.call_later(_CHECK_SECONDS, self._grow_if_stuck, *progress)

    def _grow_if_stuck(self, started_before: int, waiting_before: int) -> None:
        self._check = None
        if waiting := self._jobs.qsize():
            if self._started_jobs - started_before < min(waiting_before, _BRISK_JOBS_PER_CHECK):
                self._add(min(waiting, _MOST_THREADS - self._threads))
            self._check_soon()

    def _add(self, threads: int) -> None:
        for _ in range(threads):
            threading.Thread(target=self._work, name="parley-bot", daemon=True).start()
            self._threads += 1

    def _work(self) -> None:
        while job := self._jobs.get():
            self._started_jobs += 1
            job()
