"""Telling this server's own pages and this machine's own programs from everyone else."""

import ipaddress
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from parley_server.gateway.services import Services

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


def is_foreign_page(connection: HTTPConnection, services: Services) -> bool:
    origin = connection.headers.get("origin")
    if origin is None or origin == services.public_url:
        return False
    if origin.partition("://")[2] != connection.headers.get("host"):
        return True
    # A foreign site can point its own name at 127.0.0.1, and its pages then look like ours.
    return not services.beyond_loopback and not _names_this_machine(origin)


def is_outsider(connection: HTTPConnection, services: Services) -> bool:
    """The caller may be someone other than the host, and so must not spend the host's key."""
    return (
        services.beyond_loopback
        or any(header in connection.headers for header in _PROXY_HEADERS)
        or is_foreign_page(connection, services)
    )


def _names_this_machine(origin: str) -> bool:
    try:
        host = urlsplit(origin).hostname or ""
        return host.rpartition(".")[2] == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
