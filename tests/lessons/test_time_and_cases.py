"""Timed rounds, swapped roles, new cases, and names that come and go."""

import pytest

from tests.hosting.events import bearer, export, refused, verified, when
from tests.lessons.support import (
    as_upload,
    current_round,
    open_lesson,
    pairs_in_play,
    play,
    seat_of,
)
from tests.support.live import HOST, live_server, token_of, until

FOUR = ["ann", "bob", "cy", "di"]
BIKE = b"Issue,Option,Buyer,Seller\nPrice,Low,9,0\n,High,0,8\nNo deal,,2,3.03125\nBrief,,Walk,It is stolen."


async def read_case(live, sheet):
    return (await live.host("/api/scenarios", game="bargain", files=as_upload({"b.csv": sheet})))["scenario"]


async def lost_turns(live):
    return (await live.get("/api/matches/t.0"))["turns"]


async def seconds_left(live):
    return (await live.info())["seconds_left"]


async def test_only_the_round_has_a_clock_which_a_pause_stops_and_the_host_adds_to(live):
    await open_lesson(live, ["ann", "bob"], round_minutes=30)
    await live.control("start")
    live.clock.advance(1_700)
    await live.control("pause")
    live.clock.advance(5_000)
    await live.control("resume")
    assert await seconds_left(live) == 100
    assert (await live.control("add-time", minutes=1.5))["seconds_left"] == 190
    live.clock.advance(189)
    assert await seconds_left(live) == 1 and len(await pairs_in_play(live)) == 1
    live.clock.advance(1)
    await when(live, lambda info: info["played"] == 1)
    (match,) = await live.matches()
    assert (match["ending"], match["turns"]) == ("no_deal", [])

    live.clock.advance(500)
    await live.raw_bot("cy")
    assert "add time first" in await refused(live, "seat-latecomers")
    assert (await live.control("add-time", minutes=1))["seconds_left"] == 60
    await live.control("seat-latecomers")
    assert (await live.control("pair-again"))["seconds_left"] == 1_800
    assert (await live.control("end"))["seconds_left"] is None
    assert (await live.matches())[0]["scores"] == {"A": 12, "B": 17}
    await verified(live)


async def test_a_restart_neither_resets_a_round_nor_takes_time_from_it(tmp_path):
    async with live_server(tmp_path / "parley.db") as live:
        await open_lesson(live, ["ann", "bob"], round_minutes=10, move_seconds=200)
        await live.control("start")
        live.clock.advance(250)
        # The lost turn shows that the referee has looked at its clocks.
        await until(lambda: lost_turns(live))
    async with live_server(tmp_path / "parley.db") as live:
        assert await seconds_left(live) == 350
        live.clock.advance(350)
        await when(live, lambda info: info["played"] == 1)
        assert (await live.matches())[0]["ending"] == "no_deal"


async def test_a_round_with_no_limit_takes_no_more_time(live):
    await open_lesson(live, ["ann", "bob"])
    assert (await live.control("start"))["seconds_left"] is None
    assert "no round_minutes" in await refused(live, "add-time", minutes=1)


async def test_swapped_roles_and_new_cases_last_through_a_restart_and_verify(tmp_path):
    async with live_server(tmp_path / "parley.db") as live:
        await open_lesson(live, FOUR)
        await live.control("start")
        (a, b), (c, d) = await pairs_in_play(live)
        await live.control("pair-again", swap=True, scenario=await read_case(live, BIKE))
        assert set(await pairs_in_play(live)) == {(d, a), (b, c)}
        assert "stolen" not in str(await export(live))
    async with live_server(tmp_path / "parley.db") as live:
        await live.control("pair-again")
        assert set(await pairs_in_play(live)) == {(b, a), (d, c)}
        assert (await seat_of(live, a))["playing"]["view"]["brief"] == "It is stolen."
        assert "must be of bargain" in await refused(live, "pair-again", game="challenge")
        await live.control("pair-again", swap=True, game="job-offer")
        assert {first for first, _ in await pairs_in_play(live)} == {a, c}
        await live.control("pair-again")
        await live.control("call-time")
        await live.control("end")
        matches = await live.matches()
        points = [str(match["scenario"]["points"]) for match in matches]
        assert [points.index(each) for each in points] == [0, 0, 2, 2, 2, 2, 6, 6, 8, 8]
        assert [match["setup"]["rounds"] for match in matches] == [40] * 6 + [10] * 4
        await verified(live)


