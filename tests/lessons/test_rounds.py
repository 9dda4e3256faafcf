"""A lesson's course: seats, clocks, and the host's controls."""

from random import Random

import pytest

from tests.hosting.events import export, refused, verified, verify, when
from tests.lessons.support import current_round, open_lesson, pairs_in_play, play, seat_of, terms
from tests.support.live import HOST, live_server

FOUR = ["ann", "bob", "cy", "di"]
BOT = "house:linear"
FAIR = terms("Middle", "Long", "Yes")


async def test_everyone_plays_one_match_and_then_it_is_over(live):
    people = await open_lesson(live, ["ann", "bob", "cy"], hold_open=False)
    assert (await live.control("start"))["settings"]["move_seconds"] == 600
    assert "has started" in (await late_join(live, "di"))["message"]
    lineups = await pairs_in_play(live)
    assert sorted(name for lineup in lineups for name in lineup) == ["ann", "bob", "cy", BOT]
    for first, _ in lineups:
        await play(live, people, first, "walk_away")
    info = await when(live, lambda info: info["status"] == "finished")
    assert [row["matches"] for row in info["standings"]] == [1, 1, 1]
    assert "with hold_open" in await refused(live, "pair-again")
    await verified(live)


async def late_join(live, name):
    person = await live.raw_bot(name, join=None)
    await person.send(type="join", tournament="t")
    return await person.receive()


async def test_a_locked_phone_is_paired_and_finds_its_turn_on_return(live):
    people = await open_lesson(live, ["ann", "bob"], absent_seconds=1)
    for person in people.values():
        await person.socket.close()
    await when(live, lambda info: not info["connected"])
    await live.control("start")
    ((first, second),) = await pairs_in_play(live)
    live.clock.advance(130)
    assert (await current_round(live))["pairs"][0]["waiting"] == {"A": 130_000}

    turn = await (await live.raw_bot(first, join=None)).expect("turn")
    assert (turn["time_ms"], turn["view"]["brief"]) == (470_000, "Your cat is called Biscuit.")
    waiting = (await seat_of(live, second))["playing"]
    assert (waiting["turn"], waiting["view"]["brief"]) == (None, "The roof leaks.")


async def test_calling_time_scores_no_deal_as_at_the_deadline_and_survives_a_restart(tmp_path):
    async with live_server(tmp_path / "parley.db") as live:
        sheet = b"Issue,Option,Tenant,Landlord\nRent,Low,40,0\n,High,0,40\nNo deal,,12,16\nDiscount,,0.5,1\n"
        people = await open_lesson(live, ["ann", "bob"], sheet)
        await live.control("start")
        ((first, second),) = await pairs_in_play(live)
        await play(live, people, first, "propose", {"Rent": "Low"})
        turn = await people[second].skip_to("turn")
        await live.control("call-time")
        await people[second].move(turn, action="accept")
        assert (await people[second].skip_to("error"))["code"] == "stale_turn"
        assert "over already" in await refused(live, "call-time")
    async with live_server(tmp_path / "parley.db") as live:
        await live.control("end")
        (record,) = await live.matches()
        assert (record["ending"], record["scores"]) == ("no_deal", {"A": 6, "B": 16})
        assert (record["reason"], len(record["history"])) == ("the host called time", 1)
        await verified(live)


async def test_pairing_again_gives_new_partners_once_however_often_it_is_sent(live):
    await open_lesson(live, FOUR)
    assert "has not started" in await refused(live, "pair-again")
    await live.control("start")
    (a, b), (c, d) = await pairs_in_play(live)
    await live.control("pair-again", round=2)
    assert "is in round 2" in await refused(live, "pair-again", round=2)
    assert set(await pairs_in_play(live)) == {(a, d), (c, b)}
    assert [record["ending"] for record in await live.matches()] == ["no_deal"] * 2
    await live.control("pair-again")
    assert (await current_round(live))["number"] == 3
    await live.control("end")
    await verified(live)


async def test_a_leavers_partner_starts_afresh_with_a_bot_in_the_same_seat(live):
    people = await open_lesson(live, FOUR)
    await live.control("start")
    (leaver, partner), others = await pairs_in_play(live)
    await live.control("replace", name=leaver.upper())
    assert await pairs_in_play(live) == [others, (BOT, partner)]
    assert (await seat_of(live, leaver))["sitting_out"] and (await seat_of(live, partner))["lost_partner"]
    await play(live, people, partner, "accept")

    await live.control("pair-again")
    assert set(await pairs_in_play(live)) == {(others[0], partner), (BOT, others[1])}
    assert not (await seat_of(live, partner))["lost_partner"]
    assert "already left out" in await refused(live, "replace", name=leaver)
    await live.control("bring-back", name=leaver)
    assert (await current_round(live))["latecomers"] == [leaver]
    await live.control("pair-again")
    assert sorted(sum(await pairs_in_play(live), ())) == FOUR
    await live.control("end")
    await verified(live)


