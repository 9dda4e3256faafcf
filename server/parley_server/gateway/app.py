"""The ASGI application."""

from collections.abc import Iterable
from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

from parley_protocol.errors import Refusal
from parley_server.gateway.play import BotSession
from parley_server.gateway.routes import routers
from parley_server.gateway.routing import Call, Endpoint, Router, error_response
from parley_server.gateway.services import Services


def build_app(services: Services, extra_routers: Iterable[Router]) -> ASGIApp:
    endpoints = [endpoint for router in (*routers(), *extra_routers) for endpoint in router.endpoints]

    async def respond(endpoint: Endpoint, request: Request) -> Response:
        response = await endpoint.respond(Call(request, services))
        response.headers.setdefault("x-content-type-options", "nosniff")
        services.metrics.requests.labels(endpoint.method, endpoint.path, response.status_code).inc()
        return response

    routes: list[BaseRoute] = [WebSocketRoute("/watch", services.feeds.serve)]
    routes += [Route(each.path, partial(respond, each), methods=[each.method]) for each in endpoints]
    app = Starlette(routes=routes, exception_handlers={HTTPException: _no_such_route})
    # Its redirects would name the address behind a proxy.
    app.router.redirect_slashes = False
    app.state.endpoints = endpoints

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        # Every frame would resume each layer of middleware, and none of them applies to a bot.
        if scope["type"] == "websocket" and scope["path"] == "/play":
            await BotSession(WebSocket(scope, receive, send), services).serve()
        else:
            await app(scope, receive, send)

    return dispatch


async def _no_such_route(request: Request, error: Exception) -> Response:
    status = error.status_code if isinstance(error, HTTPException) else 404
    message = f"there is no {request.method} {request.url.path[:200]}; /docs lists the routes"
    return error_response(Refusal("not_found", message), status)
