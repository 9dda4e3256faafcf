"""What a host can put right."""

import json
import sqlite3
from contextlib import closing

import pytest

from parley_bots.classic import thirds
from parley_server.accounts.identities import REVOCATIONS
from tests.hosting.events import verified, when
from tests.hosting.test_roster import turned_away
from tests.support.live import HOST, token_of
from tests.support.uploads import ROOT, bearer, upload

SCENARIO = {"pool": {"gold": 3}, "values": {"A": {"gold": 2}, "B": {"gold": 2}}}


async def enrol(live, text, id="t", **query):
    reply = await live.http.post(f"/api/tournaments/{id}/roster", content=text, params=query, headers=HOST)
    assert reply.is_success, reply.text
    return {each["name"]: each["token"] for each in reply.json()["issued"]}


async def test_a_self_registered_entrant_gets_a_new_token_and_keeps_their_upload(live):
    await live.create(uploads=True)
    key = (await upload(live, "ada")).json()["key"]
    bot = await live.raw_bot("ada")
    (issued,) = (await live.control("reissue", names=["Ada"]))["issued"]
    assert (await bot.expect("error"))["code"] == "unauthorized"
    assert await turned_away(live, "ada", token_of("ada"))
    assert (await live.http.get(f"{ROOT}/upload", headers=bearer(issued["token"]))).json()["key"] == key
    assert (await upload(live, "newcomer")).is_success


async def test_a_spelling_is_corrected_in_every_open_tournament_and_old_results_stay_readable(live):
    await live.create(uploads=True)
    (token,) = (await enrol(live, 'name\n"o\'brien, liam"\n')).values()
    await live.create("old", house=["thirds"], matches_per_pair=1)
    playing = await live.sdk_bot("o'brien, liam", thirds, "old", token=token)
    await live.control("start", "old")
    await playing
    await live.create("next")
    await live.raw_bot("o'brien, liam", "next", token=token)
    await upload(live, "o'brien, liam", token=token)
    await live.control("rename", name="o'brien, liam", to="O'Brien, Liam")
    assert (await live.info())["entrants"] == (await live.info("next"))["entrants"] == ["O'Brien, Liam"]
    assert (await live.http.get(f"{ROOT}/upload", headers=bearer(token))).json()["name"] == "O'Brien, Liam"
    old = await live.http.get("/api/tournaments/old/me/matches", headers=bearer(token))
    assert len(old.json()["matches"]) == 1
    assert "O'Brien, Liam" in (await live.control("roster/handout", tokens=[token]))["csv"]


async def test_a_corrected_spelling_is_stored_before_its_bot_is_told_to_reconnect(live):
    await live.create()
    await enrol(live, "name\nliam\n")
    stored = []

    def read_spelling(_):
        with closing(sqlite3.connect(live.server.options.db)) as db:
            (value,) = db.execute("SELECT value FROM documents WHERE collection = 'identities'").fetchone()
        stored.append(json.loads(value)["name"])

    live.server.services.bus.subscribe(REVOCATIONS, read_spelling)
    await live.control("rename", name="liam", to="Liam")
    assert stored == ["Liam"]


@pytest.mark.parametrize(
    ("again", "new"),
    [
        ("name,student id\nAdaa,701\nBoo,702\nCy,703", ["Cy"]),
        ("name\nAdaa\nBoo", []),
        ("name,student id\nAda King,701\nBob,702", []),
        ("name,student id\nDee,701\nEve,701", ["Dee", "Eve"]),
    ],
)
async def test_a_class_list_uploaded_again_enters_nobody_twice(live, again, new):
    await live.create()
    tokens = await enrol(live, "name,student id\nAdaa,701\nBoo,702", corrections=json.dumps({"Boo": "Bo"}))
    assert list(tokens) == ["Adaa", "Bo"]
    await live.control("rename", name="Adaa", to="Ada")
    assert list(await enrol(live, again)) == new


async def test_row_numbers_are_not_taken_for_ids(live):
    await live.create()
    await enrol(live, "name,id\nAda,1\nBo,2")
    assert list(await enrol(live, "name,id\nCy,1\nDee,2")) == ["Cy", "Dee"]


async def test_deleting_a_tournament_leaves_a_token_that_is_in_use_elsewhere(live):
    await live.create("old")
    tokens = await enrol(live, "name\nada\nbob", "old")
    await live.create(house=["thirds"], matches_per_pair=2)
    playing = await live.sdk_bot("ada", thirds, token=tokens["ada"])
    await live.http.delete("/api/tournaments/old", headers=HOST)
    await live.control("start")
    assert [row.forfeits for row in (await playing).standings] == [0, 0]
    assert (await live.http.get("/api/me", headers=bearer(tokens["ada"]))).is_success
    assert await turned_away(live, "bob", tokens["bob"])
    await live.control("reissue", names=["ada"])
    assert (await live.http.get(f"{ROOT}/me", headers=bearer(tokens["ada"]))).status_code == 401


async def test_a_revoked_entrant_is_not_dealt_in_until_admitted(live):
    await live.create(uploads=True, house=["thirds", "random"])
    await upload(live, "ada", token=(await enrol(live, "name\nada"))["ada"])
    await live.control("revoke", name="ada")
    assert "ada" not in (await live.control("start"))["entrants"]
    await when(live, lambda info: info["status"] == "finished")
    await verified(live)
    await live.control("admit", name="ada")
    (kept,) = (await live.http.get(f"{ROOT}/uploads", headers=HOST)).json()["uploads"]
    assert kept["in_play"]


async def test_an_entrant_both_revoked_and_disqualified_before_the_start_can_be_reinstated(live):
    await live.create(uploads=True, house=["thirds", "random"])
    await upload(live, "ada", token=(await enrol(live, "name\nada"))["ada"])
    for control in ("revoke", "disqualify"):
        await live.control(control, name="ada")
    await live.control("start")
    await when(live, lambda info: info["status"] == "finished")
    assert (await verified(live))["disqualified"] == ["ada"]
    assert (await live.control("admit", name="ada"))["disqualified"] == []


@pytest.mark.parametrize("is_reinstated", [True, False])
async def test_a_disqualification_publishes_no_fixed_scenario_until_the_host_confirms(live, is_reinstated):
    await live.create(scenario=SCENARIO, house=["thirds"], matches_per_pair=2)
    await (await live.raw_bot("ada")).socket.close()
    await live.control("start")
    await live.control("disqualify", name="ada")
    held = await when(live, lambda info: info["awaits_end"])
    assert (held["status"], held["secret"]) == ("running", None)
    if is_reinstated:
        await live.control("admit", name="ada")
        await (await live.sdk_bot("ada", thirds))
    else:
        await live.control("end")
    matches = {row["name"]: row["matches"] for row in (await verified(live))["standings"]}
    assert matches.get("ada") == (2 if is_reinstated else None)


async def test_a_void_is_undone_to_the_last_digit(live):
    before = await live.play_out({"ada": thirds, "bob": thirds}, matches_per_pair=4)
    assert (await live.http.post("/api/matches/t.1/unvoid", headers=HOST)).status_code == 409
    await live.host("/api/matches/t.1/void")
    assert (await verified(live))["standings"] != before["standings"]
    assert (await live.host("/api/matches/t.1/unvoid"))["ending"] != "void"
    assert (await verified(live))["standings"] == before["standings"]
