"""Child processes: starting and ending them, keeping their pipes private, and asking them things."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

OWN_EXIT_SECONDS = 30
"""Long enough for a bot of the user's own to save what it has learnt."""


# The system closes its standard input when this process ends, however it ends.
_REMOVER = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


def python_running(module: str, python: str = sys.executable) -> list[str]:
    """The command that calls a module's `main`."""
    # With -c the main module is empty, so a bot's worker processes have nothing of ours to import again.
    return [python, "-u", "-P", "-c", f"from {module} import main as _; _()"]


def kill(child: "subprocess.Popen[bytes]") -> None:
    """End a child that has a session of its own, with all that it has started."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)


def private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Take standard input and output away from the bots, so that no print can pass for a message."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def answer_requests(answer: Callable[[bytes], bytes]) -> None:
    """The child's side of `ChildProcess`. It returns when the parent has gone."""
    requests, replies = private_pipes()
    with suppress(BrokenPipeError):
        for request in requests:
            replies.write(answer(request) + b"\n")
            replies.flush()


class ChildProcess:
    """A process that answers one line at a time. It starts on first use, and again after it has died."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._child: subprocess.Popen[bytes] | None = None
        self._is_killed = False

    def ask(self, request: bytes) -> bytes | None:
        """None if the process ended first."""
        if self._child and self._child.poll() is not None:
            self.close()
        child = self._child = self._child or subprocess.Popen(
            python_running(self._module),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # The order of a set is the same in every run, and each process has only a core's worth of work.
            env={"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", **os.environ},
            # Ctrl-C then reaches only the parent.
            start_new_session=True,
        )
        assert child.stdin and child.stdout
        with suppress(OSError):
            if not self._is_killed:
                child.stdin.write(request + b"\n")
                child.stdin.flush()
                if (reply := child.stdout.readline()).endswith(b"\n"):
                    return reply
        self.close()
        return None

    def kill(self) -> None:
        """For good. Another thread may call it during `ask`, which then returns."""
        self._is_killed = True
        if child := self._child:
            kill(child)

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            try:
                with suppress(subprocess.TimeoutExpired):
                    child.communicate(timeout=0 if self._is_killed else OWN_EXIT_SECONDS)
            finally:
                kill(child)
                child.wait()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that a child removes, so that it goes even if this process is killed."""
    folder = tempfile.mkdtemp(prefix="parley-")
    command = [sys.executable, "-I", "-S", "-c", _REMOVER, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
        yield Path(folder)
