"""The host's controls, through the API. Whatever the host does, the export must still verify."""

import asyncio
import hashlib
from statistics import fmean

import pytest

from parley_bots.classic import conceder, linear, thirds
from tests.hosting.events import bearer, export, gated, read, refused, rows, verified, when
from tests.support.live import HOST, token_of

TRIO = {"ada": linear, "bob": thirds, "cy": conceder}


def scores_of(name, records):
    return [
        record["scores"][seat]
        for record in records
        for seat, player in record["seats"].items()
        if player == name and record["scores"][seat] is not None
    ]


async def one_match(live, **settings):
    """Returns the opener, the other bot, and the first turn."""
    await live.create(matches_per_pair=1, **settings)
    ada, bob = await live.raw_bot("ada"), await live.raw_bot("bob")
    await live.control("start")
    return ada, bob, await ada.expect("turn")


async def held_up(live, names, **settings):
    """A running tournament in which nobody moves until the returned function is awaited."""
    bot = gated(linear)
    await live.create(**settings)
    tasks = [await live.sdk_bot(name, bot, max_matches=2) for name in names]
    await live.control("start")

    async def play_on():
        bot.gate.set()
        await asyncio.gather(*tasks)
        return await verified(live)

    return play_on


async def test_a_pause_stops_the_clocks_and_holds_back_new_turns(live):
    ada, bob, turn = await one_match(live)
    live.clock.advance(4)
    await live.control("pause", reason="fire alarm")
    live.clock.advance(3_600)
    await ada.move(turn, action="propose", keep={})
    await bob.send(type="join", tournament="t")
    await bob.expect("joined")
    live.clock.advance(3_600)
    await live.control("resume")
    turn = await bob.expect("turn")
    assert turn["time_ms"] == 10_000
    await bob.move(turn, action="accept")
    await bob.skip_to("finished")
    assert (await live.matches())[0]["turns"] == [{"seat": "A", "ms": 4_000}, {"seat": "B", "ms": 0}]
    await verified(live)
    entries = (await read(live, "/api/tournaments/t/audit")).json()["entries"]
    actions = ["create", "join", "join", "start", "pause", "resume", "finish"]
    assert [entry["action"] for entry in entries] == actions
    assert entries[4]["reason"] == "fire alarm"


async def test_a_control_out_of_turn_is_refused(live):
    await live.create()
    assert "two entrants" in await refused(live, "start")
    assert "it is open" in await refused(live, "pause")
    assert "it is open" in await refused(live, "resume")
    assert "has not entered" in await refused(live, "disqualify", name="nobody")
    await live.control("end")
    assert "it is finished" in await refused(live, "start")
    await verified(live)


async def test_a_late_entrant_needs_admitting_and_then_plays_everyone(live):
    play_on = await held_up(live, ["ada", "bob"], matches_per_pair=3)
    late = await live.raw_bot("cy", join=None)
    await late.send(type="join", tournament="t")
    assert (await late.expect("error"))["code"] == "closed"
    await late.socket.close()
    await when(live, lambda info: "cy" not in live.server.services.bots.by_name)
    assert (await live.control("admit", name="CY"))["scheduled"] == 9
    await live.sdk_bot("cy", thirds)
    assert [row["matches"] for row in (await play_on())["standings"]] == [6, 6, 6]


async def test_disqualifying_in_mid_play_leaves_the_others_an_even_schedule(live):
    play_on = await held_up(live, ["ada", "bob", "cy", "di"], matches_per_pair=3)
    in_play = (await live.get("/api/matches/t.0"))["seats"]["A"]
    await live.control("disqualify", name=in_play, reason="copied")
    table = rows(await play_on())
    assert in_play not in table and [row["matches"] for row in table.values()] == [6, 6, 6]
    assert {each["ending"] for each in await live.matches() if in_play in each["seats"].values()} == {"void"}


async def test_a_reinstated_entrant_gets_every_match_even_those_cut_short(live):
    play_on = await held_up(live, ["ada", "bob", "cy"], matches_per_pair=4)
    in_play = (await live.get("/api/matches/t.0"))["seats"]["A"]
    await live.control("disqualify", name=in_play)
    await live.control("admit", name=in_play)
    info = await play_on()
    assert {name: row["matches"] for name, row in rows(info).items()} == {"ada": 8, "bob": 8, "cy": 8}
    cut_short = [record for record in await live.matches() if record["ending"] == "void"]
    assert len(cut_short) == info["played"] - 12 > 0


async def test_rulings_after_the_end_change_the_standings(live):
    await live.play_out(TRIO, matches_per_pair=4)
    victim = next(each for each in await live.matches() if set(each["seats"].values()) == {"ada", "bob"})
    voided = await live.host(f"/api/matches/{victim['id']}/void", reason="wrong file")
    assert (voided["ending"], voided["reason"]) == ("void", "wrong file")
    await live.control("disqualify", name="cy")
    counted = [each for each in await live.matches() if "cy" not in each["seats"].values()]
    ada = rows(await verified(live))["ada"]
    assert (ada["matches"], ada["mean"]) == (3, pytest.approx(fmean(scores_of("ada", counted))))


