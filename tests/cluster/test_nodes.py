"""Two nodes in this process, on real PostgreSQL and NATS."""

import asyncio
import sys
from contextlib import AsyncExitStack

import pytest

from parley_bots.classic import linear, thirds
from parley_protocol.errors import Refusal
from parley_sdk import Client
from parley_server.bus import nats as nats_bus
from parley_server.bus import topics
from parley_server.cluster import membership
from parley_server.runtime.clock import PlayClock
from parley_server.store import StoreError
from tests.support.live import HOST, Remote, live_server, token_of, until


@pytest.fixture
async def start_node(database, nats):
    async with AsyncExitStack() as stack:
        yield lambda **options: stack.enter_async_context(live_server(database, bus=nats.url, **options))


@pytest.fixture
async def pair(start_node):
    nodes = await asyncio.gather(start_node(), start_node())
    await until(lambda: all(node.server.services.cluster.size == 2 for node in nodes))
    return nodes


def held_by(node):
    return node.server.services.node.referee.tournaments


async def owner_and_other(pair, **settings):
    await pair[0].create(**settings)
    return pair if "t" in held_by(pair[0]) else pair[::-1]


def lose_messages(node, monkeypatch):
    """All that the node publishes vanishes, until the function that this returns is called."""
    bus = node.server.services.bus
    monkeypatch.setattr(bus, "publish", lambda subject, payload: None)
    return lambda: monkeypatch.delattr(bus, "publish")


@pytest.mark.slow
async def test_bots_the_host_and_spectators_may_each_use_any_node(pair):
    owner, other = await owner_and_other(pair, matches_per_pair=5, house=["linear"])
    bots = [await owner.sdk_bot("ada", linear), await other.sdk_bot("bob é.*", thirds)]
    spectator = await other.wire("/watch?tournament=t")
    await other.control("start")
    await asyncio.gather(*bots)
    while (await spectator.skip_to("tournament"))["tournament"]["status"] != "finished":
        pass
    assert [(row["matches"], row["faults"]) for row in (await other.info())["standings"]] == [(10, 0)] * 3
    assert await other.matches() == await owner.matches()
    assert (await other.http.get("/api/tournaments/none")).status_code == 404
    assert (await other.http.post("/api/tournaments", json={"id": "t"}, headers=HOST)).status_code == 409


@pytest.mark.slow
async def test_one_house_bot_serves_practice_on_both_nodes(pair):
    for node, name in zip(pair, ("ada", "bob"), strict=True):
        client = Client(linear, name=name, server=node.url, token=token_of(name))
        finished = await client.practice(against="thirds", matches=4)
        assert [(row.matches, row.faults) for row in finished.standings] == [(4, 0)] * 2
    assert sum("house:thirds" in node.server.services.bots.by_name for node in pair) == 1


async def test_tournaments_made_on_one_node_spread_over_both(pair):
    for number in range(6):
        await until(lambda: pair[0].server.services.cluster.size == 2)
        await pair[0].create(f"t{number}")
    assert min(len(held_by(node)) for node in pair) >= 2


async def test_the_newest_connection_wins_across_nodes_and_gets_the_owed_turn(pair):
    owner, other = await owner_and_other(pair, matches_per_pair=2)
    older, _ = await owner.raw_bot("ada"), await owner.raw_bot("bob")
    await owner.control("start")
    owed = await older.expect("turn")
    newer = await other.raw_bot("ada", join=None)
    assert (await older.skip_to("error"))["code"] == "replaced"
    assert (await newer.expect("turn"))["match"] == owed["match"]
    await until(lambda: "ada" not in owner.server.services.bots.by_name)
    assert (await owner.info())["connected"] == ["ada", "bob"]


async def test_a_turn_whose_move_was_lost_comes_again_with_its_whole_time(pair, monkeypatch):
    owner, other = await owner_and_other(pair, matches_per_pair=2, move_seconds=10)
    ada, _ = await other.raw_bot("ada"), await owner.raw_bot("bob")
    await owner.control("start")
    turn = await ada.expect("turn")
    mend = lose_messages(other, monkeypatch)
    owner.clock.advance(9)
    await ada.move(turn, action="propose", keep={})
    await until(lambda: owner.server.services.cluster.size == 1)
    mend()
    assert await ada.expect("turn") == turn


