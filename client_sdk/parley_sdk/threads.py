"""Threads for sync bots. A bot that waits gets one for each turn; bots that compute share one."""

import asyncio
import threading
import time
from collections.abc import Callable
from math import inf
from queue import SimpleQueue
from typing import ClassVar

Job = Callable[[], None]

_CHECK_SECONDS = 0.01
_BRISK_JOBS_PER_CHECK = 20
_MOST_THREADS = 256
# Below this share of a CPU, the process is taken to be waiting.
_IDLE_SHARE = 0.15
_COMPUTING_SECONDS = 0.001
# A move may never end, so the others wait no longer than this behind it.
_LONG_MOVE_SECONDS = 0.1


class Threads:
    """Only one thread runs Python at a time, so more of them would slow a bot that computes.

    Not a ThreadPoolExecutor: that costs more than a quick bot's move, and a hung job blocks its exit.
    """

    _by_loop: ClassVar[dict[asyncio.AbstractEventLoop, "Threads"]] = {}

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._users = 0
        self._arrivals: list[Job] = []
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._busy_since: dict[object, float] = {}
        """For each thread. It is infinite while the thread has no job."""
        self._started_jobs = 0
        self._is_idle = False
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
            for _ in range(len(self._busy_since)):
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
        if not self._busy_since:
            self._add(1)
        if self._check is None:
            self._check_soon()

    def _check_soon(self) -> None:
        brisk = self._started_jobs + min(self._jobs.qsize(), _BRISK_JOBS_PER_CHECK)
        self._check = self._loop.call_later(
            _CHECK_SECONDS, self._grow_if_stuck, brisk, time.monotonic(), time.process_time()
        )

    def _grow_if_stuck(self, brisk_started_jobs: int, wall_before: float, cpu_before: float) -> None:
        self._check = None
        self._is_idle = time.process_time() - cpu_before < _IDLE_SHARE * (time.monotonic() - wall_before)
        if waiting := self._jobs.qsize():
            # On a busy machine the process looks idle too, but its threads are then between moves.
            are_all_in_moves = inf not in list(self._busy_since.values())
            if self._is_idle and are_all_in_moves and self._started_jobs < brisk_started_jobs:
                self._add(min(waiting, len(self._busy_since)))
            elif not self._soon_free():
                self._add(1)
            self._check_soon()

    def _soon_free(self) -> int:
        """How many threads are not in a long move."""
        recently = time.monotonic() - _LONG_MOVE_SECONDS
        return sum([since > recently for since in list(self._busy_since.values())])

    def _add(self, threads: int) -> None:
        for _ in range(min(threads, _MOST_THREADS - len(self._busy_since))):
            self._busy_since[key := object()] = inf
            try:
                threading.Thread(target=self._work, args=(key,), name="parley-bot", daemon=True).start()
            except RuntimeError:
                # The system allows no more, so the jobs wait for the threads that there are.
                del self._busy_since[key]
                return

    def _work(self, key: object) -> None:
        while job := self._jobs.get():
            self._started_jobs += 1
            self._busy_since[key] = time.monotonic()
            cpu_before = time.thread_time() if len(self._busy_since) > 1 else inf
            job()
            self._busy_since[key] = inf
            has_computed = cpu_before < inf and time.thread_time() - cpu_before > _COMPUTING_SECONDS
            if has_computed and not self._is_idle and self._soon_free() > 1:
                break
        del self._busy_since[key]
