"""Where batches go: to processes on this machine, or to an executor."""

import os
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager

from parley_arena.runs.batches.process import BatchProcess, play_batch
from parley_protocol.errors import Refusal

# An executor doesn't say how many workers it has.
_QUEUED_ON_AN_EXECUTOR = 256
_CONNECT_SECONDS = 10


class Pool(ABC):
    batch_seconds: float
    """Long enough to be worth sending, and short enough that all its processes finish together."""
    is_ready = False
    """One of its processes has loaded the entrants."""

    @abstractmethod
    def grow(self, processes: int, empty_batch: bytes) -> list[Future[bytes]]:
        """Have the entrants loaded in up to so many processes. Gives the reports of those that are new."""

    @abstractmethod
    def room(self, out: int) -> int:
        """For how many more batches, with so many out."""

    @abstractmethod
    def submit(self, batch: bytes) -> Future[bytes]: ...

    @abstractmethod
    def close(self) -> None:
        """Batches that are still out are given up."""


class LocalPool(Pool):
    batch_seconds = 0.2

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._latest: dict[BatchProcess, Future[bytes]] = {}

    def grow(self, processes: int, empty_batch: bytes) -> list[Future[bytes]]:
        missing = min(processes, self._jobs) - len(self._latest)
        return [self._send(BatchProcess(), empty_batch) for _ in range(missing)]

    def room(self, out: int) -> int:
        return sum(sent.done() for sent in self._latest.values())

    def submit(self, batch: bytes) -> Future[bytes]:
        return self._send(next(each for each, sent in self._latest.items() if sent.done()), batch)

    def close(self) -> None:
        latest, self._latest = self._latest, {}
        try:
            for process, sent in latest.items():
                if sent.done():
                    self._threads.submit(process.close)
                else:
                    process.kill()
            self._threads.shutdown()
        finally:
            for process in latest:
                process.kill()
                process.close()

    def _send(self, process: BatchProcess, batch: bytes) -> Future[bytes]:
        self._latest[process] = self._threads.submit(process.play, batch)
        return self._latest[process]


class ExecutorPool(Pool):
    batch_seconds = 1

    def __init__(self, executor: Executor, jobs: int | None) -> None:
        self._executor = executor
        self._most = jobs or _QUEUED_ON_AN_EXECUTOR
        self._run = secrets.token_hex(16)
        self._out: set[Future[bytes]] = set()

    def grow(self, processes: int, empty_batch: bytes) -> list[Future[bytes]]:
        return [] if self.is_ready or self._out else [self.submit(empty_batch)]

    def room(self, out: int) -> int:
        return self._most - out

    def submit(self, batch: bytes) -> Future[bytes]:
        try:
            sent = self._executor.submit(play_batch, self._run, batch)
        except Exception as error:
            sent = Future()
            sent.set_exception(error)
        self._out.add(sent)
        sent.add_done_callback(self._out.discard)
        return sent

    def close(self) -> None:
        for sent in list(self._out):
            sent.cancel()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise Refusal("not_found", "--dask needs Dask: pip install 'parley-arena[dask]'") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Refusal("unavailable", f"can't reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)
