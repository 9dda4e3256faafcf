"""The ways people write a server's address, and the proxy on the way to it."""

import re
from importlib.util import find_spec
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from parley_protocol.errors import Refusal

DEFAULT_SERVER = "http://127.0.0.1:8000"
_SCHEMES = {"http": "http", "ws": "http", "https": "https", "wss": "https"}
_PROXY_SCHEMES = ("http", "https", "socks4", "socks4a", "socks5", "socks5h")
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


def socket_proxy(server: str) -> str | None:
    """The proxy for a WebSocket, in the order of preference that RFC 6455 gives."""
    is_secure = http_url(server).startswith("https")
    kinds = ("wss", "socks", "https") if is_secure else ("ws", "socks", "https", "http")
    return _proxy(server, kinds, "python_socks")


def http_proxy(server: str) -> str | None:
    return _proxy(server, (urlsplit(http_url(server)).scheme, "all"), "socksio")


def _proxy(server: str, kinds: tuple[str, ...], socks_package: str) -> str | None:
    address, proxies = urlsplit(http_url(server)), getproxies()
    kind = next((kind for kind in kinds if kind in proxies), None)
    if kind is None or is_local(server) or proxy_bypass(address.netloc):
        return None
    # As curl does, take a bare `host:port` for a web proxy.
    scheme, _, place = proxies[kind].strip().rpartition("://")
    scheme = scheme.lower() or "http"
    if scheme == "socks" or (kind, scheme) == ("socks", "http"):
        scheme = "socks5h"
    try:
        parts = urlsplit(f"//{place}")
        usable = scheme in _PROXY_SCHEMES and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    # Neither message quotes the variable, which may hold a password.
    variable, bypass = f"{kind.upper()}_PROXY", f"or set NO_PROXY={address.hostname} to connect directly"
    if not usable:
        raise Refusal(
            "bad_setting", f"{variable} is no proxy's address; write it like http://host:3128, {bypass}"
        )
    if scheme.startswith("socks") and not find_spec(socks_package):
        raise Refusal(
            "bad_setting", f"{variable} is a SOCKS proxy; run `pip install {socks_package}`, {bypass}"
        )
    return f"{scheme}://{parts.netloc}"
