"""The log and `/metrics`."""

import json

import pytest
from websockets.exceptions import ConnectionClosed

from parley_bots.classic import linear, thirds
from parley_server.gateway.routing import Call, Router
from tests.support.live import Remote, live_server, token_of, until
from tests.support.metrics import scrape

FORGERY = "x\n2030-01-01T00:00:00.000Z ERROR forged \x1b[2J\x9b\u202e [bold]"


async def eventful_log(processes, *flags):
    server = processes.serve(*flags)
    async with Remote(server.url) as remote:
        await remote.create()
        ada = await remote.raw_bot("ada lovelace")
        await ada.send(type="practice", against="thirds")
        practice = (await ada.expect("joined"))["tournament"]
        await remote.control("disqualify", name="ada lovelace", reason=FORGERY)
        stranger = await remote.wire()
        await stranger.send(type="hello", protocol=1, name=FORGERY, token=token_of("eve"))
        await stranger.expect("error")
        await stranger.socket.send(b"\xff", text=True)
        with pytest.raises(ConnectionClosed):
            await stranger.receive()
    server.terminate()
    server.wait()
    log = (processes.folder / "server.log").read_text()
    assert practice not in log and "token-for-tests" not in log and "Traceback" not in log
    assert log.replace("\n", "").isprintable()
    return log.splitlines()


async def test_the_json_log_has_one_object_for_each_event(processes):
    lines = [json.loads(line) for line in await eventful_log(processes, "--log-format", "json")]
    events = {line["event"]: line for line in lines}
    assert {"server started", "create", "bot connected", "join", "bot disconnected"} <= events.keys()
    assert (events["disqualify"]["subject"], events["disqualify"]["reason"]) == ("ada lovelace", FORGERY)
    assert (events["sign-in refused"]["level"], events["sign-in refused"]["bot"]) == ("warning", FORGERY)


async def test_text_from_outside_cannot_forge_a_line_of_the_text_log(processes):
    lines = await eventful_log(processes)
    assert not any(line.startswith("2030-01-01") for line in lines)
    assert any(line.endswith(' INFO    join tournament=t subject="ada lovelace"') for line in lines)


async def test_metrics_count_what_was_played_and_name_nothing(live):
    await live.play_out({"ada": linear, "bob": thirds}, "private-id", matches_per_pair=6)
    records = await live.matches("private-id")
    await live.create(matches_per_pair=2)
    _ = await live.raw_bot("cy"), await live.raw_bot("di"), await live.wire("/watch")
    await live.control("start")

    async def settled():
        values = await scrape(live)
        moves = sum(len(record["turns"]) for record in records)
        return (values["parley_moves_received_total"], values["parley_bots_connected"]) == (
            moves,
            2,
        ) and values

    values = await until(settled)
    assert sum(value for name, value in values.items() if "matches_finished_total" in name) == 6
    assert (values["parley_matches_live"], values["parley_spectators_connected"]) == (2, 1)
    assert values["parley_tournaments tournament running"] == values["parley_nodes"] == 1
    assert values["parley_http_requests_total POST /api/tournaments/{id}/start 200"] == 2
    assert values["parley_commit_seconds_count"] > 0
    assert not any("private-id" in name or "ada" in name for name in values)


async def test_a_bug_in_a_route_is_logged_and_its_text_is_kept_from_the_caller(tmp_path, caplog):
    router = Router()

    @router.route("GET", "/api/buggy")
    async def buggy(call: Call) -> None:
        raise KeyError("a private value")

    async with live_server(tmp_path / "db", routers=[router]) as live:
        reply = await live.http.get("/api/buggy")
    assert (reply.status_code, reply.json()["code"]) == (500, "unavailable")
    assert "a private value" in caplog.text and "a private value" not in reply.text
