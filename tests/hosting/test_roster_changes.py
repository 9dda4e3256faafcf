"""Correcting a roster before the start, and deleting a tournament with its roster."""

import asyncio

from parley_bots.classic import linear, thirds
from tests.hosting.events import bearer, enrol, export, read, refused, upload, verify
from tests.hosting.test_roster import attendance, turned_away
from tests.support.live import HOST


async def test_a_renamed_entrant_keeps_token_columns_place_and_prompt(live):
    await live.create(prompts=True)
    token = (await upload(live, "name,id\nAdaa,1\nBo,2"))["issued"][0]["token"]
    await live.http.put("/api/tournaments/t/prompt", json={"prompt": "Be firm."}, headers=bearer(token))
    bot = await live.raw_bot("Adaa", token=token)
    await live.control("rename", name="adaa", to="Ada")
    assert "changed this name to 'Ada'" in (await bot.expect("error"))["message"]
    assert await turned_away(live, "Adah", token) == "this token is for the name 'Ada', not 'Adah'"
    assert (await read(live, "/api/me?name=Adaa", bearer(token))).json()["name"] == "Ada"
    await live.raw_bot("Adaa", token=token)
    seen = [(name, each["columns"], each["joined"]) for name, each in (await attendance(live)).items()]
    assert seen == [("Ada", {"id": "1"}, True), ("Bo", {"id": "2"}, False)]
    assert (await read(live, "/api/tournaments/t/prompt", bearer(token))).json()["prompt"] == "Be firm."


async def test_a_rename_takes_nobodys_name(live):
    await live.create()
    await live.raw_bot("Cy", join=None)
    await enrol(live, "Ada", "Bo")
    for to, cause in (("BO", "on the roster already"), ("Cy", "already claimed"), ("house:x", "house bots")):
        assert cause in await refused(live, "rename", name="Ada", to=to)
    assert list(await attendance(live)) == ["Ada", "Bo"]


async def test_a_removed_name_is_gone_and_the_export_verifies(live):
    await live.create(matches_per_pair=2)
    tokens = await enrol(live, "Eve", "Adaa", "Bo")
    for name in ("Eve", "Adaa"):
        await live.raw_bot(name, token=tokens[name])
    await live.control("disqualify", name="Eve")
    await live.control("remove", names=["Eve"])
    await live.control("rename", name="Adaa", to="Ada")
    await turned_away(live, "Eve", tokens["Eve"])
    await enrol(live, "Cy")
    assert list(await attendance(live)) == ["Ada", "Bo", "Cy"]
    bots = [
        await live.sdk_bot("Ada", linear, token=tokens["Adaa"]),
        await live.sdk_bot("Bo", thirds, token=tokens["Bo"]),
    ]
    await live.control("start")
    await asyncio.gather(*bots)
    report = verify(await export(live))
    assert (report.matches, report.problems) == (2, [])
    assert "has started" in await refused(live, "remove", names=["Cy"])
    assert "has started" in await refused(live, "rename", name="Cy", to="Cyd")


async def test_a_garbled_roster_is_put_right_from_the_command_line(live, parley, tmp_path):
    await live.create()
    (tmp_path / "class.csv").write_bytes("name;id\nŁukasz Żak;1\nAna;2".encode("cp1250"))
    assert "2 would get a token" in await parley("tournament", "roster", "t", "class.csv", "--preview")
    assert not await attendance(live)
    said = await parley("tournament", "roster", "t", "class.csv")
    assert next(iter(await attendance(live))) in said and "encoding" in said
    await parley("tournament", "roster", "t", "class.csv", "--encoding", "windows-1250", "--remove-others")
    await parley("tournament", "rename", "t", "Ana", "Anna")
    assert list(await attendance(live)) == ["Anna", "Łukasz Żak"]


async def test_deleting_needs_an_end_and_takes_the_roster_and_its_tokens(live, parley, tmp_path):
    await live.create()
    handout = await upload(live, "name,id\nada,private-1\nbo,private-2")
    bots = [await live.raw_bot(each["name"], token=each["token"]) for each in handout["issued"]]
    await live.control("start")
    assert (await live.http.delete("/api/tournaments/t")).status_code == 401
    assert (await live.http.delete("/api/tournaments/t", headers=HOST)).status_code == 409
    await live.control("end")
    await parley("tournament", "delete", "t", status=1)
    await parley("tournament", "delete", "t", "--yes")
    assert "deleted t" in (await bots[0].skip_to("error"))["message"]
    await live.create()
    assert not await attendance(live)
    await turned_away(live, "ada", handout["issued"][0]["token"])
    await parley("backup", "copy.db", "--db", "parley.db")
    assert b"private-1" not in (tmp_path / "copy.db").read_bytes()


async def test_deleting_a_tournament_named_like_a_student_lifts_no_revocation(live):
    for id in ("week1", "t", "ada"):
        await live.create(id)
    old = (await enrol(live, "ada", id="week1"))["ada"]
    await enrol(live, "ada")
    await live.control("revoke", name="ada")
    await live.http.delete("/api/tournaments/ada", headers=HOST)
    assert (await live.http.get("/api/tournaments/t/me", headers=bearer(old))).status_code == 401
