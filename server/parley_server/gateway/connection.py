"""One WebSocket, with a bounded outbox and a rate limit on messages that nobody asked for."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from math import inf

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.messages import Error, Message
from parley_server.gateway.services import Services
from parley_server.store import StoreError

# Clients commonly refuse frames over 1 MiB.
_FRAME_BYTES = 1_000_000
_POLICY_VIOLATION = 1008
_CLOSING_SECONDS = 5
_BYTES_BETWEEN_PAUSES = 6_000
_FRAME_COST_BYTES = 300
_GONE = (WebSocketDisconnect, RuntimeError, OSError)

NO_DATABASE = "the server can't reach its database; try again"
Encoded = bytes | msgspec.Raw
_split_array = msgspec.json.Decoder(list[msgspec.Raw]).decode


class Connection(ABC):
    kind: str
    """What its peers are called, of whom a node takes only so many."""

    def __init__(self, socket: WebSocket, services: Services, most_bytes: int, most_messages: int) -> None:
        """A peer is dropped only past both limits, since one round of large turns can pass the first."""
        self.batch = False
        self.closing = False
        self.close_reason: str | None = None
        self._socket = socket
        self._services = services
        self._most_bytes, self._most_messages = most_bytes, most_messages
        self._unsent_bytes = self._unsent_messages = 0
        self._frames: deque[tuple[str, int]] = deque()
        """Each with its number of messages."""
        self._writer: asyncio.Task[None] | None = None
        self._deadline: asyncio.Timeout | None = None
        self._allowance: float = limits.UNSOLICITED_BURST
        """Of unsolicited messages. Refused ones run it into debt, so a flood stays refused."""
        self._charged_at, self._warned_at = time.monotonic(), -inf

    @abstractmethod
    async def converse(self) -> None:
        """Read the `frames`, and act on them. A refusal that it raises is the last message sent."""

    async def serve(self) -> None:
        """Converse until either side ends it, then send what is left and close."""
        sockets = self._services.sockets
        sockets[self.kind] += 1
        try:
            await self._socket.accept()
            if sockets[self.kind] > limits.CONNECTIONS:
                raise Refusal("rate_limited", f"this server is full, at {limits.CONNECTIONS} {self.kind}")
            async with asyncio.timeout(None) as self._deadline:
                await self.converse()
        except Refusal as refusal:
            self.refuse(refusal)
        except StoreError:
            self.refuse(Refusal("unavailable", NO_DATABASE))
        except (TimeoutError, WebSocketDisconnect):
            pass
        finally:
            self._deadline, self.closing = None, True
            sockets[self.kind] -= 1
        with suppress(TimeoutError, *_GONE):
            async with asyncio.timeout(_CLOSING_SECONDS):
                if self._writer:
                    await self._writer
                await self._socket.close(_POLICY_VIOLATION)

    async def frames(self) -> AsyncIterator[bytes]:
        work = 0
        while not self.closing and (event := await self._socket.receive())["type"] == "websocket.receive":
            text = event.get("text")
            frame = event["bytes"] if text is None else text.encode()
            yield frame
            # Frames that are already buffered would otherwise keep everyone else waiting.
            work += len(frame) + _FRAME_COST_BYTES
            if work > _BYTES_BETWEEN_PAUSES:
                work = 0
                await asyncio.sleep(0)

    def send(self, message: Message) -> None:
        self.send_array(msgspec.json.encode([message]))

    def send_array(self, array: bytes) -> None:
        if not self.batch:
            for message in _split_array(array):
                self.send_frame(str(message, "utf-8"))
            return
        for frame in [array.decode()] if len(array) <= _FRAME_BYTES else array_frames(_split_array(array)):
            # Counted without parsing. Inside a string, the quotes would be escaped.
            if messages := frame.count(',{"type":') + frame.startswith("[{"):
                self.send_frame(frame, messages)

    def send_frame(self, frame: str, messages: int = 1) -> None:
        if self.closing:
            return
        self._unsent_bytes += len(frame)
        self._unsent_messages += messages
        if self._unsent_bytes > self._most_bytes and self._unsent_messages > self._most_messages:
            self._frames.clear()
            self.close_reason = "it stopped reading"
            self.close()
            return
        self._frames.append((frame, messages))
        # A writer only while there is something to write: most connections are idle.
        if self._writer is None:
            self._writer = asyncio.create_task(self._write())

    def refuse(self, refusal: Refusal) -> None:
        self.send(Error(refusal.code, refusal.message))

    def close(self, refusal: Refusal | None = None) -> None:
        if refusal:
            self.close_reason = refusal.message
            self.refuse(refusal)
        if self._deadline and not self.closing:
            self._deadline.reschedule(0)
        self.closing = True

    def allows(self, messages: int = 1) -> bool:
        """Charge for unsolicited messages; past the limit, say so, and hang up on a flood."""
        now, rate, burst = time.monotonic(), limits.UNSOLICITED_PER_SECOND, limits.UNSOLICITED_BURST
        self._allowance = min(self._allowance + (now - self._charged_at) * rate, burst) - messages
        self._charged_at = now
        if self._allowance >= 0:
            return True
        refusal = Refusal("rate_limited", f"send at most {rate} messages a second that don't answer a turn")
        if self._allowance < -5 * burst:
            self.close(refusal)
        elif now - self._warned_at >= 1:
            self._warned_at = now
            self.refuse(refusal)
        return False

    async def _write(self) -> None:
        try:
            while self._frames:
                frame, messages = self._frames.popleft()
                await self._socket.send({"type": "websocket.send", "text": frame})
                self._unsent_bytes -= len(frame)
                self._unsent_messages -= messages
        except _GONE:
            self.close()
        self._writer = None


def array_frames(messages: Iterable[Encoded]) -> list[str]:
    groups: list[list[Encoded]] = []
    size = _FRAME_BYTES
    for message in messages:
        size += len(message)
        if size > _FRAME_BYTES:
            groups.append([])
            size = len(message)
        groups[-1].append(message)
    return [f"[{b','.join(group).decode()}]" for group in groups]
