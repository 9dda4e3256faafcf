"""The web pages. Every page is the same shell, whose script picks a module by the path."""

import hashlib
from functools import cache
from pathlib import Path

from starlette.responses import Response

from parley_protocol.errors import Refusal
from parley_server.gateway.routing import Call, Router

router = Router()

_WEB = Path(__file__).parents[2] / "web"
_PAGES = (
    "/",
    "/tournaments/{id}",
    "/tournaments/{id}/projector",
    "/tournaments/{id}/bot",
    "/matches/{id}",
    "/play",
    "/enter",
    "/host",
    "/council",
)
# Not `mimetypes`: some Windows registries call a script text/plain, and browsers then refuse to run it.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}
_HEADERS = {
    "cache-control": "no-cache",
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


async def page(call: Call, id: str = "") -> Response:
    """A web page."""
    return _file_response(call, _WEB / "index.html", _MEDIA_TYPES[".html"])


for _path in _PAGES:
    router.route("GET", _path)(page)


@router.route("GET", "/static/{name:path}")
async def static_file(call: Call, name: str) -> Response:
    """A script, stylesheet, image or font of the pages."""
    file = _static_files().get(name)
    if file is None:
        raise Refusal("not_found", f"there is no file {name[:200]!r}")
    return _file_response(call, file, _MEDIA_TYPES[file.suffix])


@router.route("GET", "/renderers/{name}.js")
async def renderer(call: Call, name: str) -> Response:
    """The ES module with which a rule set's game draws its matches."""
    file = call.services.plugins.games.load(name).game.renderer
    if file is None:
        raise Refusal("not_found", f"{name} has no renderer of its own")
    if not file.is_file():
        raise Refusal("not_found", f"the renderer of {name}, {file.name}, is missing from its package")
    return _file_response(call, file, _MEDIA_TYPES[".js"])


@cache
def _static_files() -> dict[str, Path]:
    return {
        file.relative_to(_WEB).as_posix(): file for file in _WEB.rglob("*") if file.suffix in _MEDIA_TYPES
    }


def _file_response(call: Call, file: Path, media_type: str) -> Response:
    content = file.read_bytes()
    headers = {**_HEADERS, "etag": f'"{hashlib.sha256(content).hexdigest()[:32]}"'}
    if headers["etag"] in call.request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=media_type)
