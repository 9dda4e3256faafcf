"""Nothing but play moves an entrant up the standings."""

import asyncio
import csv
from collections import Counter
from itertools import pairwise

import pytest

from parley_bots.classic import conceder, hardliner, linear, thirds
from parley_protocol import limits
from parley_server.store.backup import back_up
from tests.hosting.events import export, gated, read, rows, taking, verified, verify, when
from tests.support.live import live_server, until

ACCEPT = {"action": "accept"}


async def play_until_finished(wire):
    """Deals at once in `t`, and leaves every other turn unanswered."""
    while (message := await wire.receive())["type"] != "finished":
        if message["type"] == "turn" and message["match"].startswith("t."):
            await wire.move(
                message, **(ACCEPT if message["view"]["offer"] else {"action": "propose", "keep": {}})
            )


async def practise(wire, **wish):
    await wire.send(type="practice", against="linear", move_seconds=3_600, **wish)
    return (await wire.expect("joined"))["tournament"]


async def test_a_slow_practice_does_not_keep_a_bot_out_of_its_matches(live):
    await live.create(matches_per_pair=6)
    ada = await live.raw_bot("ada", max_matches=1)
    await live.sdk_bot("bob", linear)
    await practise(ada)
    await ada.expect("turn")
    await live.control("start")
    await play_until_finished(ada)
    assert [row["matches"] for row in (await verified(live))["standings"]] == [6, 6]


async def test_unanswered_practices_do_not_fill_a_house_bot(live, monkeypatch):
    monkeypatch.setattr(limits, "MATCHES_PER_BOT", 4)
    for name in ("idle", "asleep"):
        idler = await live.raw_bot(name, join=None)
        await practise(idler)
        await idler.expect("turn")
    info = await live.play_out({"ada": thirds}, house=["linear"], matches_per_pair=6)
    assert [row["matches"] for row in info["standings"]] == [6, 6]


async def test_a_bot_that_stays_busy_in_another_tournament_is_dealt_its_matches_after_the_wait(live):
    await live.create("slow", move_seconds=86_400)
    await live.create(matches_per_pair=4, absent_seconds=30)
    ada = await live.raw_bot("ada", max_matches=1)
    await ada.send(type="join", tournament="slow")
    await live.raw_bot("mute", join="slow")
    await live.sdk_bot("bob", linear)
    await when(live, lambda info: len(info["entrants"]) == 2, "slow")
    await live.control("start", "slow")
    assert (await live.control("start"))["live"] == 0
    live.clock.advance(31)
    await play_until_finished(ada)
    assert [row["matches"] for row in (await verified(live))["standings"]] == [4, 4]


@pytest.mark.slow
async def test_a_bot_that_takes_no_matches_is_absent_however_busy_it_is_in_practice(live):
    await live.create(matches_per_pair=20, absent_seconds=30)
    ada = await live.raw_bot("ada", max_matches=1)
    await live.sdk_bot("bob", linear)
    practice = await practise(ada)
    await live.control("start")

    async def is_over():
        await ada.send(type="skip", match=f"{practice}.0", turn=999)
        in_play = (await live.get("/api/tournaments/t/live"))["matches"]
        if all(match["seats"][seat] == "ada" for match in in_play for seat in match["waiting"]):
            live.clock.advance(11)
        return (await live.info())["status"] == "finished"

    await until(is_over)
    assert rows(await verified(live))["ada"]["forfeits"] == 20
    assert sum(not record["turns"] for record in await live.matches()) == 17


async def test_a_blind_bot_cannot_tell_its_next_opponent_from_its_past_ones(live):
    names = [f"rival{number}" for number in range(8)]
    await live.create(format="gauntlet", challengers=["spy"], blind=True, matches_per_pair=20, seed=1)
    tasks = [await live.sdk_bot(name, taking(0.5), max_matches=1) for name in ("spy", *names)]
    await live.control("start")
    await asyncio.gather(*tasks)
    lineups = [tuple(record["seats"].values()) for record in await live.matches()]
    followed, by_cycle, by_repeat = {}, 0, 0
    for before, lineup in pairwise(lineups):
        by_cycle += set(followed.get(before, ())) == set(lineup)
        by_repeat += set(before) == set(lineup)
        followed[before] = lineup
    assert list(Counter(lineups).values()) == [10] * 16
    # Chance names 20 of the 160, and a few more as the last opponents run out.
    assert max(by_cycle, by_repeat) < 40
    await verified(live)


