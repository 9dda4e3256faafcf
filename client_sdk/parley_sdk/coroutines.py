"""Running coroutines: from ordinary code, even inside a notebook's event loop, and side by side."""

import asyncio
from collections.abc import Awaitable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from typing import Any, TypeVar
from weakref import WeakSet

T = TypeVar("T")

_cancelled: WeakSet[asyncio.Future[Any]] = WeakSet()


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    if not _is_loop_running():
        return asyncio.run(work)
    # The caller's loop can't turn while it waits here, so the work gets a loop and a thread of its own.
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop, context = runner.get_loop(), copy_context()

    def run() -> T:
        with runner:
            return runner.run(work, context=context)

    with ThreadPoolExecutor(1) as thread:
        outcome = thread.submit(run)
        try:
            return outcome.result()
        finally:
            if not outcome.done():
                loop.call_soon_threadsafe(_cancel_everything)


def _is_loop_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _cancel_everything() -> None:
    for task in asyncio.all_tasks():
        task.cancel()


def run_without_loop(work: Coroutine[Any, Any, T]) -> T:
    """For a coroutine that never has to wait. What it calls is then free to run an event loop of its own."""
    with closing(work):
        try:
            work.send(None)
        except StopIteration as done:
            result: T = done.value
            return result
    raise RuntimeError("it had to wait, which takes an event loop")


async def until_first_ends(*work: Awaitable[T]) -> T:
    """Run them together. The first to end gives the result or the exception, and the others are cancelled."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        return await next(iter(asyncio.as_completed(tasks)))
    finally:
        await cancel_and_wait(tasks)


def cancel_once(tasks: Iterable[asyncio.Future[Any]]) -> None:
    """A second cancellation would cut a task's tidying short."""
    # Not by `cancelling()`, which is also true while a timeout of the task's own is firing.
    for task in tasks:
        if task not in _cancelled:
            _cancelled.add(task)
            task.cancel()


async def cancel_and_wait(tasks: Iterable[asyncio.Future[Any]]) -> None:
    cancel_once(tasks := list(tasks))
    await asyncio.shield(asyncio.gather(*tasks, return_exceptions=True))
