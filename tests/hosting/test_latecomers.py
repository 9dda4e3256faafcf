"""Admitting and reinstating, before the end and after it. Whatever the host does, the export verifies."""

import asyncio
from collections import Counter
from statistics import fmean

import pytest

from parley_bots.classic import conceder, linear, thirds
from parley_sdk import Client
from tests.hosting.events import bearer, export, gated, read, refused, rows, taking, verified, verify, when
from tests.support.live import live_server, token_of, until

TRIO = {"ada": linear, "bob": thirds, "cy": conceder}


async def known(live, name):
    """A name that has connected once, and left."""
    await (await live.raw_bot(name, join=None)).socket.close()
    await until(lambda: name not in live.server.services.bots.by_name)
    await until(lambda: name not in live.server.services.node.referee.presence.connected)


async def come_back(live, bots):
    """Connects bots that play whatever they are dealt, as `parley bot --stay` does."""
    for name, bot in bots.items():
        live.spawn(Client(bot, name=name, token=token_of(name), server=live.url).attend())


async def wait_out(live, seconds):
    live.clock.advance(seconds)
    await until(lambda: live.server.services.node.referee.presence.now == live.clock.now())
    live.server.services.node.referee.tick()
    return await live.info()


async def finished(live):
    await when(live, lambda info: info["status"] == "finished")
    return await verified(live)


def counts(info):
    return {name: row["matches"] for name, row in rows(info).items()}


async def test_a_latecomer_s_wait_runs_from_the_admission(live):
    await live.create(matches_per_pair=2, absent_seconds=60)
    await known(live, "late")
    await (await live.raw_bot("gone")).socket.close()
    for name in ("ada", "bob"):
        await live.sdk_bot(name, linear)
    await when(live, lambda info: "gone" not in info["connected"])
    await live.control("start")
    await when(live, lambda info: info["played"] == 2)
    await wait_out(live, 59)
    await live.control("admit", name="late")
    table = rows(await wait_out(live, 59))
    assert (table["gone"]["forfeits"], table["late"]["forfeits"]) == (6, 0)
    await wait_out(live, 2)
    assert rows(await finished(live))["late"]["forfeits"] == 4


async def test_after_the_end_only_the_new_matches_are_played_and_from_a_new_secret(live):
    before = await live.play_out(TRIO, matches_per_pair=2)
    old = await live.matches()
    await known(live, "late")
    reopened = await live.control("admit", name="late")
    assert (reopened["status"], reopened["scheduled"]) == ("running", 12)
    assert (reopened["secret"], reopened["later_secrets"][0]["secret"]) == (before["secret"], None)
    assert verify(await export(live)).problems == []

    await come_back(live, {**TRIO, "late": linear})
    info = await finished(live)
    assert counts(info) == {"ada": 6, "bob": 6, "cy": 6, "late": 6}
    assert (await live.matches())[:6] == old
    assert verify(await export(live), before["secret_hash"]).problems == []

    header, *matches = await export(live)
    header["tournament"]["later_secrets"] = []
    problems = verify([header, *matches]).problems
    assert sorted(problem.split(":")[0] for problem in problems) == sorted(f"t.{n}" for n in range(6, 12))
    assert all("the secret deals another scenario" in problem for problem in problems)


async def test_a_reopened_tournament_outlives_a_restart_and_costs_those_who_left_nothing(tmp_path):
    async with live_server(tmp_path / "class.db") as live:
        await live.play_out(TRIO, matches_per_pair=2)
        await known(live, "late")
        await live.control("admit", name="late")
    async with live_server(tmp_path / "class.db") as live:
        await come_back(live, {"late": linear, "ada": linear})
        await when(live, lambda info: info["played"] == 8)
        info = await wait_out(live, 86_400)
        assert (info["played"], sum(row["forfeits"] for row in info["standings"])) == (8, 0)
        await come_back(live, {"bob": thirds, "cy": conceder})
        assert set(counts(await finished(live)).values()) == {6}


async def test_a_latecomer_who_never_comes_forfeits_to_those_who_waited(live):
    await live.play_out(TRIO, matches_per_pair=2)
    await known(live, "late")
    await come_back(live, TRIO)
    await live.control("admit", name="late")
    await when(live, lambda info: len(info["connected"]) == 3)
    await wait_out(live, 31)
    assert [row["forfeits"] for row in (await finished(live))["standings"]] == [0, 0, 0, 6]


async def test_what_an_early_end_cancelled_stays_cancelled(live):
    bot = gated(linear)
    await live.create(matches_per_pair=4, finalists=2)
    tasks = [await live.sdk_bot(name, bot, max_matches=1) for name in ("ada", "bob")]
    await live.control("start")
    await live.control("end")
    await asyncio.gather(*tasks)
    await live.control("disqualify", name="bob")
    assert (await live.control("admit", name="bob"))["status"] == "finished"
    await known(live, "late")
    await live.control("admit", name="late")
    await come_back(live, dict.fromkeys(["ada", "bob", "late"], linear))
    assert counts(await finished(live)) == {"ada": 4, "bob": 4, "late": 8}


async def test_reinstating_after_the_disqualification_ended_play_deals_every_match(live):
    bot = gated(linear)
    await live.create(matches_per_pair=8)
    tasks = [await live.sdk_bot(name, bot) for name in ("ada", "bob")]
    await live.control("start")
    await live.control("disqualify", name="bob")
    await asyncio.gather(*tasks)
    await live.control("admit", name="bob")
    await come_back(live, {"ada": linear, "bob": linear})
    assert counts(await finished(live)) == {"ada": 8, "bob": 8}
    # The voided matches showed their scenarios.
    assert set(Counter(str(record["scenario"]) for record in await live.matches()).values()) == {1}


