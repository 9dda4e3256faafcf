"""The routes behind the pages. These need no browser."""

import re
from pathlib import Path

import pytest

import parley_server

WEB = Path(parley_server.__file__).parent / "web"


async def test_every_page_is_served_under_a_strict_policy(live):
    for path in ("/", "/tournaments/t", "/tournaments/t/projector", "/matches/t.0", "/play", "/host"):
        response = await live.http.get(path)
        policy = response.headers["content-security-policy"]
        assert response.headers["content-type"].startswith("text/html")
        assert "default-src 'none'" in policy
        assert set(re.findall(r" ([^ ;]+)(?=;|$)", policy)) == {"'self'", "'none'"}


async def test_a_file_has_its_type_and_is_sent_once(live):
    types = {"main.js": "text/javascript", "styles/base.css": "text/css", "vendor/inter.woff2": "font/woff2"}
    for name, media_type in types.items():
        first = await live.http.get(f"/static/{name}")
        again = await live.http.get(f"/static/{name}", headers={"if-none-match": first.headers["etag"]})
        assert first.headers["content-type"].partition(";")[0] == media_type
        assert first.content == (WEB / name).read_bytes()
        assert (again.status_code, again.content) == (304, b"")


@pytest.mark.parametrize(
    "path",
    [
        "static/..%2Farena.py",
        "static/lib",
        "static/%00",
        "static/games/split/../game.py",
        "static/games/chess/view.js",
    ],
)
async def test_nothing_else_is_served(live, path):
    response = await live.http.get(f"/{path}")
    assert (response.status_code, response.json()["code"]) == (404, "not_found")


async def test_the_catalog_offers_each_game_its_own_bots(live):
    catalog = await live.get("/api/catalog")
    bots = {each["name"]: set(each["bots"]) for each in catalog["rule_sets"]}
    assert {"thirds", "strategist", "random"} <= bots["challenge"] == bots["items"]
    assert {"delegate", "mediator", "gemini-mediator"} <= bots["council"]
    assert bots["challenge"] & bots["council"] == {"random"}
    assert {each["name"]: each["endless"] for each in catalog["formats"]}["ladder"] is True
