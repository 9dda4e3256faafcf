"""Rosters, their tokens, and what an entrant can read with one."""

import asyncio
import json

import pytest

from parley_bots.classic import linear, thirds
from tests.hosting.events import bearer, enrol, export, read, refused, upload, verify, when
from tests.support.live import HOST, token_of


async def turned_away(live, name, token):
    bot = await live.wire()
    await bot.send(type="hello", protocol=1, name=name, token=token)
    error = await bot.expect("error")
    assert error["code"] == "unauthorized"
    return error["message"]


async def attendance(live):
    return {each["name"]: each for each in (await read(live, "/api/tournaments/t/roster")).json()["entrants"]}


def noting(secret):
    def bot(view, turn):
        turn.note = secret
        return linear(view)

    return bot


async def test_a_roster_closes_the_tournament_to_everyone_else(live):
    await live.create()
    tokens = await enrol(live, "Zoë")
    await live.raw_bot("ZOE\u0308", token=tokens["Zoë"])
    stranger = await live.raw_bot("eve", join=None)
    await stranger.send(type="join", tournament="t")
    assert (await stranger.expect("error"))["code"] == "closed"
    info = await live.info()
    assert (info["entrants"], info["settings"]["closed"]) == (["Zoë"], True)
    assert "token that the host issued" in await turned_away(live, "zoë", token_of("zoë"))


async def test_an_issued_token_under_a_mistyped_name_claims_nothing(live):
    await live.create()
    token = (await enrol(live, "Zoë"))["Zoë"]
    assert await turned_away(live, "Zoe", token) == "this token is for the name 'Zoë', not 'Zoe'"
    await live.raw_bot("Zoe", join=None)


async def test_a_displaced_claimants_prompt_is_not_played_for_the_student(live):
    await live.create(prompts=True)
    body = {"name": "ada", "prompt": "Give everything away."}
    assert (await live.http.put("/api/tournaments/t/prompt", json=body, headers=bearer("x" * 16))).is_success
    before = (await attendance(live))["ada"]
    await enrol(live, "Ada")
    after = (await attendance(live))["Ada"]
    assert [each["prompted"] for each in (before, after)] == [True, False]


async def test_no_token_reaches_the_database(live, tmp_path):
    await live.create()
    handout = await upload(live, "name,id\nada,1")
    await upload(live, handout["csv"])
    await live.raw_bot("bob", join=None)
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("parley.db*"))
    assert b"ada" in stored
    assert handout["issued"][0]["token"].encode() not in stored
    assert token_of("bob").encode() not in stored


async def test_a_roster_name_displaces_whoever_claimed_it(live):
    await live.create()
    squatter = await live.raw_bot("ADA")
    handout = await upload(live, "name\nAda\nBob")
    assert handout["displaced"] == ["Ada"]
    assert "now on a roster" in (await squatter.expect("error"))["message"]
    await squatter.socket.wait_closed()
    await turned_away(live, "ADA", token_of("ADA"))
    await live.raw_bot("Ada", token=handout["issued"][0]["token"])
    assert (await live.info())["entrant_count"] == 1
    assert (await attendance(live))["Ada"]["ready"]


async def test_revoking_cuts_the_connection_and_reissuing_lets_the_owner_back(live):
    await live.create()
    old = (await enrol(live, "ada"))["ada"]
    bot = await live.raw_bot("ada", token=old)
    await live.control("revoke", name="ADA", reason="posted in the forum")
    assert "revoked" in (await bot.expect("error"))["message"]
    await bot.socket.wait_closed()
    assert "revoked or replaced" in await turned_away(live, "ada", old)
    assert await enrol(live, "ada") == {}
    assert (await attendance(live))["ada"]["roster"] == "revoked"

    (issued,) = (await live.control("reissue", names=["ada"]))["issued"]
    bot = await live.raw_bot("ada", token=issued["token"])
    await live.control("reissue", names=["ada"])
    assert "replaced" in (await bot.expect("error"))["message"]
    await turned_away(live, "ada", issued["token"])
    entries = (await read(live, "/api/tournaments/t/audit")).json()["entries"]
    assert ["revoke", "ada", "posted in the forum"] in [list(entry.values())[1:] for entry in entries]
    assert "not on the roster" in await refused(live, "revoke", name="nobody")


async def test_a_student_on_two_rosters_keeps_both_tokens(live):
    await live.create()
    await live.create("resit")
    first, second = (await enrol(live, "ada"))["ada"], (await enrol(live, "Ada", id="resit"))["Ada"]
    await live.raw_bot("ada", token=second, join="resit")
    bot = await live.raw_bot("ada", token=first)
    await live.control("revoke", "resit", name="ada")
    await turned_away(live, "ada", second)
    await bot.send(type="join", tournament="t")
    await bot.expect("joined")


