"""The HTTP API, as the commands call it."""

import os
import urllib.error
import urllib.request
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

import msgspec
import typer

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_sdk.address import http_url, is_local
from parley_sdk.tokens import home, remembered_secret

T = TypeVar("T")

ServerOption = Annotated[str, typer.Option("--server", envvar="PARLEY_SERVER", help="The server's address.")]


class _Problem(msgspec.Struct):
    code: str
    message: str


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
    if len(token) < limits.TOKEN_MIN_LENGTH and create:
        print(f"Warning: the host token should have {limits.TOKEN_MIN_LENGTH} characters or more.")
    return token


def route(*segments: str) -> str:
    return "/api/" + "/".join(quote(segment, safe="") for segment in segments)


class Api:
    def __init__(self, server: str, token: str | None = None) -> None:
        self.url = http_url(server)
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({} if is_local(server) else None)
        )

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

    def open(self, method: str, path: str, body: Any = None) -> HTTPResponse:
        """A body of bytes goes as it is, and anything else as JSON."""
        data = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        request = urllib.request.Request(self.url + path, data, self._headers, method=method)
        try:
            response: HTTPResponse = self._opener.open(request, timeout=120)
        except urllib.error.HTTPError as error:
            try:
                problem = msgspec.json.decode(error.read(), type=_Problem)
            except msgspec.DecodeError:
                raise Refusal("unavailable", f"{self.url} answered {error.code} {error.reason}") from None
            raise Refusal(problem.code, problem.message) from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise Refusal("unavailable", f"can't reach a Parley server at {self.url}: {cause}") from None
        return response
