"""What a bot reports of its model, from the wire to the standings and the export."""

import asyncio
import csv
import json

import pytest

from parley_bots.classic import thirds
from parley_protocol import limits
from parley_sdk import MoveUsage
from tests.support.live import HOST

USAGE = {"model": "m-1", "calls": 2, "input_tokens": 100, "repairs": 1, "unusable": 1, "cost": 0.1}
USAGE |= {"cached_tokens": 40, "model_version": "m-1-0611"}


def metered(view, turn):
    turn.usage = MoveUsage(**USAGE)
    return thirds(view)


@pytest.mark.slow
async def test_usage_is_summed_exported_and_verified(live, processes, tmp_path):
    info = await live.play_out({"metered": metered, "thirds": thirds}, matches_per_pair=4, finalists=2)
    usage = {row["name"]: row["usage"] for row in info["standings"]}
    moves = sum("usage" in turn for match in await live.matches() for turn in match["turns"])
    assert moves >= 8 and usage["thirds"] is None
    totals = [usage["metered"][name] for name in ("moves", "legal_at_once", "input_tokens", "cost")]
    assert totals == [moves, 0, 100 * moves, moves / 10]

    printed = await asyncio.to_thread(processes.run, "tournament", "standings", "t", "--server", live.url)
    assert f"{100 * moves:,}" in printed.stdout.partition("Tokens in")[2]
    sheet = (await live.http.get("/api/tournaments/t/export?format=csv", headers=HOST)).text
    costs = {row["name"]: row["cost"] for row in csv.DictReader(sheet.lstrip("\ufeff").splitlines())}
    assert (float(costs["metered"]), costs["thirds"]) == (moves / 10, "")

    export = (await live.http.get("/api/tournaments/t/export", headers=HOST)).text
    assert USAGE in [turn.get("usage") for turn in json.loads(export.splitlines()[1])["turns"]]
    for text, status in ((export, 0), (export.replace("m-1", "m-2", 1), 1)):
        (tmp_path / "t.jsonl").write_text(text, "utf-8")
        await asyncio.to_thread(processes.run, "verify", "t.jsonl", status=status)


async def test_others_see_usage_only_after_the_match_and_no_model_name_once_muted(live):
    await live.create(matches_per_pair=1)
    ada, bo = await live.raw_bot("ada"), await live.raw_bot("bo")
    await live.control("start")
    await ada.skip_to("turn")
    opening = {"type": "move", "match": "t.0", "turn": 0, "move": {"action": "propose", "keep": {}}}
    await ada.send(**opening, usage=USAGE | {"model": "m" * 129})
    assert "usage.model" in (await ada.expect("error"))["message"]
    await ada.send(**opening, usage=USAGE)
    turn = await bo.skip_to("turn")
    assert "usage" not in (await live.get("/api/matches/t.0"))["turns"][0]
    await bo.move(turn, action="accept")
    await bo.skip_to("result")
    assert (await live.get("/api/matches/t.0"))["turns"][0]["usage"] == USAGE
    await live.control("mute", name="ada")
    assert not {"model", "model_version"} & set((await live.get("/api/matches/t.0"))["turns"][0]["usage"])


@pytest.mark.parametrize("length", [limits.COMPLETION_LENGTH, limits.COMPLETION_LENGTH + 9])
async def test_a_completion_is_kept_whole_or_not_at_all_and_as_privately_as_a_note(live, length):
    def wordy(view, turn):
        turn.completion = "my reserve is".ljust(length, ".")
        return thirds(view)

    await live.play_out({"wordy": wordy, "thirds": thirds}, matches_per_pair=1)
    private = (await live.http.get("/api/matches/t.0/notes", headers=HOST)).json()
    kept = {len(turn["completion"]) for turn in private["turns"] if "completion" in turn}
    assert kept == ({length} if length == limits.COMPLETION_LENGTH else set())
    for path in ("matches/t.0", "tournaments/t/matches", "tournaments/t/export"):
        shown = (await live.http.get(f"/api/{path}", headers=HOST)).text
        assert "wordy" in shown and "my reserve is" not in shown


async def test_the_sdk_names_a_usage_that_the_server_would_refuse(live, caplog):
    def careless(view, turn):
        turn.usage = MoveUsage(input_tokens=-1)
        return thirds(view)

    await live.play_out({"careless": careless, "thirds": thirds}, matches_per_pair=1)
    assert "turn.usage is not a MoveUsage" in caplog.text and "input_tokens" in caplog.text
