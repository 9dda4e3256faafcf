"""Threads for sync bots. A quick bot shares one; a slow one gets a thread for each waiting turn."""

import asyncio
import threading
from collections.abc import Callable
from queue import SimpleQueue

from parley_protocol import limits

_CHECK_SECONDS = 0.01
_BRISK_JOBS_PER_CHECK = 20


class Threads:
    """Not a ThreadPoolExecutor: that costs more than a quick bot's move, and a hung job blocks its exit."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._threads = 0
        self._started_jobs = 0
        self._check: asyncio.TimerHandle | None = None

    def submit(self, job: Callable[[], None]) -> None:
        self._jobs.put(job)
        if not self._threads:
            self._add(1)
        if self._check is None:
            self._check_soon()

    def close(self) -> None:
        if self._check:
            self._check.cancel()
        for _ in range(self._threads):
            self._jobs.put(None)
        self._threads, self._check = 0, None

    def _check_soon(self) -> None:
        loop = asyncio.get_running_loop()
        self._check = loop.call_later(
            _CHECK_SECONDS, self._grow_if_stuck, self._started_jobs, self._jobs.qsize()
        )

    def _grow_if_stuck(self, started_before: int, waiting_before: int) -> None:
        self._check = None
        if waiting := self._jobs.qsize():
            if self._started_jobs - started_before < min(waiting_before, _BRISK_JOBS_PER_CHECK):
                self._add(min(waiting, 2 * limits.MATCHES_PER_BOT - self._threads))
            self._check_soon()

    def _add(self, threads: int) -> None:
        for _ in range(threads):
            threading.Thread(target=self._work, name="parley-bot", daemon=True).start()
            self._threads += 1

    def _work(self) -> None:
        while job := self._jobs.get():
            self._started_jobs += 1
            job()