async def test_an_export_cannot_hide_or_add_a_match_behind_a_reinstatement(live):
    bot = gated(linear)
    await live.create(matches_per_pair=2)
    tasks = [await live.sdk_bot(name, bot) for name in ("ada", "bob", "cy")]
    await live.control("start")
    await live.control("disqualify", name="bob")
    await live.control("admit", name="bob")
    bot.gate.set()
    await asyncio.gather(*tasks)
    for per_pair, problem in ((4, "played 1 of its 2 matches"), (1, "was added")):
        header, *matches = await export(live)
        header["tournament"]["settings"]["matches_per_pair"] = per_pair
        assert problem in " ".join(verify([header, *matches]).problems)


async def test_a_ruling_after_the_end_can_be_undone_without_play(live):
    before = await live.play_out(TRIO, matches_per_pair=2)
    timeline = await live.get("/api/tournaments/t/timeline")
    await live.control("disqualify", name="cy")
    without = await live.get("/api/tournaments/t/timeline")
    assert {name: means[-1] for name, means in without["means"].items()} == {
        name: row["mean"] for name, row in rows(await verified(live)).items()
    }
    await live.control("admit", name="cy")
    after = await verified(live)
    assert (after["status"], after["standings"], after["later_secrets"]) == (
        "finished",
        before["standings"],
        [],
    )
    assert await live.get("/api/tournaments/t/timeline") == timeline != without


GRADED = {"ada": taking(0.9), "bob": taking(0.7), "cy": taking(0)}


async def test_disqualifying_one_of_two_finalists_leaves_the_other_first_with_a_result(live):
    await live.play_out(GRADED, matches_per_pair=4, finalists=2, seed=1)
    await live.control("disqualify", name="ada")
    info = await verified(live)
    against_cy = [
        record["scores"][seat]
        for record in await live.matches()
        for seat, name in record["seats"].items()
        if name == "bob" and "cy" in record["seats"].values()
    ]
    first = info["standings"][0]
    assert (first["name"], first["rank"], first["finalist"], first["matches"]) == ("bob", 1, True, 4)
    assert first["mean"] == first["qualifying_mean"] == pytest.approx(fmean(against_cy))
    assert "figures of the main stage" in info["ranking_notes"][0]


@pytest.mark.parametrize(("share", "finalists"), [(1, {"ada", "bob", "late"}), (0, {"ada", "bob"})])
async def test_a_latecomer_who_would_have_qualified_joins_the_final(live, share, finalists):
    await live.play_out(GRADED, matches_per_pair=4, finalists=2, seed=1)
    await known(live, "late")
    await live.control("admit", name="late")
    await come_back(live, {**GRADED, "late": taking(share)})
    info = await finished(live)
    assert {row["name"]: row["matches"] for row in info["standings"] if row["finalist"]} == dict.fromkeys(
        finalists, 4 * (len(finalists) - 1)
    )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"format": "ladder"}, "no set matches"),
        ({"scenario": {"pool": {"x": 2}, "values": {"A": {"x": 5}, "B": {"x": 5}}}}, "has been published"),
    ],
)
async def test_nobody_is_admitted_after_the_end_where_that_could_not_be_fair(live, settings, cause):
    await live.create(**settings)
    for name in ("ada", "bob"):
        await live.raw_bot(name)
    await live.control("start")
    await live.control("disqualify", name="bob")
    if (await live.info())["status"] != "finished":
        await live.control("end")
    await known(live, "late")
    assert cause in await refused(live, "admit", name="late")
    info = await live.control("admit", name="bob")
    assert (info["status"], info["admits"], info["disqualified"]) == ("finished", False, [])
    await verified(live)


async def test_a_late_bot_that_asks_to_wait_plays_once_it_is_admitted(live):
    bot, told = gated(linear), []
    await live.create(matches_per_pair=2)
    for name in ("ada", "bob"):
        await live.sdk_bot(name, bot)
    await live.control("start")
    late = Client(linear, name="late", token=token_of("late"), server=live.url, on_waiting=told.append)
    playing = live.spawn(late.join("t"))
    await until(lambda: told)
    await live.control("admit", name="late")
    bot.gate.set()
    assert [row.matches for row in (await playing).standings] == [4, 4, 4]
    assert told == ["t has started; its host can still admit late"]


async def test_an_entrant_can_recompute_their_mean_from_the_matches_that_count(live):
    await live.create(matches_per_pair=4, finalists=2, absent_seconds=0, seed=1)
    await (await live.raw_bot("gone")).socket.close()
    tasks = [await live.sdk_bot(name, bot) for name, bot in {**GRADED, "di": taking(0)}.items()]
    await when(live, lambda info: "gone" not in info["connected"])
    await live.control("start")
    await asyncio.gather(*tasks)
    await live.control("disqualify", name="di")
    victim = next(each for each in await live.matches() if set(each["seats"].values()) == {"ada", "cy"})
    await live.host(f"/api/matches/{victim['id']}/void")
    table, reasons = rows(await verified(live)), {}
    for name in ("ada", "cy"):
        mine = (await read(live, "/api/tournaments/t/me/matches", bearer(token_of(name)))).json()["matches"]
        counted = [
            match["scores"][seat]
            for match in mine
            for seat in match["seats"]
            if match["seats"][seat] == name and not match["left_out"]
        ]
        assert (len(counted), fmean(counted)) == (
            table[name]["matches"],
            pytest.approx(table[name]["plain_mean"]),
        )
        reasons[name] = Counter(match["left_out"] for match in mine)
    assert reasons["cy"] == {None: 7, "it is void": 1, "di is disqualified": 4, "the other side forfeited": 4}
    assert reasons["ada"][None] == 4
