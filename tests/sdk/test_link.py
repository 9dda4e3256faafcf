"""The way from a bot to its server: links that die in silence, and proxies."""

import asyncio
import os
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import pytest

from parley_arena.hosting.api import Api
from parley_bots.classic import linear
from parley_sdk import Refusal, address, link, play
from tests.support.live import until


@asynccontextmanager
async def relay(live):
    """A TCP relay to `live` that also obeys CONNECT. Yields its port and each link's incoming side."""
    links, tasks = [], set()

    async def pipe(reader, writer):
        try:
            while data := await reader.read(1 << 16):
                writer.write(data)
        finally:
            writer.close()

    async def serve(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        behind = await asyncio.open_connection("127.0.0.1", urlsplit(live.url).port)
        if head.startswith(b"CONNECT"):
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            behind[1].write(head.replace(b"http://arena.test", b"", 1))
        links.append(writer.transport)
        tasks.update(map(asyncio.create_task, (pipe(reader, behind[1]), pipe(behind[0], writer))))

    server = await asyncio.start_server(serve, "127.0.0.1", 0)
    try:
        yield server.sockets[0].getsockname()[1], links
    finally:
        server.close()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


@pytest.fixture
def no_proxies(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


async def test_a_link_that_goes_silent_is_replaced(live, monkeypatch, caplog):
    monkeypatch.setattr(link, "_QUIET_SECONDS", 0.05)
    monkeypatch.setattr(link, "_PONG_SECONDS", 0.3)
    await live.create()
    async with relay(live) as (port, links):
        await live.sdk_bot("ada", linear, server=f"127.0.0.1:{port}")
        sessions = live.server.services.bots.by_name
        first = sessions["ada"]
        links[0].pause_reading()
        await until(lambda: sessions.get("ada") not in (first, None))
    assert "it stopped answering" in caplog.text


async def test_a_proxy_with_no_scheme_is_a_web_proxy(live, no_proxies, monkeypatch):
    async with relay(live) as (port, _):
        monkeypatch.setenv("HTTP_PROXY", f"127.0.0.1:{port}")
        finished = await play(linear, server="http://arena.test", practice="haggle", matches=1)
        assert [row.matches for row in finished.standings] == [1, 1]
        assert await asyncio.to_thread(Api("http://arena.test").get, "/api/health", dict) == {"status": "ok"}


@pytest.mark.parametrize(
    ("proxy", "advice"),
    [("socks5://me:hunter2@127.0.0.1:9", "pip install"), ("ftp://me:hunter2@127.0.0.1:9", "write it like")],
)
async def test_a_proxy_that_cant_be_used_is_named(no_proxies, monkeypatch, proxy, advice):
    monkeypatch.setattr(address, "find_spec", lambda _: None)
    monkeypatch.setenv("HTTP_PROXY", proxy)
    with pytest.raises(Refusal, match=f"HTTP_PROXY .*{advice}.*NO_PROXY=arena.test") as refused:
        await play(linear, server="http://arena.test", practice="haggle")
    assert "hunter2" not in refused.value.message
    with pytest.raises(Refusal, match=advice):
        Api("http://arena.test").get("/api/health", dict)
    monkeypatch.setenv("NO_PROXY", "arena.test")
    assert address.socket_proxy("http://arena.test") is None
