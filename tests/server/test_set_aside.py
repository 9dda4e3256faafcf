"""Damage or a changed plugin costs one tournament at most, and never rewrites a result."""

import asyncio
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from parley_bots.classic import linear, thirds
from parley_games.split import CHALLENGE
from parley_games.split.game import Split
from parley_protocol import Outcome
from parley_protocol.plugins import Plugins
from tests.support.live import HOST, live_server, until

BOTS = {"ada": linear, "bob": thirds}


class Doubled(Split):
    def outcome(self, state):
        outcome = super().outcome(state)
        return outcome and Outcome(outcome.ending, {seat: 2 * n + 1 for seat, n in outcome.scores.items()})


class Endless(Split):
    def outcome(self, state):
        return None


class Shortened(Split):
    def outcome(self, state):
        return Outcome("no_deal", {"A": 0, "B": 0}) if state.history else None


class Failing(Split):
    def step(self, state, moves):
        raise KeyError("a private value")


def server_with(game, db):
    plugins = Plugins()
    if game:
        plugins.games.add("mine", replace(CHALLENGE, game=game()))
    return live_server(db, plugins=plugins)


@pytest.fixture
async def db(tmp_path):
    """`t` has three matches over, in its journal, and one in play. `over` and `other` are finished."""
    async with server_with(Split, tmp_path / "parley.db") as live:
        await live.play_out(BOTS, "other", matches_per_pair=2)
        await live.play_out(BOTS, "over", game="mine", matches_per_pair=2)
        await live.create(game="mine", matches_per_pair=6, concurrency=1)

        async def until_the_fourth(view, turn):
            return await asyncio.Future() if turn.match == "t.3" else linear(view)

        for name in ("cy", "di"):
            await live.sdk_bot(name, until_the_fourth)
        await live.control("start")

        async def has_three():
            return (await live.info())["played"] == 3

        await until(has_three)
    return tmp_path / "parley.db"


def run_sql(db, statement):
    with closing(sqlite3.connect(db)) as connection, connection:
        assert connection.execute(statement).rowcount


async def assert_set_aside(live, cause):
    reply = await live.http.get("/api/tournaments/t")
    assert (reply.status_code, reply.json()["code"]) == (409, "set_aside")
    assert cause in reply.json()["message"]
    assert "private" not in reply.text
    assert "other" in [each["id"] for each in (await live.get("/api/tournaments"))["tournaments"]]
    assert (await live.play_out(BOTS, "new", matches_per_pair=2))["played"] == 2


DAMAGE = {
    "snapshot": "UPDATE snapshots SET snapshot = substr(snapshot, 1, 99) WHERE tournament = 't'",
    "journal": "UPDATE journal SET page = x'ff' WHERE tournament = 't'",
    "log of a match": "UPDATE matches SET log = x'ff00' WHERE tournament = 't'",
}


@pytest.mark.parametrize("part", DAMAGE)
async def test_a_damaged_tournament_is_set_aside_and_can_be_deleted(db, part, caplog):
    run_sql(db, DAMAGE[part])
    async with server_with(Split, db) as live:
        await assert_set_aside(live, "damaged")
        assert caplog.text.count("tournament set aside") == 1
        assert (await live.http.delete("/api/tournaments/t", headers=HOST)).status_code == 200
        assert (await live.create())["status"] == "open"


async def test_a_damaged_summary_leaves_the_list_working(db):
    run_sql(db, "UPDATE tournaments SET summary = x'ff' WHERE id = 'over'")
    async with server_with(Split, db) as live:
        assert [each["id"] for each in (await live.get("/api/tournaments"))["tournaments"]] == ["t", "other"]


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (None, "there is no game 'mine'"),
        (Failing, "its game raised KeyError"),
        (Endless, "no longer ends t.0"),
        (Shortened, "no longer ends t.0"),
    ],
)
async def test_a_changed_plugin_sets_its_tournament_aside_until_it_is_put_back(db, game, cause):
    async with server_with(game, db) as live:
        await assert_set_aside(live, cause)
    async with server_with(Split, db) as live:
        info = await live.info()
        assert (info["status"], info["played"], info["live"], info["warnings"]) == ("running", 3, 1, [])


async def test_stored_results_win_over_changed_scoring(db):
    async def results(live, id):
        return (await live.info(id))["standings"], await live.matches(id)

    async with server_with(Split, db) as live:
        announced = [await results(live, id) for id in ("t", "over")]
    async with server_with(Doubled, db) as live:
        assert [await results(live, id) for id in ("t", "over")] == announced
        for id, status in {"t": "paused", "over": "finished"}.items():
            info = await live.info(id)
            assert info["status"] == status
            assert "The stored results stand" in info["warnings"][0]
        assert (await live.http.get("/api/matches/t.0/analysis")).status_code == 409

        await live.host("/api/matches/over.0/void")
        kept = next(record for record in announced[1][1] if record["id"] == "over.1")
        means = {row["name"]: row["mean"] for row in (await live.info("over"))["standings"]}
        assert means == pytest.approx({name: kept["scores"][seat] for seat, name in kept["seats"].items()})
        await live.control("resume")
    async with server_with(Doubled, db) as live:
        assert (await live.info())["status"] == "running"


async def test_backup_names_every_kind_of_damage_and_still_copies_the_rest(db, processes):
    for statement in (*DAMAGE.values(), "DELETE FROM matches WHERE tournament = 'over' AND number = 0"):
        run_sql(db, statement)
    complaint = " ".join(
        (await asyncio.to_thread(processes.run, "backup", "copy.db", status=1)).stderr.split()
    )
    for part in DAMAGE:
        assert f"t: the {part} can't be read" in complaint
    assert "over: 2 matches were played, and 1 are stored" in complaint
    assert "other:" not in complaint
    async with server_with(Split, db.with_name("copy.db")) as live:
        assert len(await live.matches("other")) == 2
