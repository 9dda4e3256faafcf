"""How many calls are in flight, and when the next may start."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Limiter:
    """A rate limit belongs to the key, so the delay that one call is asked for holds back all of them."""

    def __init__(self, concurrency: int) -> None:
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
