"""One HTML file that holds its data and the pages' own modules, styles and fonts, so it needs no server."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import msgspec

import parley_server
from parley_protocol.game import AnyGame

_PAGES, _OWN = Path(parley_server.__file__).parent / "web", Path(__file__).parent / "web"
# Modules keep the addresses that a server gives them, under a name that can't be fetched.
_STATIC = "https://parley.invalid/static/"
_MAIN = f"{_STATIC}report/main.js"
_IMPORT = re.compile(r"""(\b(?:from|import)\s*\(?\s*)(["'])([./][^"'\n]*)\2""")
_FILE_BESIDE = re.compile(r"""new URL\((["'])([^"'\n]+\.svg)\1,\s*import\.meta\.url\)""")
_CSS_URL = re.compile(r"""url\((["']?)([^"')]+)\1\)""")
_MEDIA_TYPES = {".js": "text/javascript", ".svg": "image/svg+xml", ".woff2": "font/woff2"}
_OTHER_SOURCES = "style-src 'unsafe-inline'; font-src data:; img-src data:"
_LICENCES = ("preact", "htm", "inter", "noto-emoji")


def standalone_page(data: dict[str, Any], games: Iterable[AnyGame | None]) -> str:
    files = _files_in(_PAGES, _STATIC) | _files_in(_OWN, f"{_STATIC}report/")
    linked = re.findall(r'rel="stylesheet" href="([^"]+)"', (_PAGES / "index.html").read_text("utf-8"))
    sheets = [
        urljoin(_STATIC, each) for each in (*linked, "pages/tournament/tournament.css", "report/report.css")
    ]
    renderers = {}
    for game in games:
        if game and game.renderer and game.renderer.is_file() and game.name not in renderers:
            folder, address = game.renderer.parent, f"{_STATIC}games/{game.name}/"
            renderers[game.name] = address + game.renderer.name
            own = (
                _files_in(folder, address) if folder.name == "web" else {renderers[game.name]: game.renderer}
            )
            sheets += [each for each in own if each.endswith(".css")]
            files |= own
    scripts = {
        "importmap": _json({"imports": _modules([_MAIN, *renderers.values()], files)}),
        "module": f'import "{_MAIN}";',
    }
    allowed = " ".join(
        f"'sha256-{_base64(hashlib.sha256(each.encode()).digest())}'" for each in scripts.values()
    )
    policy = f"default-src 'none'; script-src data: {allowed}; {_OTHER_SOURCES}"
    licences = "\n".join((_PAGES / "vendor" / f"LICENSE-{each}.txt").read_text("utf-8") for each in _LICENCES)
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>Parley</title>',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="content-security-policy" content="{policy}">',
            f"<style>{''.join(_stylesheet(each, files) for each in sheets)}</style>",
            f'<script type="application/json" id="data">{_json(data | {"renderers": renderers})}</script>',
            *(f'<script type="{kind}">{text}</script>' for kind, text in scripts.items()),
            "<body><noscript>This report needs JavaScript.</noscript>",
            f"<template>The licences of Preact, htm, Inter and Noto Emoji:\n{escape(licences)}</template>\n",
        ]
    )


def _files_in(folder: Path, address: str) -> dict[str, Path]:
    return {address + file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*.*"))}


def _modules(wanted: list[str], files: dict[str, Path]) -> dict[str, str]:
    """These and all that they import, by address. Inside a `data:` URL, no address may be relative."""
    modules: dict[str, str] = {}

    def absolute(found: re.Match[str]) -> str:
        if (target := urljoin(address, found[3])) not in files:
            return found[0]
        wanted.append(target)
        return f'{found[1]}"{target}"'

    while wanted:
        if (address := wanted.pop()) not in modules:
            text = _IMPORT.sub(absolute, files[address].read_text("utf-8"))
            text = _FILE_BESIDE.sub(lambda found: f'new URL("{_inlined(address, found[2], files)}")', text)
            modules[address] = _data_url(".js", text.replace("import.meta.url", f'"{address}"').encode())
    return modules


def _stylesheet(address: str, files: dict[str, Path]) -> str:
    text = files[address].read_text("utf-8")
    return _CSS_URL.sub(lambda found: f'url("{_inlined(address, found[2], files)}")', text)


def _inlined(address: str, link: str, files: dict[str, Path]) -> str:
    file = files.get(urljoin(address, link))
    return _data_url(file.suffix, file.read_bytes()) if file and file.suffix in _MEDIA_TYPES else link


def _data_url(suffix: str, content: bytes) -> str:
    return f"data:{_MEDIA_TYPES[suffix]};base64,{_base64(content)}"


def _base64(content: bytes) -> str:
    return b64encode(content).decode()


def _json(value: Any) -> str:
    """No text in it can end its script element."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")
