"""A connection to `/play` that batches what it sends and comes back when it is cut."""

import asyncio
import logging
import random
import ssl
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidProxy

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.messages import BotMessage, Error, Finished, Hello, Joined, Result, Welcome
from parley_sdk.address import http_url, socket_proxy, socket_url
from parley_sdk.turns import IncomingTurn

logger = logging.getLogger("parley_sdk")

Incoming = Welcome | Joined | IncomingTurn | Result | Finished | Error
_decode_frame = msgspec.json.Decoder(Incoming | list[Incoming]).decode
_encode = msgspec.json.Encoder().encode

_FIRST_RETRY_SECONDS = 0.05
_LONGEST_RETRY_SECONDS = 2.0
_FIRST_CONTACT_SECONDS = 10.0
# Together well under a default move's time, so that a dead link costs no turn.
_QUIET_SECONDS = 3.0
_PONG_SECONDS = 4.0
# Small enough that the referee stores one frame while it judges the next.
_MESSAGES_PER_FRAME = 64


class Link:
    def __init__(
        self, server: str, hello: Hello, receive: Callable[[Incoming], None], patience: float
    ) -> None:
        self._server = http_url(server)
        self._hello = hello
        self._receive = receive
        self._patience = patience
        self._outbox: deque[BotMessage] = deque()
        self._wake: Callable[[], object] | None = None
        self._welcomed_once = False
        self._failures = 0
        self._heard_at = 0.0

    def send(self, message: BotMessage) -> None:
        """From any thread. A message that is lost is not sent again: the referee repeats its turn."""
        self._outbox.append(message)
        wake, self._wake = self._wake, None
        if wake:
            with suppress(RuntimeError):
                wake()

    async def run(self) -> NoReturn:
        """Returns only by raising: whatever `receive` raises, or a refusal when the server stays away."""
        down_since = time.monotonic()
        while True:
            cause = await self._connect_once()
            if self._failures == 0:
                down_since = time.monotonic()
                verb = "lost" if self._welcomed_once else "can't reach"
                logger.warning("%s: %s %s (%s); trying again", self._hello.name, verb, self._server, cause)
            patience = self._patience if self._welcomed_once else min(self._patience, _FIRST_CONTACT_SECONDS)
            if time.monotonic() - down_since >= patience:
                raise Refusal("unavailable", f"can't reach a Parley server at {self._server}: {cause}")
            backoff = min(_FIRST_RETRY_SECONDS * 2 ** min(self._failures, 10), _LONGEST_RETRY_SECONDS)
            self._failures += 1
            # Jitter, so that a whole class doesn't come back in the same instant.
            await asyncio.sleep(backoff * random.SystemRandom().uniform(0.5, 1))

    async def _connect_once(self) -> str:
        try:
            async with connect(
                socket_url(self._server, "/play"),
                compression=None,
                max_size=None,
                proxy=socket_proxy(self._server),
                ping_interval=None,
                close_timeout=1,
            ) as socket:
                await self._converse(socket)
        except ssl.SSLCertVerificationError as error:
            raise Refusal("unavailable", f"{self._server} has a certificate that fails: {error}") from None
        except InvalidProxy as error:
            raise Refusal("bad_setting", f"the proxy can't be used: {error.msg}") from None
        except (OSError, EOFError, ConnectionClosed, InvalidHandshake) as error:
            return str(error) or type(error).__name__
        return "the server closed the connection"

    async def _converse(self, socket: ClientConnection) -> None:
        self._outbox.clear()
        await socket.send(_encode(self._hello), text=True)
        self._heard_at = time.monotonic()
        writer, watcher = asyncio.create_task(self._write(socket)), asyncio.create_task(self._watch(socket))
        try:
            while True:
                frame = await socket.recv(decode=False)
                self._heard_at = time.monotonic()
                for message in _decode(frame):
                    if isinstance(message, Welcome):
                        self._welcomed_once, self._failures = True, 0
                    self._receive(message)
        except ConnectionClosed:
            if watcher.done() and watcher.result():
                raise TimeoutError("it stopped answering") from None
            raise
        finally:
            writer.cancel()
            watcher.cancel()

    async def _watch(self, socket: ClientConnection) -> bool:
        """Cut a link that has gone silent, and say so. Any frame counts: a pong may queue behind many."""
        with suppress(ConnectionClosed):
            while True:
                heard_at = self._heard_at
                await asyncio.sleep(heard_at + _QUIET_SECONDS - time.monotonic())
                if heard_at == self._heard_at:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_PONG_SECONDS):
                            await (await socket.ping())
                        self._heard_at = time.monotonic()
                if heard_at == self._heard_at:
                    socket.transport.abort()
                    return True
        return False

    async def _write(self, socket: ClientConnection) -> None:
        loop, ready = asyncio.get_running_loop(), asyncio.Event()
        with suppress(ConnectionClosed):
            while True:
                ready.clear()
                self._wake = lambda: loop.call_soon_threadsafe(ready.set)
                if not self._outbox:
                    await ready.wait()
                count = min(len(self._outbox), _MESSAGES_PER_FRAME)
                for frame in _frames([self._outbox.popleft() for _ in range(count)]):
                    await socket.send(frame, text=True)


def _frames(messages: list[BotMessage]) -> list[bytes]:
    if not messages:
        return []
    frame, half = _encode(messages), len(messages) // 2
    if len(frame) <= limits.FRAME_BYTES:
        return [frame]
    if half:
        return _frames(messages[:half]) + _frames(messages[half:])
    logger.error("a move of %d bytes was not sent: the limit is %d", len(frame), limits.FRAME_BYTES)
    return []


def _decode(frame: bytes) -> list[Incoming]:
    try:
        decoded = _decode_frame(frame)
    except msgspec.ValidationError:
        # A newer server may send types that this version doesn't know.
        is_array = frame.lstrip().startswith(b"[")
        parts = msgspec.json.decode(frame, type=list[msgspec.Raw]) if is_array else []
        return [message for part in parts for message in _decode(bytes(part))]
    return decoded if isinstance(decoded, list) else [decoded]
