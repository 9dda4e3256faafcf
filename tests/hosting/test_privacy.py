"""The host's reasons, and what a revoked or replaced token may still do."""

import asyncio

import pytest

from parley_bots.classic import linear
from tests.hosting.events import bearer, enrol, export, gated, read, verified, verify
from tests.support.live import token_of, until

REASON = "Ada told me about her illness"


async def test_a_reason_is_shown_to_the_host_alone_and_every_export_verifies(live):
    bot = gated(linear)
    await live.create(matches_per_pair=2)
    for name in ("ada", "bob", "cy"):
        await live.sdk_bot(name, bot)
    await live.control("start")
    await live.host("/api/matches/t.0/void", reason=REASON)
    for action in ("pause", "resume"):
        await live.control(action, reason=REASON)
    for action in ("mute", "disqualify", "admit"):
        await live.control(action, name="ada", reason=REASON)
    bot.gate.set()
    await until(lambda: live.server.services.node.referee.tournaments["t"].state.status == "finished")
    played = next(record["id"] for record in await live.matches() if record["ending"] != "void")
    await live.host(f"/api/matches/{played}/void", reason=REASON)

    feed = await live.wire("/watch?tournament=t")
    shown = [await feed.receive(), await live.info(), await live.matches(), await export(live)]
    for match in ("t.0", played):
        assert (await live.get(f"/api/matches/{match}"))["reason"] == "voided by the host"
        assert (await read(live, f"/api/matches/{match}/notes")).json()["reason"] == REASON
        for name in ("ada", "bob", "cy"):
            for path in (f"matches/{match}/notes", "tournaments/t/me/matches", "tournaments/t/me/export"):
                shown.append((await read(live, f"/api/{path}", bearer(token_of(name)))).text)
    assert "illness" not in str(shown)
    await verified(live)
    private = await export(live, notes=True)
    assert [entry["reason"] for entry in private[0]["audit"]].count(REASON) == 7
    assert verify(private).problems == []


@pytest.fixture
async def weeks(live):
    """Ada's tokens for `first` and for `t`, on whose rosters she is."""
    await live.create("first")
    await live.create(prompts=True, matches_per_pair=2)
    return (await enrol(live, "ada", id="first"))["ada"], (await enrol(live, "ada", "bob"))


RULINGS = [
    ("revoke", {"name": "ada"}),
    ("reissue", {"names": ["ada"]}),
    ("reissue", {"names": ["ada", "bob"]}),
]


@pytest.mark.parametrize(("action", "body"), RULINGS, ids=["revoke", "new token", "replace all"])
async def test_last_week_s_token_stops_working_where_the_host_revoked_or_replaced(live, weeks, action, body):
    old, _ = weeks
    playing = await live.raw_bot("ada", token=old)
    await live.control(action, **body)
    assert (await playing.expect("error"))["code"] == "unauthorized"

    for path in ("me", "me/matches", "me/export", "prompt"):
        assert (await live.http.get(f"/api/tournaments/t/{path}", headers=bearer(old))).status_code == 401
    for attempt in (
        live.http.get("/api/matches/t.0/notes", headers=bearer(old)),
        live.http.put("/api/tournaments/t/prompt", json={"prompt": "Lose."}, headers=bearer(old)),
        live.http.put(
            "/api/tournaments/t/prompt", json={"prompt": "Lose.", "name": "ada"}, headers=bearer(old)
        ),
        live.http.delete("/api/tournaments/t/prompt", headers=bearer(old)),
    ):
        assert "only the newest" in (await attempt).json()["message"]

    await read(live, "/api/tournaments/first/me/matches", bearer(old))
    again = await live.raw_bot("ada", token=old, join="first")
    await again.send(type="join", tournament="t")
    assert (await again.expect("error"))["code"] == "unauthorized"


async def test_a_barred_token_is_dealt_nothing_sees_no_turn_and_cuts_nobody_off(live, weeks):
    old, tokens = weeks
    first = await live.raw_bot("ada", token=tokens["ada"], max_matches=1)
    bob = await live.sdk_bot("bob", linear, token=tokens["bob"])
    await live.control("start")
    turn = await first.expect("turn")
    (issued,) = (await live.control("reissue", names=["ada"]))["issued"]
    await first.expect("error")

    thief = await live.raw_bot("ada", token=old, join="first")
    ada, _ = (await read(live, "/api/tournaments/t/roster")).json()["entrants"]
    assert (ada["ready"], ada["obstacle"], ada["playing"]) == (False, "old token", 1)
    # Her turn times out, and the next one is sent to her name.
    live.clock.advance(11)

    async def is_asked_again():
        record = await live.get(f"/api/matches/{turn['match']}")
        return len(record["turns"]) == turn["turn"] + 2

    await until(is_asked_again)
    await thief.move({**turn, "turn": turn["turn"] + 2}, action="accept")
    assert (await thief.receive())["code"] == "unauthorized"

    bot = gated(linear)
    owner = await live.sdk_bot("ada", bot, token=issued["token"])
    intruder = await live.wire()
    await intruder.send(type="hello", protocol=1, name="ada", token=old)
    assert "connected with a newer token" in (await intruder.expect("error"))["message"]
    bot.gate.set()
    await asyncio.gather(owner, bob)
    assert [row["matches"] for row in (await verified(live))["standings"]] == [2, 2]
