import asyncio
import time
from datetime import UTC, datetime

import pytest

from parley_protocol import limits
from tests.hosting.events import verified, when
from tests.support.live import HOST, token_of
from tests.support.uploads import ROOT, as_entrant, bearer, connect_entry, upload


async def agreeable(view, turn):
    turn.note = "n" * limits.NOTE_LENGTH
    return {"action": "accept"} if view.offer else {"action": "propose", "keep": view.wanted}


def move_date(live, days):
    live.clock.wall = lambda: time.time() + days * 86_400


def in_days(days):
    return datetime.fromtimestamp(time.time() + days * 86_400, UTC).isoformat(timespec="minutes")


async def tried(live, name, verdict="works"):
    key = (await upload(live, name)).json()["key"]
    body = {"trial": {"verdict": verdict}, "log": ""}
    assert (await live.http.put(f"{ROOT}/uploads/{key}/trial", json=body, headers=HOST)).is_success
    return key


async def version_of(live, name):
    return next(row["version"] for row in (await live.info())["standings"] if row["name"] == name)


async def test_a_version_takes_over_only_when_it_works_and_between_matches(live):
    await live.create(format="ladder", uploads=True)
    first = await connect_entry(live, first_key := await tried(live, "ada"))
    await live.sdk_bot("bob", agreeable)
    await live.control("start")
    turn = await first.expect("turn")
    await tried(live, "ada", "loses turns")
    third = await connect_entry(live, await tried(live, "ada"))
    assert await version_of(live, "ada") == 1
    await first.move(turn, action="propose", keep={})
    await first.skip_to("result")
    assert (await third.expect("turn"))["match"] == "t.1"
    rows = {row["name"]: (row["version"], row["matches"]) for row in (await live.info())["standings"]}
    assert rows == {"ada": (3, 0), "bob": (None, 1)}
    (mine,) = (await live.http.get(f"{ROOT}/me/matches", headers=as_entrant("ada"))).json()["matches"]
    assert mine["left_out"]
    await upload(live, "ada")
    kept = await live.server.services.store.documents("uploads/t")
    assert len(kept) == 2 and first_key not in kept


async def test_replacements_are_counted_over_24_hours(live):
    await live.create(format="ladder", uploads=True, prompts=True, uploads_per_day=2)
    await live.control("start")
    assert [(await upload(live, "ada")).status_code for _ in range(4)] == [200, 200, 200, 429]
    prompt = {"json": {"prompt": "Agree."}, "headers": as_entrant("ada")}
    assert (await live.http.put(f"{ROOT}/prompt", **prompt)).status_code == 429
    move_date(live, 1)
    assert not (await live.http.put(f"{ROOT}/prompt", **prompt)).json()["frozen"]
    assert await version_of(live, "ada") == 4


async def test_a_settled_ladder_plays_only_newcomers_and_ends_with_its_final(live):
    await live.create(
        format="ladder", ladder_matches=6, finalists=2, closes_at=in_days(1), matches_per_pair=4
    )
    for name in ("ada", "bob", "cy"):
        await live.sdk_bot(name, agreeable)
    await live.control("start")

    def is_settled(info):
        return not info["live"] and min(row["matches"] for row in info["standings"]) >= 6

    before = (await when(live, is_settled))["played"]
    await live.sdk_bot("dee", agreeable)
    assert (await when(live, is_settled))["played"] == before + 6
    record = (await live.http.get("/api/matches/t.0/notes", headers=HOST)).json()
    assert {len(turn["note"]) for turn in record["turns"]} == {limits.LADDER_NOTE_LENGTH}
    await live.control("close-at", closes_at=in_days(3))
    move_date(live, 2)
    await (await live.raw_bot("never plays", join=None)).socket.close()
    assert (await live.control("admit", name="never plays"))["stage"] == "main"
    # Equal bots may tie for the last place, and all who do qualify.
    best = [row["name"] for row in (await live.info())["standings"] if row["rank"] <= 2]
    move_date(live, 4)
    await when(live, lambda info: info["status"] == "finished")
    final = {row["name"]: row["matches"] for row in (await verified(live))["standings"] if row["finalist"]}
    assert len(best) >= 2 and final == dict.fromkeys(best, 4 * (len(best) - 1))


@pytest.mark.parametrize(
    "settings",
    [{"closes_at": each} for each in ("2999-01-01T00:00", "2001-01-01T00:00Z", "soon")]
    + [{"closes_at": "2999-01-01T00:00Z", "format": "round_robin"}],
)
async def test_a_close_that_would_not_be_kept_is_refused(live, settings):
    reply = await live.http.post(
        "/api/tournaments", json={"id": "t", "format": "ladder", **settings}, headers=HOST
    )
    assert reply.status_code == 400 and "closes_at" in reply.text