async def test_latecomers_wait_until_the_host_seats_them(live):
    await open_lesson(live, ["ann", "bob"])
    await live.control("start")
    assert "nobody is waiting" in await refused(live, "seat-latecomers")
    for name in ("cy", "di"):
        assert (await late_join(live, name))["type"] == "joined"
    assert (await seat_of(live, "cy"))["playing"] is None
    assert (await current_round(live))["latecomers"] == ["cy", "di"]
    await live.control("seat-latecomers")
    assert [sorted(pair) for pair in await pairs_in_play(live)] == [["ann", "bob"], ["cy", "di"]]
    await live.control("end")
    await verified(live)


@pytest.mark.parametrize("seed", range(4))
async def test_an_export_verifies_after_any_run_of_controls(live, seed):
    rng, names = Random(seed), [*FOUR, "ed", "flo", "gus"]
    settings = {
        "hold_open": seed % 4 > 0,
        "round_minutes": 2 if seed % 2 else None,
        "house": ["linear"] * (seed % 3 == 0),
        "concurrency": 2 + seed % 2 * 9,
    }
    await open_lesson(live, names[:5], **settings)
    for name in names[5:]:
        await live.raw_bot(name, join=None)
    await live.control("replace", name="ed")
    await live.control("start")
    controls = ["pair-again", "call-time", "seat-latecomers", "pause", "resume", "resume"]
    controls += [
        "add-time",
        "open-debrief",
        "remove",
        "replace",
        "bring-back",
        "disqualify",
        "admit",
        "admit",
    ]
    for control in rng.choices(controls, k=60):
        name, game = rng.choice(names), rng.choice([None, "job-offer"])
        body = {"name": name, "names": [name], "minutes": 1, "swap": rng.random() < 0.5, "game": game}
        live.clock.advance(20)
        reply = await live.http.post(f"/api/tournaments/t/{control}", json=body, headers=HOST)
        assert reply.status_code in (200, 404, 409), reply.text
        seated = [name for pair in await pairs_in_play(live) for name in pair if name != BOT]
        assert len(seated) == len(set(seated))
    assert verify(await export(live)).problems == []
    await live.http.post("/api/tournaments/t/end", headers=HOST)
    await verified(live)


async def test_verify_notices_a_changed_pairing_and_time_that_nobody_called(live):
    people = await open_lesson(live, FOUR)
    await live.control("start")
    (first, second), _ = await pairs_in_play(live)
    await play(live, people, first, "propose", FAIR)
    await play(live, people, second, "accept")
    await live.control("call-time")
    await live.control("end")
    header, deal, called = await export(live)

    swapped = deal | {"seats": {"A": first, "B": called["seats"]["B"]}}
    assert "the schedule gives" in verify([header, swapped, called]).problems[0]
    silent = header | {"audit": [entry for entry in header["audit"] if entry["action"] != "call time"]}
    assert "the audit log gives no cause" in verify([silent, deal, called]).problems[0]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"format": "pairs", "game": "council"}, "needs a game with two seats"),
        ({"format": "pairs", "finalists": 2}, "has no final"),
        ({"round_minutes": 5}, "needs a format that plays in rounds"),
        ({"hold_open": True}, "needs a format that plays in rounds"),
    ],
)
async def test_settings_that_cannot_work_are_refused(live, settings, cause):
    response = await live.http.post("/api/tournaments", json={"id": "t", **settings}, headers=HOST)
    assert response.status_code == 400 and cause in response.json()["message"]


async def test_other_formats_have_no_rounds_and_bots_keep_their_short_clock(live):
    assert (await live.create())["settings"]["move_seconds"] == 10
    assert "has no rounds" in await refused(live, "call-time")
    for route in ("round", "invitation"):
        assert (await live.http.get(f"/api/tournaments/t/{route}")).status_code == 404


async def test_the_invitation_names_the_public_address(tmp_path):
    async with live_server(tmp_path / "parley.db", public_url="https://class.example") as live:
        await live.create(people=True)
        invitation = await live.get("/api/tournaments/t/invitation")
    assert invitation["url"] == "https://class.example/join/t"
    assert [row[:7] for row in invitation["qr"][:3]] == ["1111111", "1000001", "1011101"]


async def test_a_person_is_paired_with_a_bot_that_entered(live):
    people = await open_lesson(live, ["ann"], hold_open=False)
    bot = await live.sdk_bot("agreeable", lambda view: {"action": "accept" if view["offer"] else "reject"})
    await live.control("start")
    await play(live, people, "ann", "propose", FAIR)
    assert sorted(row.mean for row in (await bot).standings) == [35, 55]
