"""Running a command's coroutine."""

import asyncio
import gc
import signal
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


def _loop_factory() -> Callable[[], asyncio.AbstractEventLoop] | None:
    try:
        import uvloop
    except ImportError:
        return None
    return uvloop.new_event_loop


def run_async(main: Coroutine[Any, Any, T], *, stopped_status: int = 130) -> T:
    """Ctrl-C and SIGTERM both cancel it, so that it tidies up; the process then exits with that status."""

    async def until_terminated() -> T:
        task = asyncio.current_task()
        assert task
        with suppress(NotImplementedError, RuntimeError, ValueError):
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        return await main

    # Play makes many short-lived objects and few cycles, so the collector can rest.
    gc.freeze()
    gc.set_threshold(20_000)
    try:
        with asyncio.Runner(loop_factory=_loop_factory()) as runner:
            return runner.run(until_terminated())
    except (KeyboardInterrupt, asyncio.CancelledError):
        raise SystemExit(stopped_status) from None