async def test_a_stranger_needs_the_code_which_only_the_host_is_shown(live):
    await live.create(uploads=True, entry_code="Blue Fox")

    def sign_up(code):
        return live.http.post(
            f"{ROOT}/sign-up", json={"name": "ada", "code": code}, headers=as_entrant("ada")
        )

    assert (await sign_up("red fox")).status_code == 409
    assert (await live.http.get("/api/me", headers=as_entrant("ada"))).status_code == 401
    assert (await upload(live, "ada")).status_code == 409
    bot = await live.raw_bot("ada", join=None)
    await bot.send(type="join", tournament="t")
    assert (await bot.expect("error"))["code"] == "closed"
    assert (await sign_up(" blue fox")).is_success and (await upload(live, "ada")).is_success
    for path, headers in ((ROOT, {}), (f"{ROOT}/export", HOST)):
        assert "Blue Fox" not in (await live.http.get(path, headers=headers)).text


async def test_a_token_enters_few_names_and_strangers_fill_no_disk(live, monkeypatch):
    monkeypatch.setattr(limits, "STRANGERS_UPLOADS_BYTES", 100)
    monkeypatch.setattr(limits, "SMALL_UPLOAD_BYTES", 10)
    await live.create(uploads=True, names_per_token=2)
    replies = [await upload(live, name, "#", token=token_of("one")) for name in "abca"]
    assert [each.status_code for each in replies] == [200, 200, 409, 200]
    replies = [await upload(live, name, "#" * size) for name, size in (("d", 95), ("e", 11), ("e", 10))]
    assert [each.status_code for each in replies] == [200, 413, 200]
    assert (await live.http.get("/api/me?name=a", headers=bearer(token_of("one")))).is_success


@pytest.mark.parametrize("finalists", [2, 3])
@pytest.mark.parametrize("is_reinstated", [True, False])
async def test_a_finalist_disqualified_by_mistake_still_plays_the_whole_final(live, finalists, is_reinstated):
    await live.create(format="ladder", ladder_matches=2, finalists=finalists, matches_per_pair=4)
    may_move, names = asyncio.Event(), ["ada", "bob", "cy"][:finalists]

    async def gated(view, turn):
        await may_move.wait()
        return await agreeable(view, turn)

    for name in names:
        await live.sdk_bot(name, gated)
    may_move.set()
    await live.control("start")
    await when(
        live, lambda info: not info["live"] and not any(row["provisional"] for row in info["standings"])
    )
    may_move.clear()
    await live.control("end")
    # A second `end` must not void the final that the first began.
    assert (await live.control("end"))["status"] == "running"
    await live.control("disqualify", name="ada")
    may_move.set()
    assert (await when(live, lambda info: info["awaits_end"] or info["secret"]))["secret"] is None
    await (live.control("admit", name="ada") if is_reinstated else live.control("end"))
    await when(live, lambda info: info["status"] == "finished")
    played = {row["name"]: row["matches"] for row in (await verified(live))["standings"]}
    if is_reinstated:
        assert played == dict.fromkeys(names, 4 * (finalists - 1))
    else:
        assert "ada" not in played


async def test_a_ladder_stores_no_long_text_in_place_of_a_note(live):
    await live.create(format="ladder", ladder_matches=1)
    bots = [await live.raw_bot(name) for name in ("ada", "bob")]
    await live.control("start")
    record = (await live.http.get("/api/matches/t.0")).json()
    first, second = bots if record["seats"]["A"] == "ada" else bots[::-1]
    moves = {"action": "propose", "keep": {}}, {"action": "accept"}
    for bot, move, length in zip((first, second), moves, (10, limits.COMPLETION_LENGTH), strict=True):
        turn = await bot.expect("turn")
        await bot.send(type="move", match="t.0", turn=turn["turn"], move=move, completion="c" * length)
    await first.skip_to("result")
    record = (await live.http.get("/api/matches/t.0/notes", headers=HOST)).json()
    assert [turn.get("completion") for turn in record["turns"]] == ["c" * 10, None]


async def test_no_entry_waits_for_a_worker_after_the_end(live):
    await live.create(format="ladder", uploads=True)
    await tried(live, "ada")

    async def obstacle():
        return (await live.http.get(f"{ROOT}/me", headers=as_entrant("ada"))).json()["obstacle"]

    assert await obstacle() == "no worker"
    await live.control("end")
    assert await obstacle() is None
