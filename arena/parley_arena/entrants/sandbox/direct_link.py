"""A connection to `/play` on a server in this process. A socket would cost more than a quick move does."""

import asyncio
from collections.abc import Callable

import msgspec
from starlette.types import Message as Event
from starlette.websockets import WebSocket

from parley_protocol.errors import Refusal
from parley_protocol.messages import BotMessage, Hello
from parley_sdk.link import Incoming
from parley_server.gateway.play import BotSession
from parley_server.gateway.services import Services

_decode = msgspec.json.Decoder(list[Incoming]).decode
_encode = msgspec.json.Encoder().encode


class DirectLink:
    """As the SDK's `Link`, for a bot that says `batch`."""

    def __init__(self, services: Services, hello: Hello, receive: Callable[[Incoming], None]) -> None:
        self._services = services
        self._receive = receive
        self._outbox: asyncio.Queue[Event] = asyncio.Queue()
        self._failure: Exception | None = None
        self._outbox.put_nowait({"type": "websocket.connect"})
        self.send(hello)

    def send(self, message: BotMessage) -> None:
        self._outbox.put_nowait({"type": "websocket.receive", "bytes": _encode(message)})

    async def run(self) -> None:
        """Returns only by raising: whatever `receive` raises, or a refusal if the server hangs up."""
        scope = {"type": "websocket", "headers": []}
        session = BotSession(WebSocket(scope, self._outbox.get, self._deliver), self._services)
        await session.serve()
        reason = session.connection.close_reason
        raise self._failure or Refusal("unavailable", f"the referee closed a bot's connection: {reason}")

    async def _deliver(self, event: Event) -> None:
        try:
            for message in _decode(event.get("text") or "[]"):
                self._receive(message)
        except Exception as error:
            # This runs in a task of the server's, where nobody would see it.
            self._failure = self._failure or error
            self._outbox.put_nowait({"type": "websocket.disconnect", "code": 1000})
