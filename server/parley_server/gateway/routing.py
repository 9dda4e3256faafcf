"""HTTP routes as typed functions. Their annotations drive decoding, and the OpenAPI document."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from inspect import signature
from typing import Any, ParamSpec, TypeVar, get_type_hints

import msgspec
from msgspec import Struct
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from parley_protocol import frames, limits
from parley_protocol.errors import Problem, Refusal
from parley_protocol.names import parse_match_id
from parley_server.accounts.identities import Caller
from parley_server.gateway.services import Services
from parley_server.referee import requests
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.requests import Reply, queries
from parley_server.runtime.tournaments import unpublished
from parley_server.store import StoreError

P = ParamSpec("P")
logger = logging.getLogger(__name__)
Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])

BODY_SECONDS = 60.0
_OF_A_TOURNAMENT = ("/api/tournaments/{id}", "/api/matches/{id}")
_STATUS = {
    "unauthorized": 401,
    "forbidden": 403,
    "unpublished": 403,
    "not_found": 404,
    "conflict": 409,
    "closed": 409,
    "set_aside": 409,
    "too_large": 413,
    "rate_limited": 429,
    "unavailable": 503,
}


class NameQuery(Struct):
    name: str | None = None
    """Needed only if several names share the token."""


@dataclass(frozen=True)
class Call:
    request: Request
    services: Services
    raw_body: bytearray = field(default_factory=bytearray)
    """What `read_body` has read."""

    @property
    def token(self) -> str:
        scheme, _, token = self.request.headers.get("authorization", "").partition(" ")
        return token.strip() if scheme.lower() == "bearer" else ""

    @property
    def is_host(self) -> bool:
        return self.services.identities.is_host(self.token)

    @property
    def may_spend_key(self) -> bool:
        return self.is_host or not self.services.is_outsider(self.request)

    @property
    def tournament(self) -> str:
        """The one that the path names, by its own id or by a match's."""
        id: str = self.request.path_params["id"]
        return parse_match_id(id)[0] if self.request.scope["path"].startswith("/api/matches/") else id

    async def ask(self, request: requests.Request[P, Reply], /, *args: P.args, **kwargs: P.kwargs) -> Reply:
        return await self.services.tournaments.ask(self.tournament, request, *args, **kwargs)

    async def recorder(self) -> Recorder:
        return await self.services.tournaments.recorder(self.tournament)

    async def entrant(self, name: str | None) -> Caller:
        return await self.services.identities.identify_in(self.tournament, self.token, name)

    async def may_read(self) -> bool:
        """False only for a finished lesson that is unpublished, and is not the caller's."""
        if self.is_host:
            return True
        holders = await self.services.identities.holders_in(self.tournament, self.token)
        return await self.ask(queries.may_read, {each.name: each.since for each in holders})

    async def read_body(self, limit: int) -> bytes:
        body = self.raw_body
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for chunk in self.request.stream():
                    body += chunk
                    if len(body) > limit:
                        raise Refusal("too_large", f"a body may have {limit:,} bytes at most")
        except TimeoutError:
            raise Refusal("bad_message", f"a body must arrive within {BODY_SECONDS:g} seconds") from None
        return bytes(body)


@dataclass
class Endpoint:
    """A handler takes the `Call`, and by name whichever it needs of these.

    They are its path's parameters, a typed `body` and `query`, and the entrant who is the `caller`.
    """

    method: str
    path: str
    handler: Callable[..., Awaitable[Any]]
    host_only: bool = False
    for_anyone: bool = False
    """It shows nothing of a private lesson. Any other read of a tournament or a match is guarded."""
    status: int = 200
    body_bytes: int = limits.BODY_BYTES

    def __post_init__(self) -> None:
        self._wanted = signature(self.handler).parameters
        self.types = get_type_hints(self.handler, include_extras=True)
        if "caller" in self.types:
            self.types.setdefault("query", NameQuery)

    async def respond(self, call: Call) -> Response:
        try:
            self._guard(call)
            reply = await self.handler(call, **await self._inputs(call))
            # Afterwards, since the lesson may have finished meanwhile.
            is_guarded = self.method == "GET" and self.path.startswith(_OF_A_TOURNAMENT)
            if is_guarded and not (self.for_anyone or await call.may_read()):
                raise unpublished(call.tournament)
        except Refusal as refusal:
            return error_response(refusal)
        except StoreError as error:
            logger.error("%s", error)
            return error_response(Refusal("unavailable", "the server can't reach its database; see its log"))
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception:
            logger.exception("%s %s failed", self.method, self.path)
            bug = Refusal("unavailable", "the server hit a bug; its log has the details")
            return error_response(bug, 500)
        return reply if isinstance(reply, Response) else json_response(reply, self.status)

    def _guard(self, call: Call) -> None:
        if self.method != "GET" and call.services.is_foreign_page(call.request):
            advice = "behind a proxy, start the server with --public-url"
            raise Refusal("forbidden", f"a page from another origin may not change anything here; {advice}")
        if self.host_only and not call.is_host:
            raise Refusal("unauthorized", "this needs the host token, as `Authorization: Bearer TOKEN`")

    async def _inputs(self, call: Call) -> dict[str, Any]:
        inputs = dict(call.request.path_params)
        if "body" in self.types:
            body = await call.read_body(self.body_bytes)
            wants_bytes = self.types["body"] is bytes
            inputs["body"] = body if wants_bytes else frames.decode(body or b"{}", self.types["body"])
        if "query" in self.types:
            given = {key: value for key, value in call.request.query_params.items() if value}
            try:
                inputs["query"] = msgspec.convert(given, self.types["query"], strict=False)
            except msgspec.ValidationError as error:
                raise Refusal("bad_message", f"query: {error}") from None
        if "caller" in self.types:
            inputs["caller"] = await call.entrant(inputs["query"].name)
        return {name: value for name, value in inputs.items() if name in self._wanted}


@dataclass
class Router:
    endpoints: list[Endpoint] = field(default_factory=list)

    def route(self, method: str, path: str, **options: Any) -> Callable[[Handler], Handler]:
        """A decorator for a handler. The options are those of `Endpoint`."""

        def register(handler: Handler) -> Handler:
            self.endpoints.append(Endpoint(method, path, handler, **options))
            return handler

        return register


def download_headers(filename: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{filename}"', "cache-control": "no-store"}


def json_response(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, {"cache-control": "no-store"}, "application/json")


def error_response(refusal: Refusal, status: int | None = None) -> Response:
    return json_response(Problem(refusal.code, refusal.message), status or _STATUS.get(refusal.code, 400))
