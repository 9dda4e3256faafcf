"""Past a limit comes a clear refusal, and everyone else plays on."""

import asyncio
import gc
import json
import re
import socket
import weakref
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from parley_bots.classic import linear, thirds
from parley_protocol import limits
from parley_server.gateway import listener, routing
from tests.support.live import HOST, Wire, live_server, token_of, until


async def assert_others_can_play(live):
    info = await live.play_out({"una": linear, "vic": thirds}, "others", matches_per_pair=2)
    assert (info["status"], info["played"]) == ("finished", 2)


async def last_words(wire):
    """Everything that the server says before it hangs up."""
    said = []
    with pytest.raises(ConnectionClosed):
        while True:
            said.append(await wire.receive())
    return said


async def raw_stream(live):
    address = urlsplit(live.url)
    return await asyncio.open_connection(address.hostname, address.port)


def test_the_docs_state_every_limit():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text("utf-8")
    stated = {}
    for name, figure, unit in re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+)( [MK]iB)?", page, re.MULTILINE):
        stated[name] = int(figure.replace(",", "")) << {" MiB": 20, " KiB": 10, "": 0}[unit]
    enforced = {
        name: value
        for module in (limits, listener, routing)
        for name, value in vars(module).items()
        if re.fullmatch("[A-Z][A-Z_]+", name) and isinstance(value, int | float)
    }
    assert stated == enforced


async def test_a_frame_at_the_limit_is_read_and_a_longer_one_closes_the_connection(live):
    bot = await live.raw_bot("ada", join=None)
    await bot.socket.send('{"type":"join","tournament":"none"}'.ljust(limits.FRAME_BYTES))
    assert (await bot.expect("error"))["code"] == "not_found"
    # The header alone: the refusal must not wait for the payload.
    bot.socket.transport.write(b"\x81\xff" + (limits.FRAME_BYTES + 1).to_bytes(8) + b"mask")
    assert await last_words(bot) == []
    assert bot.socket.close_code == 1009
    assert str(limits.FRAME_BYTES) in bot.socket.close_reason
    await assert_others_can_play(live)


async def test_a_body_at_the_limit_is_read_and_a_longer_one_is_refused(live):
    async def post(size):
        return await live.http.post("/api/tournaments", content=b'{"id":"t"}'.ljust(size), headers=HOST)

    refused = await post(limits.BODY_BYTES + 1)
    assert (refused.status_code, refused.json()["code"]) == (413, "too_large")
    assert (await post(limits.BODY_BYTES)).status_code == 201


async def test_a_body_that_never_comes_is_refused(live, monkeypatch):
    monkeypatch.setattr(routing, "BODY_SECONDS", 0.05)
    reader, writer = await raw_stream(live)
    head = f"POST /api/tournaments HTTP/1.1\r\nHost: x\r\nAuthorization: {HOST['Authorization']}\r\n"
    writer.write(f"{head}Content-Length: 9\r\n\r\n{{".encode())
    assert b"must arrive within" in await reader.readuntil(b"}")
    writer.close()


async def test_a_connection_that_never_sends_a_request_is_dropped(live, monkeypatch):
    monkeypatch.setattr(listener, "STALL_SECONDS", 0)
    bot = await live.raw_bot("ada", join=None)
    reader, writer = await raw_stream(live)
    writer.write(b"GET /api/hea")
    assert await reader.read() == b""
    writer.close()
    await bot.send(type="join", tournament="none")
    await bot.expect("error")


@pytest.mark.parametrize("depth", [limits.NESTING + 1, 200_000])
async def test_deep_nesting_is_refused_on_every_channel(live, depth):
    deep = "[" * depth + "]" * depth
    reply = await live.http.post("/api/tournaments", content=deep, headers=HOST)
    assert reply.status_code == 400 and "nested" in reply.json()["message"]
    for wire in (await live.raw_bot("ada", join=None), await live.wire("/watch")):
        await wire.socket.send(deep)
        assert "nested" in (await wire.skip_to("error"))["message"]


async def test_a_peer_that_answers_no_ping_is_closed(tmp_path, monkeypatch):
    monkeypatch.setattr(listener, "PING_SECONDS", 0.05)
    monkeypatch.setattr(listener, "PONG_SECONDS", 0.5)
    async with live_server(tmp_path / "parley.db") as live:
        bot = await live.raw_bot("ada", join=None)
        bot.socket.transport.pause_reading()
        await until(lambda: not live.server.services.bots.by_name)


async def test_hello_must_come_in_time(live, monkeypatch):
    prompt = await live.raw_bot("ada", join=None)
    monkeypatch.setattr(limits, "HELLO_SECONDS", 0.05)
    (error,) = await last_words(await live.wire())
    assert (error["code"], error["message"]) == ("unauthorized", "say hello within 0.05 seconds")
    await prompt.send(type="join", tournament="none")
    assert (await prompt.expect("error"))["code"] == "not_found"


