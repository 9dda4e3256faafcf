import asyncio
from contextlib import suppress

from parley_sdk.coroutines import cancel_and_wait


async def test_a_task_is_cancelled_even_as_its_own_timeout_fires():
    async def poll():
        with suppress(TimeoutError):
            async with asyncio.timeout(0):
                await asyncio.Event().wait()
        return "it went on"

    task = asyncio.create_task(poll())
    while not task.cancelling():
        await asyncio.sleep(0)
    await cancel_and_wait([task])
    assert task.cancelled()