async def test_a_live_match_can_be_voided_once(live):
    ada, _, turn = await one_match(live)
    await live.host(f"/api/matches/{turn['match']}/void")
    assert (await ada.expect("result"))["ending"] == "void"
    assert [row["matches"] for row in (await verified(live))["standings"]] == [0, 0]
    again = await live.http.post("/api/matches/t.0/void", headers=HOST)
    assert "already void" in again.json()["message"]


async def test_muting_hides_messages_from_opponents_spectators_and_the_export(live):
    ada, bob, turn = await one_match(live)
    await ada.move(turn, action="propose", keep={}, message="an early insult")
    await bob.move(await bob.expect("turn"), action="reject", message="how rude")
    turn = await ada.expect("turn")
    await live.control("mute", name="ada")
    await ada.move(turn, action="propose", keep={}, message="a later insult")
    turn = await bob.expect("turn")
    assert turn["view"]["history"][-1]["message"] == ""
    await bob.move(turn, action="accept")
    await bob.skip_to("finished")
    for shown in (str(await live.matches()), str(await export(live))):
        assert "how rude" in shown
        assert "insult" not in shown
    await verified(live)

    await live.control("unmute", name="ada")
    for shown in (str(await live.matches()), str(await export(live))):
        assert "an early insult" in shown
        assert "a later insult" not in shown
    await verified(live)


async def test_ending_early_voids_what_is_in_play_and_publishes_the_secret(live):
    play_on = await held_up(live, ["ada", "bob"])
    assert (await live.info())["secret"] is None
    await live.control("end")
    info = await play_on()
    assert (info["status"], info["played"], info["scheduled"]) == ("finished", 2, 2)
    assert hashlib.sha256(info["secret"].encode()).hexdigest() == info["secret_hash"]


async def test_standings_do_not_depend_on_the_order_in_which_matches_ended(live):
    standings, orders = [], []
    for id, max_matches in (("narrow", 1), ("wide", 32)):
        await live.create(id, seed=5, matches_per_pair=8)
        tasks = [await live.sdk_bot(name, bot, id, max_matches=max_matches) for name, bot in TRIO.items()]
        await live.control("start", id)
        await asyncio.gather(*tasks)
        standings.append((await live.info(id))["standings"])
        orders.append([(each["seats"], each["repeat"]) for each in await live.matches(id)])
    assert orders[0] != orders[1]
    assert standings[0] == standings[1]


async def test_the_bank_absorbs_a_lag_and_never_refills(live):
    ada, bob, turn = await one_match(live, bank_seconds=5)
    live.clock.advance(13)
    await ada.move(turn, action="reject")
    await bob.move(await bob.expect("turn"), action="reject")
    turn = await ada.expect("turn")
    assert (turn["time_ms"], turn["bank_ms"]) == (10_000, 2_000)
    live.clock.advance(13)
    turn = await bob.expect("turn")
    assert turn["bank_ms"] == 5_000
    await bob.move(turn, action="propose", keep={})
    turn = await ada.skip_to("turn")
    assert "bank_ms" not in turn
    await ada.move(turn, action="accept")
    await ada.skip_to("finished")
    assert [turn.get("fault") for turn in (await live.matches())[0]["turns"][::2]] == [None, "timeout", None]
    assert rows(await verified(live))["ada"]["faults"] == 1


async def test_a_blind_tournament_names_no_opponent_and_shows_only_finished_matches(live):
    ada, bob, turn = await one_match(live, blind=True)
    assert "bob" not in str(turn)
    for path in ("matches/t.0", "matches/t.0/notes"):
        assert (await live.http.get(f"/api/{path}", headers=bearer(token_of("ada")))).status_code == 404
    assert (await live.get("/api/tournaments/t/live"))["matches"] == []
    await ada.move(turn, action="propose", keep={})
    await bob.move(await bob.expect("turn"), action="accept")
    assert "bob" not in str(await ada.expect("result"))
    assert (await live.get("/api/matches/t.0"))["seats"] == {"A": "ada", "B": "bob"}


async def test_an_absentee_forfeits_and_its_opponents_gain_nothing(live):
    await live.create(matches_per_pair=2, absent_seconds=30)
    await (await live.raw_bot("gone")).socket.close()
    tasks = [await live.sdk_bot(name, linear) for name in ("ada", "bob")]
    await when(live, lambda info: "gone" not in info["connected"])
    await live.control("start")
    await when(live, lambda info: info["played"] == 2)
    live.clock.advance(31)
    await asyncio.gather(*tasks)
    await live.host("/api/matches/t.5/void")
    table = rows(await verified(live))
    assert (table["gone"]["rank"], table["gone"]["forfeits"], table["ada"]["matches"]) == (3, 3, 2)
