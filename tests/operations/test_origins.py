"""A page on another origin can't drive host routes or spend the key."""

import pytest

from parley_server.gateway.routing import Call, Router
from tests.support.live import HOST, live_server

probe = Router()


@probe.route("GET", "/api/may-spend")
async def may_spend(call: Call) -> bool:
    return call.may_spend_key


async def create_from(live, **headers):
    return (await live.http.post("/api/tournaments", json={"id": "t"}, headers=HOST | headers)).status_code


@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://[", "http://127.0.0.1:1"])
async def test_a_foreign_page_changes_nothing_even_with_the_token(live, origin):
    assert await create_from(live, origin=origin) == 403
    assert await create_from(live, origin=live.url) == 201


async def test_a_foreign_name_that_points_at_this_machine_is_still_foreign(live):
    assert await create_from(live, origin="http://other.example", host="other.example") == 403
    assert await create_from(live, origin="http://localhost:9", host="localhost:9") == 201


async def test_no_reply_lets_a_foreign_page_read_it(live):
    asking = {"origin": "https://other.example", "access-control-request-method": "POST"}
    for method in ("GET", "OPTIONS"):
        reply = await live.http.request(method, "/api/tournaments", headers=asking)
        assert not any(name.startswith("access-control") for name in reply.headers)


async def test_behind_a_proxy_the_public_url_is_the_servers_own_origin(tmp_path):
    async with live_server(tmp_path / "db", public_url="https://arena.example") as live:
        assert await create_from(live, origin="https://other.example") == 403
        assert await create_from(live, origin="https://arena.example") == 201


@pytest.mark.parametrize(
    ("public_url", "headers", "allowed"),
    [
        (None, {}, True),
        (None, {"x-forwarded-for": "192.0.2.7"}, False),
        (None, {"origin": "https://other.example"}, False),
        ("https://arena.example", {}, False),
        ("https://arena.example", HOST, True),
    ],
)
async def test_only_the_host_may_spend_the_key(tmp_path, public_url, headers, allowed):
    async with live_server(tmp_path / "db", public_url=public_url, routers=[probe]) as live:
        assert (await live.http.get("/api/may-spend", headers=headers)).json() is allowed


async def test_an_outsider_cannot_practise_against_a_house_bot_that_calls_a_model(tmp_path):
    async with live_server(tmp_path / "db", public_url="https://arena.example") as live:
        bot = await live.raw_bot("ada", join=None)
        await bot.send(type="practice", game="council", against="gemini-delegate")
        assert "on the host's key" in (await bot.expect("error"))["message"]
        await bot.send(type="practice", against="thirds")
        await bot.expect("joined")
