"""How gateways and referees reach each other. A subject is any text, and a message may be lost."""

from collections.abc import Awaitable, Callable
from typing import Protocol

Listener = Callable[[bytes], None]
Responder = Callable[[bytes], Awaitable[bytes]]
Unsubscribe = Callable[[], object]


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


class LocalBus:
    """The bus of a single process: function calls."""

    def __init__(self) -> None:
        self._listeners: dict[str, list[Listener]] = {}
        self._responders: dict[str, Responder] = {}

    def publish(self, subject: str, payload: bytes) -> None:
        for listener in tuple(self._listeners.get(subject, ())):
            listener(payload)

    def subscribe(self, subject: str, listener: Listener) -> Unsubscribe:
        self._listeners.setdefault(subject, []).append(listener)

        def unsubscribe() -> None:
            self._listeners[subject].remove(listener)
            if not self._listeners[subject]:
                del self._listeners[subject]

        return unsubscribe

    async def request(self, subject: str, payload: bytes) -> bytes:
        if subject not in self._responders:
            raise NoResponder(subject)
        return await self._responders[subject](payload)

    def serve(self, subject: str, responder: Responder) -> Unsubscribe:
        self._responders[subject] = responder
        return lambda: self._responders.pop(subject)
