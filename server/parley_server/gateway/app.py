"""The ASGI application."""

from collections.abc import Iterable
from functools import partial
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Match, Route
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

from parley_protocol.errors import Refusal
from parley_server.gateway.play import BotSession
from parley_server.gateway.routes import routers
from parley_server.gateway.routes.pages import missing_page
from parley_server.gateway.routing import Call, Endpoint, Router, error_response
from parley_server.gateway.services import Services
from parley_server.gateway.watch import Spectator

# The quickest. Records repeat themselves so much that it does nearly as well as the best.
_COMPRESSION = 1
_SOCKETS: dict[str, type[BotSession | Spectator]] = {"/play": BotSession, "/watch": Spectator}


def build_app(services: Services, extra_routers: Iterable[Router]) -> ASGIApp:
    endpoints = [endpoint for router in (*extra_routers, *routers()) for endpoint in router.endpoints]

    async def respond(endpoint: Endpoint, request: Request) -> Response:
        response = await endpoint.respond(Call(request, services))
        response.headers.setdefault("x-content-type-options", "nosniff")
        services.metrics.requests.labels(endpoint.method, endpoint.path, response.status_code).inc()
        return response

    async def no_such_route(request: Request, error: Exception) -> Response:
        status = error.status_code if isinstance(error, HTTPException) else 404
        wants_page = request.method == "GET" and "text/html" in request.headers.get("accept", "")
        if wants_page and not request.url.path.startswith("/api/"):
            return _for_a_person(request, routes)
        message = f"there is no {request.method} {request.url.path[:200]}; /docs lists the routes"
        return error_response(Refusal("not_found", message), status)

    routes = [Route(each.path, partial(respond, each), methods=[each.method]) for each in endpoints]
    compression = Middleware(GZipMiddleware, compresslevel=_COMPRESSION)
    app = Starlette(routes=routes, middleware=[compression])
    app.add_exception_handler(HTTPException, no_such_route)
    # Its redirects would name the address behind a proxy.
    app.router.redirect_slashes = False
    app.state.endpoints = endpoints

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        # Every frame would resume each layer of middleware, and none of them applies to a socket.
        if scope["type"] == "websocket" and scope["path"] in _SOCKETS:
            await _SOCKETS[scope["path"]](WebSocket(scope, receive, send), services).serve()
        else:
            await app(scope, receive, send)

    return dispatch


def _for_a_person(request: Request, routes: Iterable[Route]) -> Response:
    """The same address without its trailing slash, if there is such a route, or else a page that says so."""
    scope, query = request.scope, request.url.query
    path = scope["path"].rstrip("/")
    if any(route.matches({**scope, "path": path})[0] == Match.FULL for route in routes):
        return RedirectResponse(quote(path) + (query and f"?{query}"))
    return missing_page()
