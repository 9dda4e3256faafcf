import asyncio
import hashlib
import json

import pytest

from parley_bots.classic import linear, thirds
from parley_protocol import limits
from tests.support.live import HOST, live_server, until
from tests.support.uploads import (
    AGREEABLE,
    ROOT,
    as_entrant,
    bearer,
    connect_entry,
    logs,
    report_trial,
    upload,
    uploads,
    zipped,
)


async def stored(live):
    """How many documents of each kind there are."""
    kinds = ("prompts", "uploads", "trial-logs")
    return [len(await live.server.services.store.documents(f"{kind}/t")) for kind in kinds]


async def roster(live, *names):
    handout = await live.http.post(f"{ROOT}/roster", content="\n".join(["name", *names]), headers=HOST)
    return {each["name"]: each["token"] for each in handout.json()["issued"]}


async def me(live, name):
    return (await live.http.get(f"{ROOT}/me", headers=as_entrant(name))).json()


async def test_the_last_version_counts_outlives_a_restart_and_is_hashed_in_the_export(tmp_path):
    last = zipped({"bot.py": AGREEABLE})
    async with live_server(tmp_path / "parley.db") as live:
        await live.create(uploads=True, house=["thirds"])
        await upload(live, "ada", "first = True")
        await report_trial(live, "ada", log="Of the first version.")
        await upload(live, "ada", last, "Zoë's bot.zip")
        await live.control("start")
    async with live_server(tmp_path / "parley.db") as live:
        late = await upload(live, "ada")
        assert (late.status_code, late.json()["message"]) == (409, "t has started, so its uploads are frozen")
        assert (await live.http.delete(f"{ROOT}/upload", headers=as_entrant("ada"))).status_code == 409
        mine = (await live.http.get(f"{ROOT}/upload", headers=as_entrant("ada"))).json()
        assert (mine["filename"], mine["trial"], mine["in_play"]) == ("Zoë's bot.zip", None, True)
        file = await live.http.get(f"{ROOT}/uploads/{mine['key']}/file", headers=as_entrant("ada"))
        assert file.content == last
        assert await stored(live) == [0, 1, 0]
        header = json.loads((await live.http.get(f"{ROOT}/export", headers=HOST)).text)
        assert header["programs"] == {"ada": hashlib.sha256(last).hexdigest()}


async def test_only_the_author_and_the_host_read_an_upload_or_its_log(live):
    await live.create(uploads=True)
    key = (await upload(live, "ada", "SECRET = 1", "SECRET.py")).json()["key"]
    await upload(live, "bob")
    await report_trial(live, "ada", "cannot start", cause="SECRET cause", log="SECRET log")
    for part in ("file", "logs"):
        readers = (HOST, as_entrant("ada"), as_entrant("bob"), {})
        replies = [await live.http.get(f"{ROOT}/uploads/{key}/{part}", headers=each) for each in readers]
        assert [reply.status_code for reply in replies] == [200, 200, 404, 401]
        assert ["SECRET" in reply.text for reply in replies] == [True, True, False, False]
    for path in ("", "/uploads", "/upload", "/upload?name=ada", "/me", "/me/export"):
        assert "SECRET" not in (await live.http.get(ROOT + path, headers=as_entrant("bob"))).text
    assert "SECRET" not in (await live.http.get(f"{ROOT}/export", headers=HOST)).text
    forged = {"trial": {"verdict": "works"}, "log": ""}
    for part in ("trial", "log"):
        reply = await live.http.put(f"{ROOT}/uploads/{key}/{part}", json=forged, headers=as_entrant("ada"))
        assert reply.status_code == 401


@pytest.mark.parametrize(
    ("filename", "content", "cause"),
    [
        ("bot.py", b"", "is empty"),
        ("bot.docx", b"words", "is no program"),
        ("bot.zip", zipped({"bot.py": AGREEABLE})[:-30], "not a zip file"),
        ("../bot.py", b"x", "not a plain file name"),
        ("a\nb.py", b"x", "not a plain file name"),
        ("é" * 200 + ".py", b"x", "not a plain file name"),
        ("bot.py", limits.UPLOAD_BYTES + 1, "8,388,608 bytes at most"),
    ],
    ids=range(7),
)
async def test_what_is_no_program_replaces_nothing_and_claims_no_name(live, filename, content, cause):
    await live.create(uploads=True)
    before = (await upload(live, "ada")).json()
    for name in ("ada", "bob"):
        refused = await upload(live, name, bytes(content), filename)
        assert cause in refused.json()["message"]
    assert await uploads(live) == {"ada": before}
    assert (await upload(live, "bob", token="somebody-else's-token")).is_success


async def test_an_upload_may_fill_its_limit_and_needs_the_setting(live):
    await live.create(uploads=True)
    assert (await upload(live, "ada", b"#" * limits.UPLOAD_BYTES)).json()["size"] == limits.UPLOAD_BYTES
    await live.http.delete(ROOT, headers=HOST)
    assert await stored(live) == [0, 0, 0]
    await live.create(prompts=True)
    assert "takes no uploads" in (await upload(live, "ada")).json()["message"]


