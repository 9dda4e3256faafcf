"""Many connections that only read: spectators, idle bots, or clients of a bare server."""

import asyncio
import json
import resource
import sys

from websockets.asyncio.client import ClientConnection, connect

from parley_arena.hosting.process import run_async
from parley_sdk.address import socket_url


async def _open(url: str, kind: str, number: int, tournament: str) -> ClientConnection:
    path = f"/watch?tournament={tournament}&changes=true" if kind == "watch" else "/play"
    socket = await connect(socket_url(url, path), compression=None, proxy=None, open_timeout=120)
    if kind != "watch":
        hello = {
            "type": "hello",
            "protocol": 1,
            "name": f"idle-{number}",
            "token": f"an-idle-token-{number:06}",
        }
        await socket.send(json.dumps(hello))
    await socket.recv()
    return socket


async def _drain(socket: ClientConnection) -> None:
    while True:
        await socket.recv(decode=False)


async def main(url: str, kind: str, size: int, tournament: str) -> None:
    readers = []
    for first in range(0, size, 100):
        batch = (_open(url, kind, number, tournament) for number in range(first, min(first + 100, size)))
        readers += [asyncio.create_task(_drain(socket)) for socket in await asyncio.gather(*batch)]
    print("connected", flush=True)
    await asyncio.gather(*readers)


if __name__ == "__main__":
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    run_async(main(sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4]))
