"""The server itself: its metrics and health, its API's description, its host's sign-in and its package."""

import asyncio
from functools import lru_cache

from msgspec import Struct
from prometheus_client.exposition import choose_encoder
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, Response

from parley_protocol.errors import Refusal
from parley_server.gateway.openapi import Json, openapi
from parley_server.gateway.reference import reference_page
from parley_server.gateway.routing import Call, Router, json_response
from parley_server.gateway.wheel import wheel, wheel_name

router = Router()


@router.route("GET", "/metrics")
async def get_metrics(call: Call) -> Response:
    metrics, node = call.services.metrics, call.services.node
    tournaments = node.referee.tournaments.values()
    metrics.bots.set(len(call.services.bots.by_name))
    metrics.spectators.set(call.services.sockets["spectators"])
    metrics.live_matches.set(sum(len(each.matches.live) for each in tournaments))
    metrics.stalled.set(call.services.trouble is not None)
    metrics.nodes.set(call.services.cluster.size if call.services.cluster else 1)
    metrics.tournaments.clear()
    for each in tournaments:
        metrics.tournaments.labels(each.state.kind, each.state.status).inc()
    encode, media_type = choose_encoder(call.request.headers.get("accept", ""))
    return Response(encode(metrics.registry), media_type=media_type)


@router.route("GET", "/openapi.json")
async def get_openapi(call: Call) -> Response:
    return json_response(await asyncio.to_thread(_document, call.request.app))


@router.route("GET", "/docs")
async def get_docs(call: Call) -> Response:
    page = reference_page(await asyncio.to_thread(_document, call.request.app))
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    return HTMLResponse(page, headers={"content-security-policy": policy})


@lru_cache(maxsize=1)
def _document(app: Starlette) -> Json:
    return openapi(app.state.endpoints)


class Health(Struct):
    status: str


@router.route("GET", "/api/health")
async def health(call: Call) -> Health:
    """200 when the server is ready, 503 while it can't use its database or its bus."""
    if trouble := call.services.trouble:
        raise Refusal("unavailable", trouble)
    return Health("ok")


class Host(Struct):
    host: bool = True


@router.route("GET", "/api/host", host_only=True)
async def check_host_token(call: Call) -> Host:
    """Succeeds only with the host token, and changes nothing."""
    return Host()


class SignInCode(Struct):
    code: str


class HostToken(Struct):
    token: str


@router.route("POST", "/api/host/sign-in")
async def sign_in(call: Call, body: SignInCode) -> HostToken:
    """Trade the code in the link that `parley serve` printed for the host token. It works once."""
    return HostToken(call.services.identities.host_token_for(body.code))


class SandboxStatus(Struct):
    warning: str | None


@router.route("GET", "/api/host/sandbox", host_only=True)
async def get_sandbox(call: Call) -> SandboxStatus:
    """Why this server's own worker can't run uploads, if it can't."""
    return SandboxStatus(await asyncio.to_thread(call.services.upload_warning))


@router.route("GET", "/install/{name}")
async def get_wheel(call: Call, name: str) -> Response:
    """This server's version of Parley, for `pip install`."""
    if name != wheel_name():
        raise Refusal("not_found", f"this server has only /install/{wheel_name()}")
    return Response(await asyncio.to_thread(wheel), media_type="application/zip")
