"""Where batches go: to processes on this machine, or to an executor."""

import os
import secrets
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager

import msgspec

from parley_arena.entrants.children import ChildProcess
from parley_arena.runs.batches.messages import Report
from parley_protocol.errors import Refusal, require_extra

# An executor doesn't say how many workers it has.
_QUEUED_ON_AN_EXECUTOR = 256
_CONNECT_SECONDS = 10
_IDLE_SECONDS = 5
_CHILD = "parley_arena.runs.batches.child"


class LocalPool:
    batch_seconds = 0.2
    """Long enough to be worth sending, and short enough that all its processes finish together."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._latest: dict[ChildProcess, Future[bytes]] = {}
        self._used: dict[ChildProcess, None] = {}
        """Those that have been given matches."""

    @property
    def size(self) -> int:
        return len(self._latest)

    def grow(self, processes: int, empty_batch: bytes) -> list[Future[bytes]]:
        """Have the entrants loaded in up to so many processes. Gives the reports of those that are new."""
        missing = min(processes, self._jobs) - self.size
        return [self._send(ChildProcess(_CHILD), empty_batch) for _ in range(missing)]

    def submit(self, batch: bytes) -> Future[bytes]:
        """A process that has played comes first, so that a bot which learns stays in one."""
        process = next(each for each in (*self._used, *self._latest) if self._latest[each].done())
        self._used[process] = None
        return self._send(process, batch)

    def close(self) -> None:
        latest, self._latest = self._latest, {}
        try:
            for process, sent in latest.items():
                # A copy that never played must not save itself over one that did.
                if sent.done() and process in self._used:
                    self._threads.submit(process.close)
                else:
                    process.kill()
            self._threads.shutdown()
        finally:
            for process in latest:
                process.kill()
                process.close()

    def _send(self, process: ChildProcess, batch: bytes) -> Future[bytes]:
        self._latest[process] = self._threads.submit(_play, process, batch)
        return self._latest[process]


class ExecutorPool:
    """Its workers start their own processes, and end them when they are idle."""

    batch_seconds = 1.0

    def __init__(self, executor: Executor, jobs: int | None) -> None:
        self.size = jobs or _QUEUED_ON_AN_EXECUTOR
        self._executor = executor
        self._run = secrets.token_hex(16)

    def submit(self, batch: bytes) -> Future[bytes]:
        try:
            return self._executor.submit(play_batch, self._run, batch)
        except Exception as error:
            failed = Future[bytes]()
            failed.set_exception(error)
            return failed


def _play(process: ChildProcess, batch: bytes) -> bytes:
    """Takes an encoded `Batch`, and gives an encoded `Report`."""
    began = time.monotonic()
    return process.ask(batch) or msgspec.json.encode(
        Report(lost_seconds=time.monotonic() - began, trouble="a bot hung, or its process ended")
    )


_idle: dict[ChildProcess, tuple[str, threading.Timer]] = {}
"""A worker's processes, each with the run that it has loaded and the timer that ends it."""


def play_batch(run: str, batch: bytes) -> bytes:
    """An executor's task. Bots need a process to themselves, since threads would share `random`."""
    waiting = (each for each, (owner, _) in list(_idle.items()) if owner == run)
    process = next(filter(_claim, waiting), None) or ChildProcess(_CHILD)
    report = _play(process, batch)
    timer = threading.Timer(_IDLE_SECONDS, _close_if_idle, [process])
    timer.daemon, _idle[process] = True, (run, timer)
    timer.start()
    return report


def _close_if_idle(process: ChildProcess) -> None:
    if _claim(process):
        process.close()


def _claim(process: ChildProcess) -> bool:
    """Only one thread gets it."""
    if entry := _idle.pop(process, None):
        entry[1].cancel()
    return entry is not None


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    require_extra("dask", "distributed")
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Refusal("unavailable", f"can't reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)
