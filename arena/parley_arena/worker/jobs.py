"""Tasks that last only as long as they are wanted."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable, Iterable, Mapping
from typing import Any

Work = Coroutine[Any, Any, object]


async def until_first_ends(*work: Work) -> None:
    """Run them together. Raises what the first to end does."""
    tasks = [asyncio.create_task(each) for each in work]
    try:
        await next(asyncio.as_completed(tasks))
    finally:
        await _cancel(tasks)


class Jobs:
    """One task for each key. A job that has ended is not begun again while its key is still wanted."""

    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[object]] = {}

    async def keep(self, wanted: Mapping[Any, Callable[[], Work]]) -> None:
        """End the other jobs, then begin those that are new. Raises what any job has raised."""
        for task in self._tasks.values():
            if task.done():
                task.result()
        unwanted = self._tasks.keys() - wanted.keys()
        await _cancel(self._tasks[key] for key in unwanted)
        self._tasks = {key: self._tasks.get(key) or asyncio.create_task(job()) for key, job in wanted.items()}

    async def aclose(self) -> None:
        await _cancel(self._tasks.values())


async def _cancel(tasks: Iterable[asyncio.Task[object]]) -> None:
    tasks = list(tasks)
    for task in tasks:
        # A second cancellation would cut its tidying short.
        if not task.cancelling():
            task.cancel()
    await asyncio.shield(asyncio.gather(*tasks, return_exceptions=True))
