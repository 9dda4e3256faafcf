"""The ways people write a server's address."""

import re
from urllib.parse import urlsplit

from parley_protocol.errors import Refusal

DEFAULT_SERVER = "http://127.0.0.1:8000"
_SCHEMES = {"http": "http", "ws": "http", "https": "https", "wss": "https"}
_PAGE = re.compile(r"/(play|watch|(tournaments|matches)/[^/]+)$")


def http_url(server: str) -> str:
    """`ws://host:port/play`, `host:port` or a tournament's page, as `http://host:port`."""
    server = server.strip()
    try:
        parts = urlsplit(server if "://" in server else f"http://{server}")
        usable = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise Refusal("bad_message", f"{server!r} is not a server's address; write it like {DEFAULT_SERVER}")
    path = _PAGE.sub("", parts.path.rstrip("/"))
    return f"{_SCHEMES[parts.scheme]}://{parts.netloc}{path}"


def socket_url(server: str, path: str) -> str:
    return "ws" + http_url(server).removeprefix("http") + path


def is_local(server: str) -> bool:
    return urlsplit(http_url(server)).hostname in ("localhost", "127.0.0.1", "::1")
