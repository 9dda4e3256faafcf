"""A lecturer's whole job, with the commands of docs/hosting.md, and a gradebook checked by hand."""

import asyncio
import csv
import re
from pathlib import Path

import pytest

from tests.hosting.events import gated, when

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (101),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Okafor, Ada",11,s001,aokafor,A,9.00,90.00
"Bright, Bob",12,s002,bbright,A,8.00,80.00
"Nowak, Łucja",13,s003,lnowak,B,7.00,70.00
"Quinn, Di",14,s004,dquinn,B,,
"Student, Test",99,,0a1b2c3d4e5f60718293a4b5c6d7e8f901234567,A,,
"""

# There are ten of each item, so whoever keeps k of each scores k / 10 in any scenario.
SETTINGS = """\
id = "spring"
matches_per_pair = 2
[rules]
items = ["coins", "gems"]
min_count = 10
max_count = 10
"""

BOT = """\
def bot(view):
    keep = dict.fromkeys(view.pool, {})
    return {{"action": "accept"}} if view.offer else {{"action": "propose", "keep": keep}}
"""

ADA, BOB, LUCJA, DI = "Okafor, Ada", "Bright, Bob", "Nowak, Łucja", "Quinn, Di"


def keeping(each):
    return lambda view: (
        {"action": "accept"} if view.offer else {"action": "propose", "keep": dict.fromkeys(view.pool, each)}
    )


def table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


@pytest.mark.slow
async def test_a_mistaken_disqualification_and_a_latecomer_leave_the_gradebook_right(
    live, parley, processes, tmp_path
):
    (tmp_path / "spring.toml").write_text(SETTINGS)
    (tmp_path / "canvas.csv").write_text(CANVAS, encoding="utf-8")
    created = await parley("tournament", "create", "--config", "spring.toml")
    (posted_hash,) = re.findall("[0-9a-f]{64}", created)
    await parley("tournament", "roster", "spring", "canvas.csv")
    tokens = {name: row["token"] for name, row in table("spring-tokens.csv").items()}
    assert list(tokens) == [ADA, BOB, LUCJA, DI]

    def start_bot(name, each, *flags):
        (tmp_path / f"keep{each}.py").write_text(BOT.format(each))
        entry = ("--server", live.url, "--tournament", "spring", "--name", name, "--token", tokens[name])
        return processes.start("bot", f"keep{each}.py", *entry, *flags)

    ada = start_bot(ADA, 9, "--stay")
    slow = gated(keeping(6))
    bob = await live.sdk_bot(BOB, slow, "spring", token=tokens[BOB])
    await when(live, lambda info: len(info["entrants"]) == 2, "spring")
    assert "Not joined" in await parley("tournament", "start", "spring")

    # The wrong student, in mid-match. With nobody left to play, the tournament ends.
    await parley("tournament", "disqualify", "spring", BOB, "--reason", "copied from Ada")
    await bob
    late = start_bot(LUCJA, 4)
    assert "can still admit" in await asyncio.to_thread(late.stdout.readline)
    assert f"{BOB} is not ready, and forfeits" in await parley("tournament", "admit", "spring", BOB)
    await parley("tournament", "admit", "spring", LUCJA)
    await (await live.sdk_bot(BOB, keeping(6), "spring", token=tokens[BOB]))
    assert (await asyncio.to_thread(late.wait), ada.poll()) == (0, None)

    await parley("tournament", "export", "spring", "-o", "grades.csv")
    await parley("tournament", "export", "spring", "-o", "spring.jsonl")
    assert "Verified: 8 matches" in await parley("verify", "spring.jsonl", "--hash", posted_hash)
    assert "copied" not in (tmp_path / "spring.jsonl").read_text(encoding="utf-8")

    # Each opens once against each of the others and keeps their own number, and once takes what is left.
    by_hand = {
        ADA: ("s001", "played", "1", "4", (0.9 + 0.9 + 0.4 + 0.6) / 4),
        BOB: ("s002", "played", "2", "4", (0.6 + 0.6 + 0.1 + 0.6) / 4),
        LUCJA: ("s003", "played", "3", "4", (0.4 + 0.4 + 0.1 + 0.4) / 4),
    }
    grades = table("grades.csv")
    assert list(grades) == [ADA, BOB, LUCJA, DI]
    for name, (*facts, mean) in by_hand.items():
        row = grades[name]
        assert [row[column] for column in ("SIS User ID", "status", "rank", "matches")] == facts
        assert (float(row["mean"]), row["forfeits"]) == (pytest.approx(mean), "0")
    assert (grades[DI]["status"], grades[DI]["mean"]) == ("never joined", "")
