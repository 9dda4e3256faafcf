"""What operators and client authors read: metrics, and the API's own description."""

import asyncio
from functools import lru_cache

from prometheus_client.exposition import choose_encoder
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, Response

from parley_server.gateway.openapi import Json, openapi
from parley_server.gateway.reference import reference_page
from parley_server.gateway.routing import Call, Router, json_response

router = Router()


@router.route("GET", "/metrics")
async def get_metrics(call: Call) -> Response:
    metrics, node = call.services.metrics, call.services.node
    tournaments = node.referee.tournaments.values()
    metrics.bots.set(len(call.services.bots.by_name))
    metrics.spectators.set(call.services.feeds.sockets)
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