async def test_a_hello_that_waits_for_the_database_is_told_to_try_again(live, monkeypatch):
    monkeypatch.setattr(limits, "HELLO_SECONDS", 1)
    monkeypatch.setattr(live.server.services.store, "document", lambda *_: asyncio.Future())
    bot = await live.wire()
    await bot.send(type="hello", protocol=1, name="ada", token=token_of("ada"))
    assert (await bot.expect("error"))["code"] == "unavailable"


@pytest.mark.parametrize(
    ("hello", "complaint"),
    [
        ({"name": "n" * (limits.NAME_LENGTH + 1)}, "1 to 64 characters"),
        ({"name": "a" + "\u0301\u0316" * 25_000}, "characters, not 50001"),
        ({"name": "ada\x1b[2J"}, "U+001B"),
        ({"token": "t" * (limits.TOKEN_MIN_LENGTH - 1)}, "16 to 256"),
        ({"token": "t" * (limits.TOKEN_MAX_LENGTH + 1)}, "16 to 256"),
    ],
)
async def test_names_and_tokens_have_bounds(live, hello, complaint):
    bot = await live.wire()
    await bot.send(**{"type": "hello", "protocol": 1, "name": "ada", "token": token_of("ada"), **hello})
    assert complaint in (await bot.expect("error"))["message"]


@pytest.mark.parametrize(
    "settings",
    [
        {"rules": {"rounds": limits.ROUNDS + 1}},
        {"matches_per_pair": limits.SCHEDULED_MATCHES + 1},
        {"scenario": {"pool": {f"item{n}": 1 for n in range(limits.ITEMS + 1)}, "values": {}}},
    ],
)
async def test_an_outsized_tournament_is_refused(live, settings):
    reply = await live.http.post("/api/tournaments", json={"id": "t", **settings}, headers=HOST)
    assert reply.status_code == 400
    assert re.search(r"\b(1,?000|50000000)\b", reply.json()["message"]), reply.text


async def test_too_long_a_schedule_is_refused_at_the_start(live):
    await live.create(matches_per_pair=limits.SCHEDULED_MATCHES)
    for name in "abc":
        await live.raw_bot(name)
    reply = await live.http.post("/api/tournaments/t/start", headers=HOST)
    assert f"{limits.SCHEDULED_MATCHES:,}" in reply.json()["message"]
    assert (await live.info())["status"] == "open"


async def test_a_full_tournament_says_so(live, monkeypatch):
    monkeypatch.setattr(limits, "ENTRANTS", 1)
    await live.create()
    await live.raw_bot("ada")
    late = await live.raw_bot("bob", join=None)
    await late.send(type="join", tournament="t")
    assert "is full" in (await late.expect("error"))["message"]


@pytest.mark.parametrize("path", ["/play", "/watch"])
async def test_a_full_server_turns_newcomers_away_until_there_is_room(live, monkeypatch, path):
    monkeypatch.setattr(limits, "CONNECTIONS", 1)
    first = await live.wire(path)
    (error,) = await last_words(await live.wire(path))
    assert "this server is full" in error["message"]
    await first.socket.close()
    await until(lambda: live.server.services.sockets.total() == 0)
    next_one = await live.wire(path)
    await next_one.send(type="hello", protocol=1, name="ada", token=token_of("ada"))
    assert (await next_one.receive())["type"] in ("welcome", "snapshot")


async def test_practice_is_limited_for_each_bot_and_for_the_server(live, monkeypatch):
    async def ask_for_practice(bot, **wish):
        await bot.send(type="practice", against="thirds", **wish)
        while (message := await bot.receive())["type"] not in ("joined", "error"):
            pass
        return message.get("message", "joined")

    monkeypatch.setattr(limits, "PRACTICES", limits.PRACTICES_PER_BOT + 1)
    ada, bob = await live.raw_bot("ada", join=None), await live.raw_bot("bob", join=None)
    assert str(limits.PRACTICE_MATCHES) in await ask_for_practice(ada, matches=limits.PRACTICE_MATCHES + 1)
    for _ in range(limits.PRACTICES_PER_BOT):
        assert await ask_for_practice(ada) == "joined"
    assert "you have 4 practices" in await ask_for_practice(ada)
    assert await ask_for_practice(bob) == "joined"
    assert "this server has 5 practices" in await ask_for_practice(bob)


@pytest.mark.parametrize(
    "noise",
    [
        '"rubbish"',
        '{"type":"join","tournament":"t"}',
        '{"type":"move","match":"t.7","turn":0,"move":{}}',
        '{"type":"move","match":"none.7","turn":0,"move":{}}',
    ],
)
async def test_a_flood_is_warned_and_then_cut_off(live, monkeypatch, noise):
    monkeypatch.setattr(limits, "UNSOLICITED_BURST", 10)
    monkeypatch.setattr(limits, "UNSOLICITED_PER_SECOND", 0)
    await live.create()
    flooder = await live.raw_bot("ada")
    for _ in range(7):
        await flooder.socket.send(f"[{','.join([noise] * 10)}]")
    assert "rate_limited" in [message.get("code") for message in await last_words(flooder)]
    await assert_others_can_play(live)


