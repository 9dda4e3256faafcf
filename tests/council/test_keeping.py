"""How long a mediation stays, and that one from version 1 of the rules stays as it was.

Commit c18c3ee made the files in version1/. It agreed on peanuts for somebody who is allergic to them.
"""

import json
import shutil
from pathlib import Path

import httpx2

from parley_arena.mediation.retention import Retention
from tests.council.test_service import post, trip
from tests.release.test_stored import cut_to
from tests.support.live import HOST, live_server

STORED = Path(__file__).with_name("version1")
OLD_REPLY = json.loads((STORED / "reply.json").read_text(encoding="utf-8"))


async def statuses(live, mediation):
    paths = f"/api/mediations/{mediation}", f"/api/matches/{mediation}.0"
    return [(await live.http.get(path)).status_code for path in paths]


async def test_only_the_host_deletes_a_mediation_and_its_debate_goes_too(live):
    mediation = (await post(live, "negotiate", trip()))["id"]
    assert (await live.http.delete(f"/api/mediations/{mediation}")).status_code == 401
    assert await statuses(live, mediation) == [200, 200]
    assert (await live.http.delete(f"/api/mediations/{mediation}", headers=HOST)).status_code == 200
    assert await statuses(live, mediation) == [404, 404]


async def test_deleting_a_mediation_takes_every_what_if_with_it(live):
    real = await post(live, "negotiate", trip())
    first = await post(live, "simulate", real["request"] | {"changes": {"Rahul": "max ₹9000"}})
    second = await post(live, "simulate", first["request"] | {"changes": {"Priya": ""}})
    other = await post(live, "negotiate", real["request"])
    assert [each["is_what_if"] for each in (real, first["baseline"], first)] == [False, False, True]
    await live.http.delete(f"/api/mediations/{real['id']}", headers=HOST)
    for each in (first, first["baseline"], second, second["baseline"]):
        assert await statuses(live, each["id"]) == [404, 404]
    assert await statuses(live, other["id"]) == [200, 200]


async def test_a_new_mediation_expires_and_one_from_before_stays(tmp_path):
    async with live_server(shutil.copy(STORED / "database.sqlite", tmp_path)) as live:
        reply = await post(live, "negotiate", trip())
        for moment, expected in ((reply["expires_at"] - 1, [200, 200]), (reply["expires_at"], [404, 404])):
            await Retention(now=lambda moment=moment: moment).sweep(live.server.services)
            assert await statuses(live, reply["id"]) == expected
        assert await statuses(live, OLD_REPLY["id"]) == [200, 200]


def test_the_host_sets_how_long_they_are_kept(processes):
    server = processes.serve("--keep-mediations", "7")
    assert httpx2.get(f"{server.url}/api/council", trust_env=False).json()["days_kept"] == 7


async def test_an_old_mediation_keeps_its_result_but_is_not_called_agreed(tmp_path):
    async with live_server(shutil.copy(STORED / "database.sqlite", tmp_path)) as live:
        reply = await live.get(f"/api/mediations/{OLD_REPLY['id']}")
    assert reply["final_plan"]["summary"].startswith("Needs checking")
    reply["final_plan"]["summary"] = OLD_REPLY["final_plan"]["summary"]
    assert cut_to(OLD_REPLY, reply) == OLD_REPLY
    assert (reply["status"], reply["expires_at"]) == ("needs_checking", None)
    assert "peanut" in reply["to_check"][0]


def test_an_old_council_export_verifies(processes):
    assert "Verified: 2 matches" in processes.run("verify", STORED / "export.jsonl").stdout
