"""How many calls are in flight, when the next may start, and how many may be made in all."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from parley_bots.llm.failures import ModelUnusable


class Limiter:
    """A rate limit belongs to the key, so the delay that one call is asked for holds back all of them."""

    def __init__(self, concurrency: int) -> None:
        self.concurrency = concurrency
        self._slots = asyncio.Semaphore(concurrency)
        self.opens_at = 0.0
        """By the event loop's clock."""

    def back_off(self, seconds: float) -> None:
        self.opens_at = max(self.opens_at, asyncio.get_running_loop().time() + seconds)

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._slots:
            while (wait := self.opens_at - asyncio.get_running_loop().time()) > 0:
                await asyncio.sleep(wait)
            yield


class CallLimit:
    """A cap that several models may share."""

    def __init__(self, most: int | None) -> None:
        self._most = most
        self._made = 0

    async def count(self) -> None:
        if self._made == self._most:
            raise ModelUnusable(f"The limit of {self._most:,} model calls is reached; raise --max-calls.")
        self._made += 1