async def test_uploading_again_adds_names_and_keeps_every_token(live):
    await live.create()
    tokens = await enrol(live, "ada", "bob")
    handout = await upload(live, "name,group\ncy,2\nADA,1")
    assert [each["name"] for each in handout["issued"]] == ["cy"]
    assert (handout["kept"], handout["omitted"]) == (["ADA"], ["bob"])
    for name, token in tokens.items():
        await live.raw_bot(name, token=token)
    columns = {name: each["columns"] for name, each in (await attendance(live)).items()}
    assert list(columns.items()) == [("ada", {"group": "1"}), ("bob", {}), ("cy", {"group": "2"})]


async def test_a_double_upload_issues_one_set_of_tokens(live):
    await live.create()
    first, second = await asyncio.gather(enrol(live, "ada"), enrol(live, "ada"))
    assert len(first) + len(second) == 1
    await live.raw_bot("ada", token=(first or second)["ada"])


async def test_a_refused_roster_changes_nothing(live):
    await live.create()
    for id, text, status in (("t", "name\nada\nADA", 400), ("typo", "name\nada", 404)):
        response = await live.http.post(f"/api/tournaments/{id}/roster", content=text, headers=HOST)
        assert response.status_code == status
    await live.raw_bot("ada")


async def test_the_host_sees_who_is_connected_and_ready(live):
    await live.create()
    await live.raw_bot("early bird")
    tokens = await enrol(live, "ready", "idle", "gone", "absent")
    await live.raw_bot("ready", token=tokens["ready"])
    await live.raw_bot("idle", token=tokens["idle"], join=None)
    await (await live.raw_bot("gone", token=tokens["gone"])).socket.close()
    await when(live, lambda info: "gone" not in info["connected"])
    seen = {
        name: (each["roster"], each["joined"], each["connected"], each["ready"])
        for name, each in (await attendance(live)).items()
    }
    assert seen == {
        "ready": ("listed", True, True, True),
        "idle": ("listed", False, True, False),
        "gone": ("listed", True, False, False),
        "absent": ("listed", False, False, False),
        "early bird": ("unlisted", True, True, True),
    }


@pytest.mark.parametrize(
    "route", ["GET roster", "POST roster", "POST revoke", "POST reissue", "GET export", "GET audit"]
)
async def test_an_entrants_token_opens_no_host_route(live, route):
    await live.create()
    token = (await enrol(live, "ada"))["ada"]
    method, path = route.split()
    response = await live.http.request(method, f"/api/tournaments/t/{path}", headers=bearer(token))
    assert response.status_code == 401


async def test_a_token_says_who_i_am_and_claims_nothing(live):
    await live.create()
    issued = (await enrol(live, "ada"))["ada"]
    assert (await read(live, "/api/me", bearer(issued))).json() == {"name": "ada", "roster": "t"}
    status = (await read(live, "/api/tournaments/t/me", bearer(issued))).json()
    assert (status["roster"], status["joined"], status["status"]) == ("listed", False, "open")

    own = bearer(token_of("bob"))
    assert (await live.http.get("/api/me", headers=own)).status_code == 401
    assert (await live.http.get("/api/me?name=cy", headers=own)).status_code == 404
    assert (await live.http.get("/api/me?name=ada", headers=own)).status_code == 401
    await live.raw_bot("cy", join=None)
    await live.raw_bot("bob", join=None)
    assert (await read(live, "/api/me", own)).json() == {"name": "bob", "roster": None}
    await live.raw_bot("bob2", join=None, token=token_of("bob"))
    assert "bob; bob2" in (await live.http.get("/api/me", headers=own)).json()["message"]
    assert (await read(live, "/api/me", own, name="BOB2")).json()["name"] == "bob2"


async def test_an_entrant_reads_their_own_notes_and_nobody_elses(live):
    bots = {"ada": noting("ada's plan"), "bob": noting("bob's plan"), "cy": thirds}
    await live.play_out(bots, matches_per_pair=2)
    ada = bearer(token_of("ada"))
    page = await read(live, "/api/tournaments/t/me/matches", ada, bot="bob")
    download = await read(live, "/api/tournaments/t/me/export", ada)
    shared = next(each["id"] for each in page.json()["matches"] if "bob" in each["seats"].values())
    for response in (page, download, await read(live, f"/api/matches/{shared}/notes", ada)):
        assert "ada's plan" in response.text
        assert "bob's plan" not in response.text
    assert len(page.json()["matches"]) == 4
    report = verify(map(json.loads, download.text.splitlines()))
    assert (report.matches, report.problems) == (4, [])
    assert report.unchecked == ["the ranks and the schedule: only ada's matches are here"]

    assert "bob's plan" in (await read(live, f"/api/matches/{shared}/notes")).text
    assert "bob's plan" in str(await export(live, notes="true"))
    assert "plan" not in str(await export(live))


async def test_a_displaced_claimants_notes_stay_private(live):
    await live.play_out({"ada": noting("the first ada's plan"), "bob": thirds}, matches_per_pair=1)
    await live.create("class")
    student = bearer((await enrol(live, "ada", id="class"))["ada"])
    for path in ("tournaments/t/me/matches", "tournaments/t/me/export", "matches/t.0/notes"):
        text = (await read(live, f"/api/{path}", student)).text
        assert "t.0" in text
        assert "plan" not in text
