"""Having a batch played in a child process, which is kept for the next one."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import msgspec

from parley_arena.runs.batches.messages import Report, receive, send

_MAIN = "from parley_arena.runs.batches.child import main as _; _()"
# Long enough for a bot of the user's own to save what it has learnt.
_EXIT_SECONDS = 30
_IDLE_SECONDS = 5


class BatchProcess:
    """It starts on first use, and again after it has died."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._is_killed = False

    def play(self, batch: bytes) -> bytes:
        """Takes an encoded `Batch`, and gives an encoded `Report`."""
        began = time.monotonic()
        child = self._child = self._child or subprocess.Popen(
            [sys.executable, "-u", "-P", "-c", _MAIN],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # The order of a set is the same in every run, and each process has only a core's worth of work.
            env={"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", **os.environ},
            # Ctrl-C then reaches only the run, and one signal reaches all that a bot starts.
            start_new_session=True,
        )
        assert child.stdin and child.stdout
        with suppress(OSError):
            if not self._is_killed:
                send(child.stdin, batch)
                if report := receive(child.stdout):
                    return report
        self.close()
        trouble = "a bot hung, or its process ended"
        return msgspec.json.encode(Report(lost_seconds=time.monotonic() - began, trouble=trouble))

    def kill(self) -> None:
        """For good. Another thread may call it during `play`, which then returns."""
        self._is_killed = True
        if child := self._child:
            _kill(child)

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            try:
                with suppress(subprocess.TimeoutExpired):
                    child.communicate(timeout=0 if self._is_killed else _EXIT_SECONDS)
            finally:
                _kill(child)
                child.wait()


def _kill(child: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)


_idle: dict[BatchProcess, tuple[str, threading.Timer]] = {}
"""Each with the run that it has loaded, and the timer that ends it."""


def play_batch(run: str, batch: bytes) -> bytes:
    """An executor's task. Bots need a process to themselves, since threads would share `random`."""
    waiting = (each for each, (owner, _) in list(_idle.items()) if owner == run)
    process = next(filter(_claim, waiting), None) or BatchProcess()
    report = process.play(batch)
    timer = threading.Timer(_IDLE_SECONDS, _close_if_idle, [process])
    timer.daemon, _idle[process] = True, (run, timer)
    timer.start()
    return report


def _close_if_idle(process: BatchProcess) -> None:
    if _claim(process):
        process.close()


def _claim(process: BatchProcess) -> bool:
    """Only one thread gets it."""
    if entry := _idle.pop(process, None):
        entry[1].cancel()
    return entry is not None