async def test_a_join_that_gets_no_answer_holds_up_no_move_and_is_tried_again(pair, monkeypatch):
    owner, other = await owner_and_other(pair, matches_per_pair=2)
    ada, bob = await other.raw_bot("ada"), await owner.raw_bot("bob")
    await owner.control("start")
    turn, _ = await ada.expect("turn"), await bob.expect("turn")
    bus, unanswered = other.server.services.bus, asyncio.Future()
    monkeypatch.setattr(bus, "request", lambda subject, payload: unanswered)

    await ada.send(type="join", tournament="t")
    await ada.move(turn, action="propose", keep={})
    while (await bob.expect("turn"))["match"] != turn["match"]:
        pass

    monkeypatch.delattr(bus, "request")
    unanswered.set_exception(Refusal("unavailable", "another node did not answer"))
    await ada.skip_to("joined")
    await ada.send(type="join", tournament="none")
    assert (await ada.skip_to("error"))["code"] == "not_found"


async def test_an_end_or_a_revocation_that_was_lost_is_made_up_for(pair, monkeypatch):
    owner, other = await owner_and_other(pair)
    await owner.create("graded", closed=True)
    issued = await owner.http.post("/api/tournaments/graded/roster", content=b"name\ncy\n", headers=HOST)
    cy = await other.raw_bot("cy", join=None, token=issued.json()["issued"][0]["token"])
    ada = await other.raw_bot("ada")
    mend = lose_messages(owner, monkeypatch)
    await owner.control("end")
    await owner.control("revoke", "graded", name="cy")
    await until(lambda: other.server.services.cluster.size == 1)
    mend()
    assert (await ada.expect("finished"))["tournament"] == "t"
    assert (await cy.expect("error"))["code"] == "unauthorized"


@pytest.mark.slow
async def test_an_owner_that_lost_its_lease_answers_nothing_from_memory(pair, monkeypatch):
    owner, other = await owner_and_other(pair)
    stale, pool = held_by(owner)["t"], other.server.services.store.pool
    await pool.execute("UPDATE parley.tournaments SET epoch = epoch + 1")
    monkeypatch.setattr(nats_bus, "REPLY_SECONDS", 0.2)
    stale.state.entrants["never stored"] = "party"

    async def read():
        reply = await owner.http.get("/api/tournaments/t")
        await pool.execute("UPDATE parley.tournaments SET leased_until = '-infinity' WHERE epoch = 2")
        return reply.is_success and reply.json()

    assert (await until(read))["entrants"] == []
    assert held_by(owner).get("t") is not stale


async def test_a_node_that_stops_hands_its_tournaments_over(database, nats, start_node):
    async with live_server(database, bus=nats.url) as leaver:
        await leaver.create(matches_per_pair=2)
        stayer = await start_node()
        ada, _ = await stayer.raw_bot("ada"), await stayer.raw_bot("bob")
        await stayer.control("start")
        turn = await ada.expect("turn")
    await until(lambda: "t" in held_by(stayer))
    assert (await ada.expect("turn"))["view"] == turn["view"]


@pytest.mark.slow
async def test_clocks_wait_for_a_bot_that_lost_its_node_and_then_time_it_out(database, nats, start_node):
    async def beats_pass(count):
        beats = []
        unsubscribe = owner.server.services.bus.subscribe(topics.HEARTBEATS, beats.append)
        await until(lambda: len(beats) >= count)
        unsubscribe()

    owner = await start_node(clock=PlayClock())
    await owner.create(matches_per_pair=2, move_seconds=1)
    # Ada's client outlasts her node, so that it is the node that hangs up.
    async with AsyncExitStack() as clients, live_server(database, bus=nats.url) as leaver:
        await (await clients.enter_async_context(Remote(leaver.url))).raw_bot("ada")
        bob = await owner.sdk_bot("bob", linear)
        await owner.control("start")
    await beats_pass(10)
    stopped_at = owner.clock.now()
    await beats_pass(10)
    assert owner.clock.now() == stopped_at

    await owner.raw_bot("ada", join=None)
    assert {row.name: row.forfeits for row in (await bob).standings} == {"ada": 2, "bob": 0}


