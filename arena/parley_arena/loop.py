"""Running a command's coroutine."""

import asyncio
import gc
import signal
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Protocol, TypeVar

T = TypeVar("T")

# On Windows, or off the main thread.
_NO_SIGNALS_HERE = (NotImplementedError, RuntimeError, ValueError)


def _loop_factory() -> Callable[[], asyncio.AbstractEventLoop] | None:
    try:
        import uvloop
    except ImportError:
        return None
    return uvloop.new_event_loop


class Run(Protocol):
    def __call__(self, main: Coroutine[Any, Any, T]) -> T: ...


def run_async(main: Coroutine[Any, Any, T], *, stopped_status: int = 130) -> T:
    """Ctrl-C and SIGTERM both cancel it, so that it tidies up; the process then exits with that status."""
    with command_loop(stopped_status) as run:
        return run(main)


@contextmanager
def command_loop(stopped_status: int = 130) -> Iterator[Run]:
    """`run_async` for several coroutines in turn, on one loop."""

    def run(main: Coroutine[Any, Any, T]) -> T:
        # Play makes many short-lived objects and few cycles, so the collector can rest.
        gc.freeze()
        gc.set_threshold(20_000)
        return runner.run(_until_terminated(main))

    try:
        with asyncio.Runner(loop_factory=_loop_factory()) as runner:
            yield run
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
