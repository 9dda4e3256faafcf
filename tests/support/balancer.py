"""A load balancer with no sticky routing."""

import asyncio
from contextlib import asynccontextmanager, suppress
from itertools import count


@asynccontextmanager
async def balancer(ports):
    """Yields its URL. Each connection goes to the next of `ports`, a list that the caller may change."""
    turns, links = count(), set()

    async def pipe(reader, writer):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                writer.write(data)
                await writer.drain()
        writer.close()

    async def relay(reader, writer):
        links.add(asyncio.current_task())
        with suppress(OSError, asyncio.CancelledError):
            behind = await asyncio.open_connection("127.0.0.1", ports[next(turns) % len(ports)])
            try:
                await asyncio.gather(pipe(reader, behind[1]), pipe(behind[0], writer))
            finally:
                behind[1].close()
        writer.close()

    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        server.close()
        for link in links:
            link.cancel()
        await asyncio.gather(*links)
