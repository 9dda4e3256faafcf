"""A client for a server's HTTP API, and the token that proves who hosts it."""

import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

import httpx2
import msgspec

from parley_protocol.errors import Problem, Refusal, relayed
from parley_sdk.address import http_proxy, http_url, is_local
from parley_sdk.tokens import home, remembered_secret

T = TypeVar("T")

_PATIENCE_SECONDS = 120


def route(*segments: str, **query: object) -> str:
    """A parameter that is None is left out."""
    given = urlencode({name: value for name, value in query.items() if value is not None})
    return "/api/" + "/".join(quote(segment, safe="") for segment in segments) + (given and f"?{given}")


class Api:
    """Every failure is a `Refusal`."""

    def __init__(self, server: str, token: str | None = None) -> None:
        self.url = http_url(server)
        self.token = token or ""

    def get(self, path: str, into: type[T]) -> T:
        return self.call("GET", path, into)

    def post(self, path: str, into: type[T], body: Any = None) -> T:
        return self.call("POST", path, into, body)

    def call(self, method: str, path: str, into: type[T], body: Any = None) -> T:
        with self.open(method, path, body) as response:
            try:
                return msgspec.json.decode(response.read(), type=into)
            except msgspec.DecodeError:
                raise Refusal("unavailable", f"{self.url} does not answer like a Parley server") from None

    def download(self, path: str) -> bytes:
        with self.open("GET", path) as response:
            return response.read()

    @contextmanager
    def open(self, method: str, path: str, body: Any = None) -> Iterator[httpx2.Response]:
        """The response, still unread. A body of bytes goes as it is, and anything else as JSON."""
        response = None
        try:
            with httpx2.stream(
                method,
                self.url + path,
                content=body if body is None or isinstance(body, bytes) else msgspec.json.encode(body),
                headers={"Authorization": f"Bearer {self.token}"} if self.token else {},
                timeout=_PATIENCE_SECONDS,
                follow_redirects=True,
                verify=_certificates(),
                proxy=http_proxy(self.url),
                trust_env=False,
            ) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            failure = "the download broke off from" if response else "can't reach a Parley server at"
            raise Refusal("unavailable", f"{failure} {self.url}: {error}") from None

    def _refusal(self, response: httpx2.Response) -> Refusal:
        try:
            problem = msgspec.json.decode(response.read(), type=Problem)
        except msgspec.DecodeError:
            status = f"{response.status_code} {response.reason_phrase}"
            return Refusal("unavailable", f"{self.url} answered {status}")
        return relayed(problem.code, problem.message)


@cache
def _certificates() -> ssl.SSLContext:
    """The same that the SDK's WebSocket trusts."""
    return ssl.create_default_context()


def host_token_file() -> Path:
    return home() / "host-token"


def host_token(create: bool = False) -> str:
    token = os.environ.get("PARLEY_HOST_TOKEN")
    if not token and (create or host_token_file().exists()):
        token = remembered_secret(host_token_file())
    if not token:
        raise Refusal(
            "unauthorized", "no host token: set PARLEY_HOST_TOKEN, or run this where the server runs"
        )
    return token


def as_host(server: str) -> Api:
    return Api(server, host_token())


def as_reader(server: str) -> Api:
    """As the host, where this machine has that server's token. One's own is never sent to somebody else's."""
    if is_local(server) or os.environ.get("PARLEY_HOST_TOKEN"):
        with suppress(Refusal):
            return as_host(server)
    return Api(server)