async def test_a_commit_whose_reply_is_lost_is_stored_once(start_node, monkeypatch):
    node, replies_to_lose = await start_node(), [StoreError("the connection was cut")]
    commit = node.server.services.store.commit

    async def commit_and_lose_the_reply(writes, spoken_for):
        lost = await commit(writes, spoken_for)
        if replies_to_lose and any(write.archived for write in writes):
            raise replies_to_lose.pop()
        return lost

    monkeypatch.setattr(node.server.services.store, "commit", commit_and_lose_the_reply)
    await node.play_out({"ada": linear, "bob": thirds}, matches_per_pair=6)
    assert not replies_to_lose
    assert sorted(record["id"] for record in await node.matches()) == [f"t.{n}" for n in range(6)]


@pytest.mark.slow
async def test_a_node_that_is_cut_off_sends_its_bots_elsewhere(start_node, nats, monkeypatch):
    monkeypatch.setattr(membership, "CUT_OFF_SECONDS", 0.1)
    node = await start_node()
    ada = await node.raw_bot("ada", join=None)
    nats.crash()
    for wire in (ada, None):
        assert (await (wire or await node.wire()).expect("error"))["code"] == "unavailable"
    assert "NATS" in (await node.http.get("/api/health")).json()["message"]
    await asyncio.to_thread(nats.start)
    await until(lambda: node.server.services.bots.turning_away is None)
    await node.raw_bot("ada", join=None)


async def test_a_node_with_another_host_token_is_refused(start_node):
    first = await start_node()
    with pytest.raises(Refusal, match="same PARLEY_HOST_TOKEN"):
        await start_node(host_token="some-other-host-token")
    assert first.server.services.cluster.size == 1


@pytest.mark.parametrize(
    ("db", "bus", "complaint"),
    [
        ("{database}", None, "needs --bus too"),
        ("{database}", "redis://127.0.0.1", "a URL like nats://"),
        ("parley.db", "{nats}", "--db is a URL like postgresql://"),
        ("{database}x", "{nats}", "does not exist"),
        ("postgresql://ada:hunter2@127.0.0.1:port/x", "{nats}", "URL is malformed"),
        ("{database}", "nats://ada:hunter2@127.0.0.1:{port}", "can't reach NATS at 127.0.0.1"),
    ],
)
async def test_half_a_configuration_is_explained(database, nats, monkeypatch, db, bus, complaint):
    monkeypatch.setattr(nats_bus, "_CONNECT_SECONDS", 0.1)
    nats.crash()
    known = {"database": database, "nats": nats.url, "port": nats.port}
    with pytest.raises(Refusal, match=complaint) as refused:
        async with live_server(db.format(**known), bus=bus and bus.format(**known)):
            pass
    assert "hunter2" not in refused.value.message


@pytest.mark.slow
def test_without_the_drivers_it_names_the_extra_and_one_node_still_runs(processes):
    without = "import sys; sys.modules.update(asyncpg=None, nats=None); import parley_cli.__main__"
    program = [sys.executable, "-c", without]
    url = "postgresql://127.0.0.1/parley"
    for command in (["serve", "--db", url, "--bus", "nats://127.0.0.1"], ["copy-db", "parley.db", url]):
        assert "the extra `cluster`" in processes.run(*command, program=program, status=1).stderr
    assert "serving at" in processes.start("serve", "--port", 0, program=program).stdout.readline()


@pytest.mark.slow
async def test_a_copied_database_goes_on_where_it_stopped(tmp_path, processes, database, start_node):
    async with live_server(tmp_path / "parley.db") as alone:
        await alone.play_out({"ada": linear, "bob": thirds}, "over", matches_per_pair=3)
        await alone.create(matches_per_pair=2)
        ada, _ = await alone.raw_bot("ada"), await alone.raw_bot("bob")
        await alone.control("start")
        turn = await ada.expect("turn")
        listed, records = await alone.get("/api/tournaments"), await alone.matches("over")

    assert "matches: 3" in processes.run("copy-db", "parley.db", database).stdout
    assert "holds Parley data already" in processes.run("copy-db", "parley.db", database, status=1).stderr
    node = await start_node()
    assert (await node.get("/api/tournaments"), await node.matches("over")) == (listed, records)
    assert (await (await node.raw_bot("ada", join=None)).expect("turn"))["view"] == turn["view"]
    impostor = await node.wire()
    await impostor.send(type="hello", protocol=1, name="bob", token=token_of("eve"))
    assert (await impostor.expect("error"))["code"] == "unauthorized"