async def test_moves_that_answer_turns_are_never_throttled(live, monkeypatch):
    monkeypatch.setattr(limits, "UNSOLICITED_BURST", 10)
    monkeypatch.setattr(limits, "UNSOLICITED_PER_SECOND", 0)
    await live.create(matches_per_pair=40)
    ada = await live.raw_bot("ada")
    bob = await live.sdk_bot("bob", thirds)
    for _ in range(20):
        await ada.socket.send("rubbish")
    while (await ada.expect("error"))["code"] != "rate_limited":
        pass
    await live.control("start")
    while (message := await ada.receive())["type"] != "finished":
        if message["type"] == "turn":
            await ada.move(message, action="propose", keep={})
    await bob
    assert [(row["matches"], row["faults"]) for row in message["standings"]] == [(40, 0)] * 2


async def stalled_reader(live, path):
    """Its buffers are small, and it will never read them."""
    address, narrow = urlsplit(live.url), socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4_096)
    narrow.connect((address.hostname, address.port))
    stream = await connect(f"ws://{address.netloc}{path}", sock=narrow, ping_interval=None)
    stream.transport.pause_reading()
    return Wire(stream)


async def until_reset(wire):
    """Writing fails only once the server has let go of the socket."""
    with pytest.raises(ConnectionClosed):
        await until(lambda: wire.socket.pong())


async def haggle_at_length(live, first, second, rounds, go_on=lambda: True):
    for turn in range(2 * rounds - 1):
        if go_on():
            await (first, second)[turn % 2].move(
                {"match": "t.0", "turn": turn}, action="propose", keep={}, message='"' * limits.MESSAGE_LENGTH
            )

            async def is_played(turn=turn):
                return len((await live.get("/api/matches/t.0"))["history"]) > turn or not go_on()

            await until(is_played)


async def seated(live, bots):
    await live.control("start")
    seats = (await live.get("/api/matches/t.0"))["seats"]
    return bots[seats["A"]], bots[seats["B"]]


@pytest.mark.slow
async def test_a_bot_that_stops_reading_is_dropped_and_its_memory_freed(live, monkeypatch):
    monkeypatch.setattr(limits, "BOT_BACKLOG_BYTES", 500_000)
    monkeypatch.setattr(limits, "BOT_BACKLOG_MESSAGES", 4)
    await live.create(matches_per_pair=1, rules={"rounds": limits.ROUNDS})
    stalled, sessions = await stalled_reader(live, "/play"), live.server.services.bots.by_name
    await stalled.send(type="hello", protocol=1, name="ada", token=token_of("ada"))
    await stalled.send(type="join", tournament="t")
    reader = await live.raw_bot("bob")
    live.spawn(last_words(reader))
    await until(lambda: "ada" in sessions)
    await live.control("admit", name="ada")
    outbox = weakref.ref(sessions["ada"])

    bots = await seated(live, {"ada": stalled, "bob": reader})
    await haggle_at_length(live, *bots, limits.ROUNDS, go_on=lambda: "ada" in sessions)

    assert (await live.info())["connected"] == ["bob"]
    monkeypatch.setattr(listener, "STALL_SECONDS", 0)
    await until_reset(stalled)
    await until(lambda: gc.collect() >= 0 and outbox() is None)
    await assert_others_can_play(live)


@pytest.mark.parametrize("batch", [False, True])
async def test_a_bot_that_reads_is_not_dropped_for_one_large_delivery(live, monkeypatch, batch):
    monkeypatch.setattr(limits, "BOT_BACKLOG_BYTES", 1_000)
    await live.create(matches_per_pair=20)
    ada, _ = await live.raw_bot("ada", batch=batch), await live.raw_bot("bob")
    await live.control("start")
    assert len({(await ada.expect("turn"))["match"] for _ in range(10)}) == 10
    assert (await live.info())["connected"] == ["ada", "bob"]


@pytest.mark.slow
async def test_a_spectator_that_stops_reading_is_dropped(live, monkeypatch):
    await live.create(matches_per_pair=1, rules={"rounds": 30})
    bots = {name: await live.raw_bot(name) for name in ("ada", "bob")}
    await haggle_at_length(live, *await seated(live, bots), 30)
    attentive, stalled = await live.wire("/watch?tournament=t"), await stalled_reader(live, "/watch")
    follow = {"type": "follow", "match": "t.0"}

    await stalled.socket.send(json.dumps([follow] * limits.UNSOLICITED_BURST))

    monkeypatch.setattr(listener, "STALL_SECONDS", 0.5)
    await until_reset(stalled)
    await until(lambda: live.server.services.sockets["spectators"] == 1)
    await attentive.send(**follow)
    assert len((await attentive.skip_to("match"))["match"]["history"]) == 59


def test_the_nginx_sample_takes_every_body_that_parley_does():
    page = (Path(__file__).parents[2] / "docs" / "operations.md").read_text("utf-8")
    (megabytes,) = re.findall(r"client_max_body_size (\d+)m", page)
    assert int(megabytes) << 20 >= max(limits.UPLOAD_BYTES, limits.BODY_BYTES)
