"""One WebSocket, with a bounded outbox and a rate limit on messages that nobody asked for."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import suppress

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.messages import Error, Message

# Clients commonly refuse frames over 1 MiB.
_FRAME_BYTES = 1_000_000
_POLICY_VIOLATION = 1008
_CLOSING_SECONDS = 5
_BYTES_BETWEEN_PAUSES = 6_000
_FRAME_COST_BYTES = 300
_GONE = (WebSocketDisconnect, RuntimeError, OSError)

Encoded = bytes | msgspec.Raw
_split_array = msgspec.json.Decoder(list[msgspec.Raw]).decode


class TokenBucket:
    """Refused messages run the bucket into debt, so a flood stays refused."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._refilled_at = clock()
        self._left: float = limits.UNSOLICITED_BURST
        self._warned_at = self._refilled_at - 1

    def spend(self, messages: int = 1) -> bool:
        now = self._clock()
        refill = (now - self._refilled_at) * limits.UNSOLICITED_PER_SECOND
        self._left = min(self._left + refill, limits.UNSOLICITED_BURST) - messages
        self._refilled_at = now
        return self._left >= 0

    def is_warning_due(self) -> bool:
        due = self._refilled_at - self._warned_at >= 1
        if due:
            self._warned_at = self._refilled_at
        return due

    @property
    def is_flood(self) -> bool:
        return self._left < -5 * limits.UNSOLICITED_BURST


class Connection:
    def __init__(self, socket: WebSocket, backlog_bytes: int, backlog_messages: int) -> None:
        """A peer is dropped only past both limits, since one round of large turns can pass the first."""
        self.batch = False
        self.closing = False
        self.close_reason: str | None = None
        self.bucket = TokenBucket()
        self._socket = socket
        self._most_bytes, self._most_messages = backlog_bytes, backlog_messages
        self._unsent_bytes = self._unsent_messages = 0
        self._frames: deque[tuple[str, int]] = deque()
        """Each with its number of messages."""
        self._writer: asyncio.Task[None] | None = None
        self._deadline: asyncio.Timeout | None = None

    async def serve(self, conversation: Callable[[], Awaitable[None]]) -> None:
        """Hold a conversation until either side ends it, then send what is left and close."""
        try:
            await self._socket.accept()
            async with asyncio.timeout(None) as self._deadline:
                await conversation()
        except (TimeoutError, WebSocketDisconnect):
            pass
        finally:
            self._deadline, self.closing = None, True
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
        elif len(array) <= _FRAME_BYTES:
            # Counted without parsing. Inside a string, the quotes would be escaped.
            if messages := array.count(b',{"type":') + array.startswith(b"[{"):
                self.send_frame(array.decode(), messages)
        else:
            for group in _groups(_split_array(array)):
                self.send_frame(_array(group), len(group))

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
        if self.bucket.spend(messages):
            return True
        rate = limits.UNSOLICITED_PER_SECOND
        refusal = Refusal("rate_limited", f"send at most {rate} messages a second that don't answer a turn")
        if self.bucket.is_flood:
            self.close(refusal)
        elif self.bucket.is_warning_due():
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
    return list(map(_array, _groups(messages)))


def _array(messages: list[Encoded]) -> str:
    return f"[{b','.join(messages).decode()}]"


def _groups(messages: Iterable[Encoded]) -> list[list[Encoded]]:
    groups: list[list[Encoded]] = []
    size = _FRAME_BYTES
    for message in messages:
        size += len(message)
        if size > _FRAME_BYTES:
            groups.append([])
            size = len(message)
        groups[-1].append(message)
    return groups