async def test_nothing_stays_stored_once_it_is_replaced_withdrawn_displaced_or_removed(live):
    def prompt(name):
        return live.http.put(f"{ROOT}/prompt", json={"name": name, "prompt": "Hi."}, headers=as_entrant(name))

    await live.create(uploads=True, prompts=True)
    old = (await upload(live, "ada")).json()["key"]
    await report_trial(live, "ada")
    assert await stored(live) == [0, 1, 1]
    await prompt("ada")
    stale = {"trial": {"verdict": "works"}, "log": "late"}
    assert (await live.http.put(f"{ROOT}/uploads/{old}/trial", json=stale, headers=HOST)).status_code == 404
    await live.http.delete(f"{ROOT}/upload", headers=as_entrant("ada"))
    assert await stored(live) == [1, 0, 0]
    await upload(live, "ada")
    assert await stored(live) == [0, 1, 0]
    await live.http.delete(f"{ROOT}/upload", headers=as_entrant("ada"))
    assert await stored(live) == [0, 0, 0]

    await asyncio.gather(upload(live, "ada"), prompt("bob"))
    tokens = await roster(live, "ada", "bob")
    assert await stored(live) == [0, 0, 0]
    await upload(live, "ada", token=tokens["ada"])
    await report_trial(live, "ada", log="Kept.")
    await live.control("rename", name="ada", to="eve")
    assert (await logs(live, "eve"))["trial"] == "Kept."
    await live.control("remove", names=["eve"])
    assert await stored(live) == [0, 0, 0]


async def test_the_state_of_an_entry_follows_its_trial_and_the_worker(live):
    await live.create(uploads=True, game="council")
    await upload(live, "ada")
    states = [(await me(live, "ada"))["obstacle"]]
    count = await live.control("worker")
    await live.http.put(f"{ROOT}/worker", json=count, headers=HOST)
    states.append((await me(live, "ada"))["obstacle"])
    for verdict in ("cannot start", "loses turns", "works", "works"):
        await report_trial(live, "ada", verdict, role="mediator")
        states.append((await me(live, "ada"))["obstacle"])
    assert states == ["no worker", "on trial", "cannot start", "loses turns", None, None]
    assert (await me(live, "ada"))["ready"]
    header = json.loads((await live.http.get(f"{ROOT}/export", headers=HOST)).text)
    assert header["roles"] == {"ada": "mediator"}
    assert [entry["action"] for entry in header["audit"]].count("trial") == 3


async def test_an_upload_that_cannot_start_forfeits_and_its_author_cannot_play_for_it(live):
    await live.create(uploads=True, matches_per_pair=2)
    await upload(live, "ada")
    await live.raw_bot("ada")
    bots = [await live.sdk_bot("bob", thirds), await live.sdk_bot("cy", linear)]
    await live.control("start")

    async def played(count):
        live.clock.advance(3600)
        return (await live.info())["played"] == count

    async def others_are_done():
        return (await live.info())["played"] == 2

    await until(others_are_done)
    live.clock.advance(3600)
    await until(lambda: live.server.services.node.referee.presence.now == live.clock.now())
    assert [(await live.info())[figure] for figure in ("played", "live")] == [2, 0]
    await report_trial(live, "ada", "cannot start")
    await until(lambda: played(6))
    await asyncio.gather(*bots)
    forfeits = {row["name"]: row["forfeits"] for row in (await live.info())["standings"]}
    assert forfeits == {"ada": 4, "bob": 0, "cy": 0}


async def test_a_latecomer_on_the_roster_mends_an_upload_until_admitted(live):
    await live.create(uploads=True, house=["thirds"])
    tokens = await roster(live, "ada", "bob")
    await upload(live, "ada", token=tokens["ada"])
    await live.control("start")
    for version in ("first = 1", "second = 2"):
        assert not (await upload(live, "bob", version, token=tokens["bob"])).json()["in_play"]
        await report_trial(live, "bob")
    assert "bob" not in (await live.info())["entrants"]
    await live.control("admit", name="bob")
    assert (await live.http.get(f"{ROOT}/upload", headers=bearer(tokens["bob"]))).json()["in_play"]
    assert (await upload(live, "bob", token=tokens["bob"])).status_code == 409


async def test_an_author_practises_while_the_worker_plays_their_upload(live):
    await live.create(uploads=True, matches_per_pair=2)
    key = (await upload(live, "ada")).json()["key"]
    await live.raw_bot("bob")
    worker, own = await connect_entry(live, key), await live.raw_bot("ada")
    await live.control("start")
    await own.send(type="practice", game="challenge", matches=2, seat="A")
    assert not (await own.skip_to("turn"))["match"].startswith("t.")
    assert (await worker.expect("turn"))["match"].startswith("t.")
