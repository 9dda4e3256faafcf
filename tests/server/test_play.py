"""The wire protocol, spoken by clients that know only JSON."""

import json

import pytest
from websockets.exceptions import ConnectionClosed

from parley_bots.classic import linear, thirds
from parley_protocol import limits
from tests.support.live import token_of, until


@pytest.fixture
async def table(live):
    """One match that has just begun, with ada in seat A."""
    await live.create(matches_per_pair=1)
    ada, bob = await live.raw_bot("ada"), await live.raw_bot("bob")
    await live.control("start")
    return ada, bob, await ada.expect("turn")


async def test_a_deal_is_scored_from_values_that_stay_hidden_until_then(live, table):
    ada, bob, turn = table
    view = turn["view"]
    assert (turn["turn"], turn["seat"], turn["game"], turn["time_ms"]) == (0, "A", "split", 10_000)
    assert (view["round"], view["rounds"], view["no_deal"], view["offer"]) == (1, 5, -0.5, None)

    await ada.move(turn, note="ada's private note", action="propose", keep={"hats": 1}, message="Hello")
    reply = await bob.expect("turn")
    assert reply["view"]["offer"] == {**view["pool"], "hats": view["pool"]["hats"] - 1}
    assert reply["view"]["history"] == [
        {"seat": "A", "action": "propose", "keep": {"books": 0, "hats": 1, "balls": 0}, "message": "Hello"}
    ]
    record = await live.get(f"/api/matches/{turn['match']}")
    assert (record["ending"], record["scores"], record["scenario"]) == (None, None, None)
    assert json.dumps(view["values"]) not in json.dumps([reply, record])

    await bob.move(reply, action="accept")
    scores = {"A": view["values"]["hats"] / 100, "B": 1 - reply["view"]["values"]["hats"] / 100}
    assert (await ada.expect("result"))["scores"] == pytest.approx(scores)
    assert {row["name"] for row in (await ada.expect("finished"))["standings"]} == {"ada", "bob"}
    record = await live.get(f"/api/matches/{turn['match']}")
    assert record["scenario"] == {
        "pool": view["pool"],
        "values": {"A": view["values"], "B": reply["view"]["values"]},
    }
    assert "private note" not in json.dumps(record)


async def test_an_illegal_move_gets_a_reason_and_three_tries_in_the_time_left(live, table):
    ada, bob, turn = table
    attempts = [
        ({"action": "propose", "keep": {"hats": 99}}, "keep.hats is 99 but the pool has"),
        ({"action": "dance"}, "'dance'"),
        ({"action": "accept"}, "nobody has proposed yet"),
    ]
    for tries, (move, reason) in enumerate(attempts, 1):
        live.clock.advance(1)
        await ada.move(turn, **move)
        error = await ada.expect("error")
        assert (error["code"], error["match"], error["turn"]) == ("illegal_move", turn["match"], 0)
        assert reason in error["message"]
        if tries < 3:
            assert (await ada.expect("turn"))["time_ms"] == 10_000 - 1_000 * tries
    assert (await bob.expect("turn"))["view"]["history"][0]["action"] == "reject"
    assert (await live.get(f"/api/matches/{turn['match']}"))["turns"][0]["fault"] == "illegal"


async def test_two_timeouts_in_a_row_forfeit_without_touching_the_rival(live, table):
    ada, bob, _ = table
    live.clock.advance(10)
    await bob.move(await bob.expect("turn"), action="reject")
    told = await ada.expect("error")
    assert (told["code"], told["match"], told["turn"]) == ("timed_out", "t.0", 0)
    await ada.expect("turn")
    live.clock.advance(10)
    result = await bob.expect("result")
    assert (result["ending"], result["scores"]) == ("forfeit", {"A": -0.5, "B": None})
    rows = (await bob.expect("finished"))["standings"]
    assert [(row["name"], row["mean"], row["matches"], row["forfeits"], row["faults"]) for row in rows] == [
        ("bob", None, 0, 0, 0),
        ("ada", -0.5, 1, 1, 2),
    ]


async def test_a_repeated_move_is_applied_once_and_nobody_moves_for_another(table):
    ada, bob, turn = table
    await bob.move(turn, action="reject")
    assert (await bob.expect("error"))["code"] == "stale_turn"
    for _ in range(2):
        await ada.move(turn, action="propose", keep={})
    assert (await ada.expect("error"))["code"] == "stale_turn"
    assert [entry["action"] for entry in (await bob.expect("turn"))["view"]["history"]] == ["propose"]


async def test_the_newest_connection_wins_and_is_sent_the_owed_turn(live, table):
    ada, _, turn = table
    live.clock.advance(4)
    again = await live.raw_bot("ADA", join=None, token=token_of("ada"))
    assert await again.expect("turn") == {**turn, "time_ms": 6_000}
    assert (await ada.expect("error"))["code"] == "replaced"
    with pytest.raises(ConnectionClosed):
        await ada.receive()