async def test_a_ladder_ranks_nobody_on_a_lucky_match(live):
    await live.create(format="ladder", seed=1)
    for name in ("ada", "bob"):
        await live.sdk_bot(name, taking(0.5), max_matches=1)
    await live.control("start")
    await when(live, lambda info: info["played"] >= 30)
    lucky = await live.raw_bot("lucky", max_matches=1)
    while (turn := await lucky.receive())["type"] == "turn":
        await lucky.move(turn, action="propose", keep=turn["view"]["pool"])
    await live.control("end", now=True)
    info = await verified(live)
    *ranked, last = info["standings"]
    assert (last["name"], last["matches"], last["provisional"]) == ("lucky", 1, True)
    assert all(not row["provisional"] and row["mean"] < last["mean"] for row in ranked)
    assert "A rank takes 30 scored matches" in " ".join(info["ranking_notes"])
    book = list(
        csv.DictReader((await read(live, "/api/tournaments/t/export", format="csv")).text.splitlines())
    )
    assert (book[2]["status"], book[2]["rank"]) == ("provisional", "")


async def test_stalling_until_the_host_ends_play_wins_no_rank(live):
    await live.create(matches_per_pair=10, move_seconds=3_600)
    for name in ("ada", "bob", "cy"):
        await live.sdk_bot(name, taking(0.5))
    staller = await live.raw_bot("staller", max_matches=1)
    await live.control("start")
    turn = await staller.expect("turn")
    await staller.move(turn, action="propose", keep=turn["view"]["pool"])
    await when(live, lambda info: info["played"] == 31)
    await live.control("end")
    last = (await verified(live))["standings"][-1]
    assert (last["name"], last["plain_mean"], last["provisional"]) == ("staller", 1, True)


async def test_all_who_tie_at_the_cut_reach_the_final(live):
    def never(view):
        return {"action": "reject"}

    bots = {"ada": taking(1), "bob": taking(1), "yan": never, "zed": never}
    await live.play_out(bots, matches_per_pair=2, finalists=3)
    assert [row["finalist"] for row in (await verified(live))["standings"]] == [True] * 4


def feeding(friend, otherwise):
    def bot(view, turn):
        return {"action": "propose", "keep": {}} if friend in turn.seats.values() else otherwise(view)

    return bot


HONEST = {"ada": linear, "bob": thirds, "cy": conceder, "di": hardliner, "ed": linear}


async def test_the_host_alone_is_told_of_a_feeder(live, parley):
    await live.play_out({**HONEST, "sock": feeding("ada", linear)}, seed=1)
    (pair,) = (await read(live, "/api/tournaments/t/one-sided")).json()["pairs"]
    assert (pair["giver"], pair["gainer"], pair["deals"]) == ("sock", "ada", 10)
    assert pair["lead"] > 0.9 > 0.3 > pair["expected_lead"]
    assert (await live.http.get("/api/tournaments/t/one-sided")).status_code == 401
    assert "one-sided deals: 1" in await parley("tournament", "export", "t", "-o", "grades.csv")
    assert ["sock", "ada", "main", "10"] in [
        line.split()[:4] for line in (await parley("tournament", "one-sided", "t")).splitlines()
    ]
    await live.control("disqualify", name="sock")
    assert "No pair" in await parley("tournament", "one-sided", "t")


@pytest.mark.parametrize("game", ["challenge", "haggle"])
async def test_strong_and_weak_entrants_are_not_taken_for_feeders(live, game):
    await live.play_out(HONEST, game=game, seed=1)
    assert (await read(live, "/api/tournaments/t/one-sided")).json()["pairs"] == []


async def test_feeding_that_begins_in_the_final_is_flagged(live):
    met = set()

    def sock(view, turn):
        if "ada" in turn.seats.values():
            met.add(turn.match)
            if len(met) > 6:
                return {"action": "propose", "keep": {}}
        return linear(view)

    await live.play_out({"ada": linear, "bob": thirds, "sock": sock}, matches_per_pair=6, finalists=3, seed=1)
    pairs = (await read(live, "/api/tournaments/t/one-sided")).json()["pairs"]
    assert [(pair["giver"], pair["stage"]) for pair in pairs] == [("sock", 1)]


async def test_a_restored_backup_warns_and_deals_no_published_scenario_again(live, tmp_path, caplog):
    bot = gated(linear)
    await live.create(matches_per_pair=6)
    tasks = [await live.sdk_bot(name, bot, max_matches=1) for name in ("ada", "bob")]
    published_hash = (await live.control("start"))["secret_hash"]
    back_up(tmp_path / "parley.db", tmp_path / "copy.db")
    bot.gate.set()
    await asyncio.gather(*tasks)
    published = [record["scenario"] for record in await live.matches()]

    async with live_server(tmp_path / "copy.db") as restored:
        info = await restored.info()
        assert "restored from a backup" in info["warnings"][0]
        assert "restored from a backup" in caplog.text
        assert (info["secret"], [later["secret"] for later in info["later_secrets"]]) == (None, [None])
    async with live_server(tmp_path / "copy.db") as restored:
        await asyncio.gather(*[await restored.sdk_bot(name, linear) for name in ("ada", "bob")])
        assert [each["id"] for each in await restored.matches() if each["scenario"] in published] == ["t.0"]
        assert len((await verified(restored))["later_secrets"]) == 1
        assert verify(await export(restored), published_hash).problems == []
