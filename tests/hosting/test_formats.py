"""The formats and the final, through the API."""

import csv
from collections import Counter
from statistics import fmean

import pytest

from parley_bots.classic import conceder, hardliner, linear, thirds
from parley_protocol import Fixture, Format
from parley_protocol.plugins import Plugins
from tests.hosting.events import export, read, refused, rows, taking, verified, verify, when
from tests.support.live import live_server

FOUR = {"ada": linear, "bob": thirds, "cy": conceder, "di": hardliner}


async def test_a_round_robin_seats_every_pair_both_ways(live):
    await live.play_out(FOUR, matches_per_pair=4)
    lineups = Counter(tuple(record["seats"].values()) for record in await live.matches())
    assert (len(lineups), set(lineups.values())) == (12, {2})
    grid = await live.get("/api/tournaments/t/head-to-head")
    for row, means in zip((await verified(live))["standings"], grid["means"], strict=True):
        assert row["deal_rate"] == row["deals"] / 12
        assert row["mean"] == pytest.approx(fmean(row["by_seat"].values()))
        assert row["mean"] == pytest.approx(fmean(mean for mean in means if mean is not None))


async def test_only_neighbours_within_noise_are_called_tied(live):
    bots = {"greedy": taking(1), "meek": taking(0), "mild": taking(0)}
    await live.play_out(bots, matches_per_pair=20, seed=1)
    assert [(row["name"], row["tied_with_next"]) for row in (await live.info())["standings"]] == [
        ("greedy", False),
        ("meek", True),
        ("mild", False),
    ]


async def test_challengers_play_everyone_else_and_never_each_other(live):
    await live.play_out(FOUR, format="gauntlet", challengers=["ADA", "bob"], matches_per_pair=3)
    pairs = Counter(tuple(sorted(record["seats"].values())) for record in await live.matches())
    assert pairs == {("ada", "cy"): 3, ("ada", "di"): 3, ("bob", "cy"): 3, ("bob", "di"): 3}
    await verified(live)


async def test_a_gauntlet_without_its_challenger_does_not_start(live):
    await live.create(format="gauntlet", challengers=["ada"])
    await live.raw_bot("bob")
    assert "no challenger has joined (ada)" in await refused(live, "start")


async def test_a_ladder_takes_newcomers_and_corrects_for_the_opponents_met(live):
    await live.create(format="ladder", seed=1)
    await live.sdk_bot("veteran", taking(0.5), max_matches=2)
    donor = await live.sdk_bot("donor", taking(0), max_matches=2)
    await live.control("start")
    await when(live, lambda info: info["played"] >= 40)
    await live.sdk_bot("miser", taking(1), max_matches=2)
    await when(live, lambda info: rows(info)["miser"]["matches"] >= 40)
    donor.cancel()
    await when(live, lambda info: "donor" not in info["connected"])
    # It may have left in mid-match, and this clock stands still, so its opponent would never be free.
    for match in (await live.get("/api/tournaments/t/live", bot="donor"))["matches"]:
        await live.host(f"/api/matches/{match['id']}/void")
    await live.sdk_bot("newcomer", taking(0.5), max_matches=2)
    await when(live, lambda info: rows(info)["newcomer"]["matches"] >= 40)
    await live.control("end", now=True)
    table = rows(await verified(live))
    assert table["newcomer"]["correction"] > 0
    assert table["newcomer"]["correction"] > table["veteran"]["correction"]


async def test_a_ladder_credits_nobody_with_matches_against_itself(live):
    await live.create(format="ladder", seed=1, ladder_matches=100)
    for name, bot in {"ada": thirds, "twin": thirds, "pushover": conceder}.items():
        await live.sdk_bot(name, bot)
    await live.control("start")
    await when(live, lambda info: min(row["matches"] for row in rows(info).values()) >= 100)
    await live.control("end", now=True)
    table = rows(await verified(live))
    # All met equally, as in a round robin, so there is next to nothing to correct.
    assert [row["correction"] for row in table.values()] == pytest.approx([0, 0, 0], abs=0.03)


def feeding(friend):
    """Hands its friend the whole pool, and deals with nobody else."""

    def bot(view, turn):
        if friend in turn.seats.values():
            return {"action": "propose", "keep": {}}
        return {"action": "reject"}

    return bot


def grabbing(view):
    return {"action": "accept"} if view.offer else {"action": "reject"}


async def test_a_final_blunts_entries_made_to_feed_a_friend(live):
    bots = {"friend": grabbing, "honest": taking(1), "sock": feeding("friend"), "puppet": feeding("friend")}
    await live.play_out(bots, matches_per_pair=4, finalists=2)
    first, second, *rest = (await verified(live))["standings"]
    assert (first["name"], second["name"]) == ("honest", "friend")
    assert second["qualifying_mean"] > first["qualifying_mean"]
    assert (first["matches"], [row["finalist"] for row in rest]) == (4, [False, False])

    book = csv.DictReader((await read(live, "/api/tournaments/t/export", format="csv")).text.splitlines())
    assert [(row["status"], float(row["qualifying_mean"])) for row in book][::2] == [
        ("finalist", pytest.approx(second["qualifying_mean"], abs=1e-6)),
        ("played", pytest.approx(rows({"standings": rest})["sock"]["mean"], abs=1e-6)),
    ]

    # Rulings made after the final was drawn don't unseat a finalist.
    for record in await live.matches():
        if record["stage"] == 0 and "friend" in record["seats"].values():
            await live.host(f"/api/matches/{record['id']}/void")
    await live.control("disqualify", name="sock")
    await verified(live)

    header, *matches = await export(live)
    header["audit"].sort(key=lambda entry: entry["action"] == "final")
    assert "finalists" in verify([header, *matches]).problems[0]


class Playoff(Format):
    summary = "The first two to enter, then the leader against the third"

    def fixtures(self, field):
        first, second, third = field.entrants
        yield Fixture((first, second), 1)
        if field.played == 1:
            yield Fixture((field.standings[0].name, third), 1)


async def test_a_format_that_pairs_by_results_verifies_as_far_as_it_can(tmp_path):
    plugins = Plugins()
    plugins.formats.add("playoff", Playoff())
    async with live_server(tmp_path / "playoff.db", plugins=plugins) as live:
        await live.play_out(dict.fromkeys(["ada", "bob", "cy"], linear), format="playoff")
        report = verify(await export(live), plugins=plugins)
    assert (report.matches, report.problems) == (2, [])
    assert report.unchecked == ["who was paired with whom: playoff pairs by results"]
