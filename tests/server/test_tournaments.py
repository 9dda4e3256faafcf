import asyncio
from collections import Counter

import pytest

from parley_bots.classic import linear, thirds
from tests.support.live import HOST, until


async def test_a_round_robin_balances_seats_and_deals_fresh_scenarios(live):
    info = await live.play_out(dict.fromkeys(["ada", "bob", "cy", "di", "ed"], linear), matches_per_pair=3)
    records = await live.matches()
    assert (info["played"], info["scheduled"], len(records)) == (30, 30, 30)
    assert set(Counter(record["seats"]["A"] for record in records).values()) == {6}
    assert len({str(record["scenario"]) for record in records}) == 30
    assert all(row["low"] <= row["mean"] <= row["high"] for row in info["standings"])


async def test_pages_of_matches_neither_skip_nor_repeat(live):
    await live.play_out({"ada": linear, "bob": thirds, "cy": linear}, matches_per_pair=4)
    everything = [record["id"] for record in await live.matches()]
    paged, after = [], ""
    while after is not None:
        page = await live.get("/api/tournaments/t/matches", after=after, limit=4, newest_first="true")
        paged, after = paged + [record["id"] for record in page["matches"]], page["next"]
    assert paged == everything[::-1]
    pair = await live.get("/api/tournaments/t/matches", bot="ada", opponent="cy")
    assert [set(record["seats"].values()) for record in pair["matches"]] == [{"ada", "cy"}] * 4


async def test_nobody_waits_for_the_slowest_bot(live):
    await live.create(matches_per_pair=10)
    await live.raw_bot("slow", max_matches=1)
    for name in ("ada", "bob"):
        await live.sdk_bot(name, linear, max_matches=2)
    await live.control("start")

    async def others_are_done():
        return (info := await live.info())["played"] == 10 and info

    assert (await until(others_are_done))["live"] == 1


async def test_one_connection_plays_two_tournaments_within_its_max_matches(live):
    for tournament in ("one", "two"):
        await live.create(tournament, matches_per_pair=3)
    ada = await live.raw_bot("ada", join="one", max_matches=1)
    await ada.send(type="join", tournament="two")
    await ada.expect("joined")
    rivals = [await live.sdk_bot(f"rival of {each}", thirds, each) for each in ("one", "two")]
    for tournament in ("one", "two"):
        await live.control("start", tournament)
    playing, finished = set(), set()
    while len(finished) < 2:
        message = await ada.receive()
        if message["type"] == "turn":
            playing.add(message["match"])
            assert len(playing) == 1
            await ada.move(message, action="reject")
        elif message["type"] == "result":
            playing.remove(message["match"])
        else:
            finished.add(message["tournament"])
    assert [len(each.standings) for each in await asyncio.gather(*rivals)] == [2, 2]


@pytest.mark.slow
async def test_a_bot_that_hangs_costs_a_few_timeouts_and_not_one_for_each_match(live):
    await live.create(matches_per_pair=200)
    await live.raw_bot("hung", max_matches=1)
    ada = await live.sdk_bot("ada", linear)
    await live.control("start")

    async def is_over():
        for record in (await live.get("/api/tournaments/t/live"))["matches"]:
            if [record["seats"][seat] for seat in record["waiting"]] != ["hung"]:
                return False
        live.clock.advance(10)
        await asyncio.sleep(0.06)
        return ada.done()

    await until(is_over)
    assert {row.name: row.forfeits for row in ada.result().standings} == {"ada": 0, "hung": 200}
    assert sum(bool(record["turns"]) for record in await live.matches()) == 3


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"id": "t"}, 409, "already a tournament 't'"),
        ({"id": "a/b"}, 400, "an id is"),
        ({"id": "u", "game": "chess"}, 404, "there is no game 'chess'"),
        ({"id": "u", "matches_per_pair": 0}, 400, "matches_per_pair"),
        ({"id": "u", "rules": {"round": 3}}, 400, "there is no rule 'round'"),
        ({"id": "u", "rules": {"min_value": 90}}, 400, "no pool fits"),
    ],
)
async def test_a_tournament_that_cannot_be_played_is_refused_at_once(live, body, status, cause):
    await live.create()
    response = await live.http.post("/api/tournaments", json=body, headers=HOST)
    assert response.status_code == status
    assert cause in response.json()["message"]


async def test_host_routes_need_the_token_and_a_start_needs_entrants(live):
    await live.create()
    assert (await live.http.post("/api/tournaments/t/start")).json()["code"] == "unauthorized"
    response = await live.http.post("/api/tournaments/t/start", headers=HOST)
    assert "it takes two entrants" in response.json()["message"]
