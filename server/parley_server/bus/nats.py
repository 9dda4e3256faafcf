"""The bus of a cluster: core NATS. One queue keeps subscriptions and messages in the order made."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any
from urllib.parse import quote

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.errors import Error as NatsError
from nats.errors import SlowConsumerError

from parley_protocol.errors import Refusal
from parley_server.bus import Listener, NoResponder, Responder, Unsubscribe

# A sender that dies in mid-payload leaves its parts behind.
_UNFINISHED_PAYLOADS = 32
logger = logging.getLogger(__name__)

REPLY_SECONDS = 5.0
_CONNECT_SECONDS = 5.0
_GOODBYE_SECONDS = 1.0
_HEADER_BYTES = 128
_PART = "Parley-Part"


def split(payload: bytes, size: int) -> Iterator[tuple[str | None, bytes]]:
    """A payload of any size as parts of a bounded one, each with a label unless it is the whole."""
    if len(payload) <= size:
        yield None, payload
        return
    key, starts = secrets.token_hex(8), range(0, len(payload), size)
    for start in starts:
        yield f"{key} {len(starts)}", payload[start : start + size]


class Joiner:
    """Parts come in order, though those of several senders may mingle, and some may never come."""

    def __init__(self) -> None:
        self._unfinished: dict[str, list[bytes]] = {}

    def add(self, label: str | None, part: bytes) -> bytes | None:
        """The payload, once it is whole."""
        if label is None:
            return part
        parts = self._unfinished.setdefault(label, [])
        parts.append(part)
        if len(parts) == int(label.partition(" ")[2]):
            return b"".join(self._unfinished.pop(label))
        if len(self._unfinished) > _UNFINISHED_PAYLOADS:
            del self._unfinished[next(iter(self._unfinished))]
        return None


@dataclass(eq=False)
class _Interest:
    subject: str
    receive: Callable[[bytes, Msg], None]
    joiner: Joiner = field(default_factory=Joiner)
    subscription: Subscription | None = None


class NatsBus:
    def __init__(self, url: str, namespace: str) -> None:
        self.on_loss: Callable[[], None] = lambda: None
        """Called when messages to or from this node may have been lost."""
        self._servers = url.split(",")
        self._namespace = namespace
        self._inbox = f"{namespace}.replies.{secrets.token_hex(8)}"
        self._client = Client()
        self._last_error: Exception | None = None
        self._outbox: asyncio.Queue[Callable[[], Awaitable[None]]] = asyncio.Queue()
        self._interests = {_Interest(f"{self._inbox}.*", self._on_reply)}
        self._replies: dict[str, asyncio.Future[bytes]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    @classmethod
    async def open(cls, url: str, namespace: str) -> "NatsBus":
        """`url` may list several servers, with commas between them."""
        bus = cls(url, namespace)
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                await bus._connect()
        except (NatsError, OSError, ValueError) as error:
            cause = str(bus._last_error or error) or "it does not answer"
            raise Refusal("unavailable", f"can't reach NATS at {url.rpartition('@')[2]}: {cause}") from None
        bus._spawn(bus._send_forever())
        return bus

    def publish(self, subject: str, payload: bytes) -> None:
        self._outbox.put_nowait(partial(self._send, _spell(self._namespace, subject), payload))

    def subscribe(self, subject: str, listener: Listener) -> Unsubscribe:
        return self._listen(subject, lambda payload, _: listener(payload))

    async def request(self, subject: str, payload: bytes) -> bytes:
        if not self._client.is_connected:
            raise Refusal("unavailable", "this node can't reach NATS; try again")
        address = f"{self._inbox}.{secrets.token_hex(8)}"
        self._replies[address] = asyncio.get_running_loop().create_future()
        self._outbox.put_nowait(partial(self._send, _spell(self._namespace, subject), payload, address))
        try:
            async with asyncio.timeout(REPLY_SECONDS):
                return await self._replies[address]
        except TimeoutError:
            raise Refusal(
                "unavailable", "another node did not answer, but may have acted; try again"
            ) from None
        finally:
            del self._replies[address]

    def serve(self, subject: str, responder: Responder) -> Unsubscribe:
        async def respond(payload: bytes, address: str) -> None:
            try:
                self._outbox.put_nowait(partial(self._send, address, await responder(payload)))
            except NoResponder:
                pass
            except Exception:
                logger.exception("a request from another node failed")

        return self._listen(subject, lambda payload, message: self._spawn(respond(payload, message.reply)))

    async def close(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._outbox.join(), _GOODBYE_SECONDS)
        for task in self._tasks:
            task.cancel()
        with suppress(NatsError, OSError, RuntimeError):
            await asyncio.wait_for(self._client.close(), _GOODBYE_SECONDS)

    async def _connect(self) -> None:
        async def on_error(error: Exception) -> None:
            self._last_error = error
            if isinstance(error, SlowConsumerError):
                self.on_loss()

        async def on_reconnect() -> None:
            self.on_loss()

        self._client = Client()
        await self._client.connect(
            self._servers,
            name="parley",
            error_cb=on_error,
            reconnected_cb=on_reconnect,
            max_reconnect_attempts=-1,
            reconnect_time_wait=1,
            ping_interval=2,
            max_outstanding_pings=3,
        )
        for interest in list(self._interests):
            interest.subscription = None
            await self._start(interest)

    async def _send_forever(self) -> None:
        while True:
            step = await self._outbox.get()
            try:
                # The client gives up for good after some errors, such as a server that is full.
                if self._client.is_closed:
                    await self._connect()
                    self.on_loss()
                await step()
            except (NatsError, OSError, RuntimeError):
                self.on_loss()
            self._outbox.task_done()

    async def _send(self, subject: str, payload: bytes, reply_to: str = "") -> None:
        # Nothing is kept through an outage: it would arrive stale, and owed turns are sent again.
        if self._client.is_connected:
            for label, part in split(payload, self._client.max_payload - _HEADER_BYTES):
                await self._client.publish(subject, part, reply_to, {_PART: label} if label else None)

    def _listen(self, subject: str, receive: Callable[[bytes, Msg], None]) -> Unsubscribe:
        interest = _Interest(_spell(self._namespace, subject), receive)
        self._interests.add(interest)
        self._outbox.put_nowait(partial(self._start, interest))

        async def stop() -> None:
            if interest.subscription:
                await interest.subscription.unsubscribe()

        def unsubscribe() -> None:
            self._interests.remove(interest)
            self._outbox.put_nowait(stop)

        return unsubscribe

    async def _start(self, interest: _Interest) -> None:
        async def on_message(message: Msg) -> None:
            payload = interest.joiner.add((message.headers or {}).get(_PART), message.data)
            if payload is not None and interest in self._interests:
                try:
                    interest.receive(payload, message)
                except Exception:
                    logger.exception("a message from another node failed")

        if interest.subscription is None:
            interest.subscription = await self._client.subscribe(interest.subject, cb=on_message)

    def _on_reply(self, payload: bytes, message: Msg) -> None:
        reply = self._replies.get(message.subject)
        if reply is None or reply.done():
            return
        if message.headers and message.headers.get("Status") == "503":
            reply.set_exception(NoResponder())
        else:
            reply.set_result(payload)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


@lru_cache(maxsize=1 << 16)
def _spell(namespace: str, subject: str) -> str:
    """As one token: NATS gives a meaning to spaces, dots, `*` and `>`."""
    return f"{namespace}.{quote(subject, safe='').replace('.', '%2E')}"
