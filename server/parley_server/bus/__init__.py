"""How gateways and referees reach each other. A subject is any text, and a message may be lost."""

from collections.abc import Awaitable, Callable
from typing import Protocol

Listener = Callable[[bytes], None]
Responder = Callable[[bytes], Awaitable[bytes]]
Unsubscribe = Callable[[], None]


class NoResponder(Exception):
    pass


class Bus(Protocol):
    def publish(self, subject: str, payload: bytes) -> None:
        """To every listener, the sender's own included, in the order sent."""

    def subscribe(self, subject: str, listener: Listener) -> Unsubscribe: ...

    async def request(self, subject: str, payload: bytes) -> bytes:
        """Raises `NoResponder` if nobody serves the subject, and `Refusal` if the reply never comes."""

    def serve(self, subject: str, responder: Responder) -> Unsubscribe:
        """A responder that raises `NoResponder` leaves the request to another."""

    async def close(self) -> None: ...
