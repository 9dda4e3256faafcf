"""A server that times its own event loop. `GET /hold` gives the longest hold since it was last asked."""

import asyncio
import sys
import time

from benchmarks.harness import HOST_TOKEN
from parley_arena.hosting.process import run_async
from parley_arena.hosting.server import full_server
from parley_server.gateway.routing import Call, Router
from parley_server.gateway.services import Options

_BEAT_SECONDS = 0.001


async def main(db: str) -> None:
    router, longest = Router(), 0.0

    @router.route("GET", "/hold")
    async def hold(call: Call) -> float:
        nonlocal longest
        await asyncio.sleep(0.2)
        seconds, longest = longest, 0.0
        return seconds

    async with full_server(Options(db=db, host_token=HOST_TOKEN, routers=[router])) as server:
        print("serving at", server.url, flush=True)
        while True:
            wall, cpu = time.perf_counter(), time.process_time()
            await asyncio.sleep(_BEAT_SECONDS)
            # Time in which the machine ran other processes is no fault of the server's.
            longest = max(longest, min(time.perf_counter() - wall, time.process_time() - cpu))


if __name__ == "__main__":
    run_async(main(sys.argv[1]))
