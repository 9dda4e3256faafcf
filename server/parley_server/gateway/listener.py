"""Sockets, TLS, and the web server that answers on them."""

import asyncio
import ipaddress
import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import uvicorn
from starlette.types import ASGIApp

from parley_protocol import limits
from parley_protocol.errors import Refusal

STALL_SECONDS = 30.0
PING_SECONDS = 20.0
PONG_SECONDS = 60.0
_BACKLOG = 4_096
_SHUTDOWN_SECONDS = 3
_TICKS_PER_SWEEP = 10


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    both_families = host == "::" and socket.has_dualstack_ipv6()
    try:
        listener = socket.create_server(
            (host, port), family=family, backlog=_BACKLOG, dualstack_ipv6=both_families
        )
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise Refusal("conflict", f"can't listen on {host}:{port}: {cause}") from None
    # Accepted sockets inherit this; asyncio would set it only if the protocol were named.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def local_url(listener: socket.socket, scheme: str) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "::1" if ":" in host else "127.0.0.1"
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


def tls_context(certificate: Path, key: Path | None) -> ssl.SSLContext:
    """Without `key`, the certificate's file holds the key too."""

    def no_password() -> NoReturn:
        raise Refusal("bad_file", f"the key in {key or certificate} has a password; save it without one")

    for path in filter(None, (certificate, key)):
        try:
            path.open("rb").close()
        except OSError as error:
            raise Refusal("not_found", f"can't read {path}: {error.strerror}") from None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, no_password)
    except ssl.SSLError:
        files = f"{certificate} and {key}" if key else str(certificate)
        raise Refusal("bad_file", f"{files} must hold a certificate and its own key, as PEM") from None
    return context


class WebServer(uvicorn.Server):
    def __init__(self, app: ASGIApp, tls: ssl.SSLContext | None = None) -> None:
        config = uvicorn.Config(
            app,
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
            backlog=_BACKLOG,
            ws="websockets-sansio",
            ws_max_size=limits.FRAME_BYTES,
            ws_ping_interval=PING_SECONDS,
            ws_ping_timeout=PONG_SECONDS,
            # Compression costs 40% more CPU and 2.5 times the memory for each connection.
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        config.load()
        config.ssl = tls
        super().__init__(config)
        self.ready = asyncio.Event()
        self._stuck: dict[Any, tuple[int, float]] = {}
        """For each connection that is getting nowhere: its unsent bytes, and since when."""

    def stop(self) -> None:
        self.should_exit = True

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the caller's business."""
        yield

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.ready.set()

    async def on_tick(self, counter: int) -> bool:
        if counter % _TICKS_PER_SWEEP == 0:
            self._drop_stuck_connections()
        return await super().on_tick(counter)

    def _drop_stuck_connections(self) -> None:
        """uvicorn waits for ever for a first request, and for unsent bytes to drain before it closes."""
        now, earlier, self._stuck = time.monotonic(), self._stuck, {}
        for connection in list(self.server_state.connections):
            unsent = connection.transport.get_write_buffer_size()
            is_http = hasattr(connection, "cycle")
            if not unsent and not (is_http and getattr(connection, "cycle", None) is None):
                continue
            unsent_before, since = earlier.get(connection, (unsent, now))
            if unsent < unsent_before:
                since = now
            # Pongs bypass a WebSocket's bounded outbox. One large frame doesn't keep growing as they do.
            is_flooded = not is_http and unsent > unsent_before > limits.BOT_BACKLOG_BYTES
            if now - since >= STALL_SECONDS or is_flooded:
                connection.transport.abort()
            else:
                self._stuck[connection] = unsent, since