@pytest.mark.parametrize(
    ("hello", "code"),
    [
        ({"token": "another-token-entirely"}, "unauthorized"),
        ({"name": "new", "token": "short"}, "unauthorized"),
        ({"name": "House:thirds"}, "unauthorized"),
        ({"protocol": 2}, "unsupported_protocol"),
    ],
)
async def test_a_bad_hello_is_refused_and_closed(live, hello, code):
    await live.raw_bot("ada", join=None)
    bot = await live.wire()
    await bot.send(**{"type": "hello", "protocol": 1, "name": "ada", "token": token_of("ada"), **hello})
    assert (await bot.expect("error"))["code"] == code
    with pytest.raises(ConnectionClosed):
        await bot.receive()


async def test_bad_messages_leave_the_connection_open_and_their_neighbours_unharmed(live):
    await live.create()
    bot = await live.raw_bot("ada", join=None)
    for frame in ["", "nonsense", "7", '{"type":"dance"}', b"\xff", "[" * 50_000, '{"type":"join"}']:
        await bot.socket.send(frame)
        assert (await bot.expect("error"))["code"] == "bad_message"
    await bot.socket.send(json.dumps([{"type": "dance"}, {"type": "join", "tournament": "t", "extra": 1}]))
    assert (await bot.expect("error"))["code"] == "bad_message"
    await bot.expect("joined")


async def test_joining_what_is_missing_started_or_over(live, table):
    late = await live.raw_bot("late", join=None)
    for tournament, code in [("nowhere", "not_found"), ("t", "closed")]:
        await late.send(type="join", tournament=tournament)
        assert (await late.expect("error"))["code"] == code
    await late.send(type="move", match="nowhere.1", turn=0, move={})
    assert (await late.expect("error"))["code"] == "not_found"
    await live.control("end")
    await late.send(type="join", tournament="t")
    await late.expect("finished")


async def test_arrays_go_only_to_a_bot_that_asked_for_them(live):
    await live.create()
    plain, batching = await live.raw_bot("plain"), await live.raw_bot("batching", batch=True)
    await live.control("start")
    assert json.loads(await plain.socket.recv())["type"] == "turn"
    assert [message["type"] for message in json.loads(await batching.socket.recv())] == ["turn"] * 5


async def test_a_flood_is_cut_off_but_an_answer_within_it_is_played(table):
    ada, bob, turn = table
    noise = [{"type": "dance"}] * limits.UNSOLICITED_BURST
    answer = {"type": "move", "match": turn["match"], "turn": 0, "move": {"action": "reject"}}
    await ada.socket.send(json.dumps(noise))
    await ada.socket.send(json.dumps([*noise, answer]))
    await bob.expect("turn")
    while (await ada.expect("error"))["code"] != "rate_limited":
        pass
    with pytest.raises(ConnectionClosed):
        for _ in range(20):
            await ada.socket.send(json.dumps(noise))
        await ada.skip_to("never")


async def test_a_bot_that_is_gone_forfeits_once_nothing_else_is_left(live):
    await live.create(matches_per_pair=4)
    gone = await live.raw_bot("gone")
    await live.sdk_bot("ada", linear)
    bob = await live.sdk_bot("bob", thirds)
    await gone.socket.close()
    await until(lambda: "gone" not in live.server.services.node.referee.presence.connected)
    await live.control("start")
    await until(lambda: live.server.services.node.referee.tournaments["t"].played == 4)
    live.clock.advance(29)
    assert (await live.info())["status"] == "running"
    live.clock.advance(1)
    rows = {row.name: (row.matches, row.forfeits) for row in (await bob).standings}
    assert rows == {"ada": (4, 0), "bob": (4, 0), "gone": (8, 8)}


async def test_practice_against_a_house_bot_needs_no_host(live):
    bot = await live.raw_bot("thirds", join=None)
    await bot.send(type="practice", game="challenge", against="nobody")
    assert "there is no bot 'nobody'" in (await bot.expect("error"))["message"]
    await bot.send(type="practice", game="challenge", against="thirds", matches=4)
    await bot.expect("joined")
    seats = []
    while (message := await bot.receive())["type"] != "finished":
        if message["type"] == "turn":
            await bot.move(message, action="accept" if message["view"]["offer"] else "reject")
        else:
            seats.append(message["seat"])
    assert sorted(seats) == list("AABB")
    assert {row["name"]: row["deals"] for row in message["standings"]} == {"thirds": 4, "house:thirds": 4}
    assert await live.get("/api/tournaments") == {"tournaments": []}
