"""The bus of a single process: function calls."""

from parley_server.bus import Listener, NoResponder, Responder, Unsubscribe


class LocalBus:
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

        def unsubscribe() -> None:
            del self._responders[subject]

        return unsubscribe

    async def close(self) -> None:
        """There is nothing to let go of."""