@pytest.mark.parametrize("swap", [False, True])
async def test_a_latecomer_joins_the_short_side_so_an_even_class_needs_no_bot(live, swap):
    await open_lesson(live, FOUR[:3])
    await live.control("start")
    await live.control("pair-again", swap=swap)
    await live.raw_bot("di")
    await live.control("seat-latecomers")
    for _ in range(2):
        await live.control("pair-again", swap=True)
        assert sorted(sum(await pairs_in_play(live), ())) == FOUR
    await live.control("end")
    await verified(live)


async def test_a_name_can_be_taken_out_until_it_has_had_a_seat(live):
    async def leave(name):
        return await live.http.post("/api/tournaments/t/me/leave", headers=bearer(token_of(name)))

    await open_lesson(live, ["ann", "bob", "bbo", "anm"])
    assert (await leave("bbo")).is_success
    await live.host("/api/tournaments/t/remove", names=["anm"])
    await live.control("start")
    for name in ("cy", "di", "ed"):
        await live.raw_bot(name)
    await live.control("disqualify", name="ed")
    assert [(await leave(name)).status_code for name in ("ann", "cy", "ed")] == [409, 200, 409]
    assert "has had a seat" in await refused(live, "remove", names=["di", "bob"])
    await live.host("/api/tournaments/t/remove", names=["di"])
    assert (await live.control("pair-again"))["entrants"] == ["ann", "bob", "ed"]
    await live.control("end")
    await verified(live)


async def test_a_partner_who_is_away_for_a_minute_is_reported(live):
    people = await open_lesson(live, ["ann", "bob"])
    await live.control("start")
    ((first, second),) = await pairs_in_play(live)
    await people[first].socket.close()
    await when(live, lambda info: info["connected"] == [second])
    for seconds, away in ((59, []), (1, ["A"])):
        live.clock.advance(seconds)
        assert (await current_round(live))["pairs"][0]["away"] == away
        assert (await seat_of(live, second))["partner_is_away"] == bool(away)


async def test_a_round_is_debriefed_only_for_the_class_and_its_case_is_not_played_again(live):
    async def readers_of(secret):
        paths = ["/api/tournaments/t/debrief", "/api/tournaments/t/debrief.csv", "/api/matches/t.0"]
        paths += [f"/api/tournaments/t/debrief?round={round}" for round in (1, 2)]
        paths += [f"/api/matches/t.{n}/{part}" for n in (0, 1) for part in ("transcript", "analysis")]
        tokens = {
            "nobody": {},
            "stranger": bearer(token_of("cy")),
            "never seated": bearer(token_of("di")),
            "ann": bearer(token_of("ann")),
            "host": HOST,
        }
        return {
            reader
            for reader, headers in tokens.items()
            for path in paths
            if secret in (await live.http.get(path, headers=headers)).text
        }

    people = await open_lesson(live, ["ann", "bob"], BIKE)
    await live.raw_bot("cy", join=None)
    await live.control("start")
    assert await readers_of("3.03125") == set()
    await live.control("call-time")
    assert await readers_of("3.03125") == {"host"}
    await live.control("open-debrief")
    assert await readers_of("3.03125") == await readers_of("stolen") == {"ann", "host"}

    await live.raw_bot("di")
    assert "has been debriefed" in await refused(live, "seat-latecomers")
    await live.control("replace", name="di")
    for same in ({}, {"scenario": await read_case(live, BIKE)}):
        assert "give a new one" in await refused(live, "pair-again", **same)
    await live.control("pair-again", scenario=await read_case(live, BIKE.replace(b"3.03125", b"5.0625")))
    assert await readers_of("5.0625") == set()
    await play(live, people, (await pairs_in_play(live))[0][0], "walk_away")
    assert await readers_of("5.0625") == {"host"}
    assert await readers_of("3.03125") == {"ann", "host"}
    await live.control("end")
    assert await readers_of("5.0625") == {"ann", "host"}


async def test_a_link_typed_in_another_case_finds_its_lesson(live):
    await live.create(id="trbl", people=True)
    assert (await live.http.get("/join/Trbl")).headers["location"] == "/join/trbl"
    await live.create(id="Trbl", people=True)
    assert [(await live.http.get(f"/join/{id}")).status_code for id in ("Trbl", "TRBL")] == [200, 200]
