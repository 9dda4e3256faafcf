"""What a command needs of its process: an event loop that stops cleanly, and many open files."""

import asyncio
import gc
import signal
import sys
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from parley_protocol import limits

T = TypeVar("T")

# On Windows, or off the main thread.
_NO_SIGNALS_HERE = (NotImplementedError, RuntimeError, ValueError)


def _loop_factory() -> Callable[[], asyncio.AbstractEventLoop] | None:
    try:
        import uvloop
    except ImportError:
        return None
    return uvloop.new_event_loop


def run_async(main: Coroutine[Any, Any, T], *, stopped_status: int = 130) -> T:
    """Ctrl-C and SIGTERM both cancel it, so that it tidies up; the process then exits with that status."""
    # Play makes many short-lived objects and few cycles, so the collector can rest.
    gc.freeze()
    gc.set_threshold(20_000)
    try:
        with asyncio.Runner(loop_factory=_loop_factory()) as runner:
            return runner.run(_until_terminated(main))
    except (KeyboardInterrupt, asyncio.CancelledError):
        raise SystemExit(stopped_status) from None


async def _until_terminated(main: Coroutine[Any, Any, T]) -> T:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task
    with suppress(*_NO_SIGNALS_HERE):
        loop.add_signal_handler(signal.SIGTERM, task.cancel)
    try:
        return await main
    finally:
        with suppress(*_NO_SIGNALS_HERE):
            loop.remove_signal_handler(signal.SIGTERM)


_WANTED = 2 * limits.CONNECTIONS + 1_000
_MOST_ON_MACOS = 10_240


def allow_many_open_files() -> int | None:
    """Gives the allowance that this process now has, or None if it has no limit. Each pipe is a file too."""
    if sys.platform == "win32":
        return None
    import resource

    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (_WANTED, ceiling, _MOST_ON_MACOS):
        if 0 <= allowed < wanted <= _WANTED:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
                allowed = wanted
    return allowed if allowed >= 0 else None
