"""A real server inside the test's process, and plain clients for it."""

import asyncio
import inspect
import json
from contextlib import AsyncExitStack, asynccontextmanager

import httpx2
from websockets.asyncio.client import connect

from parley_arena.hosting.server import full_server
from parley_sdk import Client
from parley_server.gateway.services import Options
from parley_server.runtime.clock import PlayClock

HOST_TOKEN = "the-host-token-for-tests"
HOST = {"Authorization": f"Bearer {HOST_TOKEN}"}
PATIENCE = 120


def token_of(name):
    return f"token-for-tests-{name}"


async def until(condition):
    """Wait for a state that no event announces, and return the condition's value."""
    async with asyncio.timeout(PATIENCE):
        while True:
            value = condition()
            if value := (await value if inspect.isawaitable(value) else value):
                return value
            await asyncio.sleep(0.02)


class ManualClock(PlayClock):
    time = 0.0

    def now(self):
        return self.time

    def advance(self, seconds):
        self.time += seconds


class Wire:
    """A WebSocket client that knows only JSON."""

    def __init__(self, socket):
        self.socket = socket
        self._inbox = []

    async def send(self, **message):
        await self.socket.send(json.dumps(message))

    async def receive(self):
        while not self._inbox:
            frame = json.loads(await asyncio.wait_for(self.socket.recv(), PATIENCE))
            self._inbox = frame if isinstance(frame, list) else [frame]
        return self._inbox.pop(0)

    async def expect(self, kind):
        message = await self.receive()
        assert message["type"] == kind, message
        return message

    async def skip_to(self, kind):
        while (message := await self.receive())["type"] != kind:
            pass
        return message

    async def move(self, turn, note=None, **move):
        await self.send(type="move", match=turn["match"], turn=turn["turn"], move=move, note=note)


class Remote:
    """Drives the server at `url` as its users would. Leaving the block ends every client."""

    def __init__(self, url):
        self.url = url
        self.http = httpx2.AsyncClient(base_url=url, timeout=PATIENCE, trust_env=False, verify=False)
        self._stack = AsyncExitStack()
        self._tasks = []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._stack.aclose()
        await self.http.aclose()

    async def get(self, path, **query):
        """As anyone, or as the host where that takes a token: a finished lesson is private."""
        response = await self.http.get(path, params=query or None)
        if response.status_code == 403 or '"is_private":true' in response.text:
            response = await self.http.get(path, params=query or None, headers=HOST)
        assert response.status_code == 200, response.text
        return response.json()

    async def host(self, path, **body):
        response = await self.http.post(path, json=body, headers=HOST)
        assert response.is_success, response.text
        return response.json()

    async def create(self, id="t", **settings):
        return await self.host("/api/tournaments", id=id, **settings)

    async def control(self, action, id="t", **body):
        return await self.host(f"/api/tournaments/{id}/{action}", **body)

    async def info(self, id="t"):
        return await self.get(f"/api/tournaments/{id}")

    async def matches(self, id="t"):
        records, after = [], ""
        while after is not None:
            page = await self.get(f"/api/tournaments/{id}/matches", after=after, limit=1000)
            records, after = records + page["matches"], page["next"]
        return records

    async def wire(self, path="/play"):
        url = self.url.replace("http", "ws", 1) + path
        return Wire(await self._stack.enter_async_context(connect(url, proxy=None, close_timeout=1)))

    async def raw_bot(self, name, join="t", **hello):
        bot = await self.wire()
        await bot.send(**{"type": "hello", "protocol": 1, "name": name, "token": token_of(name), **hello})
        await bot.expect("welcome")
        if join:
            await bot.send(type="join", tournament=join)
            await bot.expect("joined")
        return bot

    async def sdk_bot(self, name, bot, join="t", role=None, **options):
        """Returns once it has joined, with a task that ends when the tournament does."""
        joined = asyncio.get_running_loop().create_future()
        options = {"token": token_of(name), "server": self.url, **options}
        task = self.spawn(Client(bot, name=name, on_joined=joined.set_result, **options).join(join, role))
        await asyncio.wait([joined, task], return_when=asyncio.FIRST_COMPLETED)
        if task.done():
            task.result()
        return task

    async def play_out(self, bots, id="t", **settings):
        """A whole tournament between SDK bots, given by name."""
        await self.create(id, **settings)
        tasks = [await self.sdk_bot(name, bot, id) for name, bot in bots.items()]
        await self.control("start", id)
        await asyncio.gather(*tasks)
        return await self.info(id)

    def spawn(self, coroutine):
        self._tasks.append(asyncio.create_task(coroutine))
        return self._tasks[-1]


@asynccontextmanager
async def live_server(db, **options):
    """A `Remote` that also has `server` and `clock`."""
    options = Options(**{"db": str(db), "host_token": HOST_TOKEN, "clock": ManualClock(), **options})
    ready, stop = asyncio.get_running_loop().create_future(), asyncio.Event()

    # In a task of its own, since pytest sets a fixture up and tears it down in different ones.
    async def run():
        async with full_server(options) as server:
            ready.set_result(server)
            await stop.wait()

    running = asyncio.create_task(run())
    try:
        await asyncio.wait([ready, running], return_when=asyncio.FIRST_COMPLETED)
        server = (ready if ready.done() else running).result()
        async with Remote(server.url) as remote:
            remote.server, remote.clock = server, options.clock
            yield remote
    finally:
        stop.set()
        await running
