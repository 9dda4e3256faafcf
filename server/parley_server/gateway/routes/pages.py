"""The web pages. Every page is the same shell, whose script picks a module by the path."""

import hashlib
from functools import cache
from pathlib import Path
from urllib.parse import quote

from starlette.responses import RedirectResponse, Response

from parley_protocol.errors import Refusal
from parley_protocol.game import AnyGame
from parley_protocol.names import is_tournament_id
from parley_server.gateway.routing import Call, Router

router = Router()

_WEB = Path(__file__).parents[2] / "web"
_PAGES = (
    "/",
    "/tournaments/{id}",
    "/tournaments/{id}/projector",
    "/tournaments/{id}/bot",
    "/tournaments/{id}/debrief",
    "/matches/{id}",
    "/play",
    "/enter",
    "/host",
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


async def page(call: Call) -> Response:
    """A web page."""
    return _file_response(call, _WEB / "index.html", _MEDIA_TYPES[".html"])


for _path in _PAGES:
    router.route("GET", _path)(page)


@router.route("GET", "/join/{id}")
async def join_page(call: Call, id: str) -> Response:
    """A person's seat. Phones capitalise what is typed, so the id may be in another case."""
    if not (is_tournament_id(id) and await call.services.store.exists(id)):
        alike = [
            each.id for each in await call.services.tournaments.summaries() if each.id.lower() == id.lower()
        ]
        if len(alike) == 1:
            return RedirectResponse(f"/join/{alike[0]}")
    return await page(call)


def add_service_pages(service: Router, name: str, folder: Path, *paths: str) -> None:
    """Serve the shell at these paths, and the folder's files under `/static/services/NAME/`."""

    async def service_file(call: Call, file: str) -> Response:
        """A script or stylesheet of a service's pages."""
        return _static_response(call, folder, file)

    service.route("GET", f"/static/services/{name}/{{file:path}}")(service_file)
    for path in paths:
        service.route("GET", path)(page)


def missing_page() -> Response:
    """The shell's script finds no page for the path, and says so."""
    return Response((_WEB / "index.html").read_bytes(), 404, _HEADERS, _MEDIA_TYPES[".html"])


@router.route("GET", "/static/games/{game}/{name:path}")
async def game_file(call: Call, game: str, name: str) -> Response:
    """A script, stylesheet, image or font from a game's own `web` folder. `GAME~2` is a second try."""
    found = call.services.plugins.game_called(game.partition("~")[0])
    return _static_response(call, _web_folder(found) if found else None, name)


@router.route("GET", "/static/{name:path}")
async def static_file(call: Call, name: str) -> Response:
    """A script, stylesheet, image or font of the pages."""
    return _static_response(call, _WEB, name)


@router.route("GET", "/renderers/{name}.js")
async def renderer(call: Call, name: str) -> Response:
    """The ES module with which a rule set's game draws its matches."""
    game = call.services.plugins.games.load(name).game
    file = game.renderer
    if file is None:
        raise Refusal("not_found", f"{name} has no renderer of its own")
    if not file.is_file():
        raise Refusal("not_found", f"the renderer of {name}, {file.name}, is missing from its package")
    if _web_folder(game):
        # Its own imports are relative to its place in that folder.
        return RedirectResponse(renderer_path(name, game) or "")
    return _file_response(call, file, _MEDIA_TYPES[".js"])


def renderer_path(rule_set: str, game: AnyGame) -> str | None:
    if game.renderer and _web_folder(game):
        return f"/static/games/{quote(game.name)}/{quote(game.renderer.name)}"
    return f"/renderers/{quote(rule_set)}.js" if game.renderer else None


def _web_folder(game: AnyGame) -> Path | None:
    return game.renderer.parent if game.renderer and game.renderer.parent.name == "web" else None


def _static_response(call: Call, folder: Path | None, name: str) -> Response:
    file = _static_files(folder).get(name) if folder else None
    if file is None:
        raise Refusal("not_found", f"there is no file {name[:200]!r}")
    return _file_response(call, file, _MEDIA_TYPES[file.suffix])


@cache
def _static_files(folder: Path) -> dict[str, Path]:
    files = (file for file in folder.rglob("*") if file.suffix in _MEDIA_TYPES)
    return {file.relative_to(folder).as_posix(): file for file in files}


def _file_response(call: Call, file: Path, media_type: str) -> Response:
    content = file.read_bytes()
    headers = {**_HEADERS, "etag": f'"{hashlib.sha256(content).hexdigest()[:32]}"'}
    if headers["etag"] in call.request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=media_type)
