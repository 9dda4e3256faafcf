"""A month's contest, through HTTP, sockets, the worker and a database file. Only the sandbox is left out.

`PARLEY_MONTH=80,500 pytest -s -m slow tests/contest/test_month.py` runs it with 80 entrants and 500 matches.
"""

import asyncio
import io
import json
import os
import sys
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import pytest

from parley_arena.entrants.entrant import Entrant
from parley_arena.hosting.api import Api
from parley_arena.worker import session
from parley_arena.worker.tournament import CannotStart, Worker
from parley_protocol.plugins import Plugins
from parley_server.export.verify import verify_export
from tests.support.live import HOST, HOST_TOKEN, Remote
from tests.support.uploads import ROOT, as_entrant, sandbox, upload

ENTRANTS, MATCHES = map(int, os.environ.get("PARLEY_MONTH", "8,12").split(","))
DAYS, KILL_DAYS, FINALISTS = 30, (9, 21), 4


class InThisProcess(Worker):
    """An upload is `VERSION GREED`, where greed may also be `crash` or `dead`."""

    def __init__(self, url):
        super().__init__(Api(url, HOST_TOKEN), "t", sandbox=sandbox())
        self.versions_seen = defaultdict(set)

    async def _start(self, entry, log, stack, is_trial):
        content = await session.patiently(self.session.api.download, f"{ROOT}/uploads/{entry.key}/file")
        version, greed = content.decode().split()
        if greed == "dead":
            raise CannotStart("it exited")

        async def bot(view, turn):
            self.versions_seen[turn.match, entry.name].add(int(version))
            if view.offer and view.round > 2 * float(greed):
                return {"action": "accept"}
            return {"action": "propose", "keep": {k: round(n * float(greed)) for k, n in view.pool.items()}}

        return Entrant(entry.name, bot)


def calendar(rng):
    """By day, who uploads what."""
    days = defaultdict(list)
    for number in range(ENTRANTS):
        first = 0 if number < ENTRANTS // 2 else rng.randrange(1, 20)
        dates = [first, *sorted(rng.sample(range(first + 1, DAYS), 3))]
        for version, day in enumerate(dates, 1):
            is_broken = rng.random() < 0.3 and version != 2
            greed = rng.choice(["crash", "dead"]) if is_broken else rng.uniform(0.3, 1)
            days[day].append((f"entrant {number}", version, greed))
    return days


@pytest.mark.slow
@pytest.mark.timeout(3_000)
async def test_a_month_with_versions_two_kills_a_close_and_a_final(processes, tmp_path, monkeypatch):
    monkeypatch.setattr(session, "POLL_SECONDS", 0.05 * ENTRANTS / 8)
    (days := tmp_path / "days").touch()

    async def start_server(port):
        program = [sys.executable, "-m", "tests.contest.dated_server"]
        process = processes.start(
            tmp_path, port, program=program, env={"PYTHONPATH": str(Path(__file__).parents[2])}, stderr=None
        )
        return process, (await asyncio.to_thread(process.stdout.readline)).strip()

    server, url = await start_server(0)
    async with Remote(url) as live:
        closes_at = (datetime.now(UTC) + timedelta(days=DAYS)).isoformat()
        await live.create(
            format="ladder",
            uploads=True,
            ladder_matches=MATCHES,
            closes_at=closes_at,
            finalists=FINALISTS,
            seed=1,
        )
        player = InThisProcess(url)
        worker = live.spawn(player.run())
        await live.control("start")
        working, plan = {}, calendar(Random(1))

        async def is_settled():
            assert not worker.done(), worker.result()
            await asyncio.sleep(0.005 * ENTRANTS)
            info = await live.info()
            rows = {row["name"]: row for row in info["standings"]}
            entries = (await live.http.get(f"{ROOT}/worker/entries", headers=HOST)).json()["uploads"]
            return (
                not info["live"]
                and all(each["trial"] for each in entries)
                and all(rows[n]["version"] == v and rows[n]["matches"] >= MATCHES for n, v in working.items())
                and info
            )

        for day in range(DAYS):
            for name, version, greed in plan[day]:
                assert (await upload(live, name, f"{version} {greed}")).json()["version"] == version
                working |= {name: version} if isinstance(greed, float) else {}
            if day in KILL_DAYS:
                # With a new version in mid-play.
                before, name = (await live.info())["played"], f"killed on day {day}"
                await upload(live, name, "1 0.5")
                working[name] = 1
                while (await live.info())["played"] == before:
                    await asyncio.sleep(0.002)
                server.kill()
                server.wait()
                server, _ = await start_server(url.rpartition(":")[2])
            async with asyncio.timeout(60 + MATCHES):
                while (plan[day] or day in (*KILL_DAYS, DAYS - 1)) and not (settled := await is_settled()):
                    pass
            if day == DAYS - 1:
                stored = sum(file.stat().st_size for file in tmp_path.glob("parley.db*"))
                assert (await is_settled())["played"] == settled["played"]
                assert sum(file.stat().st_size for file in tmp_path.glob("parley.db*")) == stored
            os.truncate(days, day + 1)

        await worker
        info = await live.info()
        assert (await upload(live, "entrant 0", "5 0.5")).status_code == 409
        assert {row["name"]: row["version"] for row in info["standings"]} == working
        finalists = [row for row in info["standings"] if row["finalist"]]
        assert {row["name"] for row in finalists} == {row["name"] for row in settled["standings"][:FINALISTS]}
        assert {row["matches"] for row in finalists} == {10 * (FINALISTS - 1)}
        assert not any(row["faults"] or row["forfeits"] for row in info["standings"])

        export = (await live.http.get(f"{ROOT}/export", headers=HOST)).content
        report = verify_export(io.BytesIO(export), "export", Plugins())
        assert (report.problems, report.unchecked, report.matches) == ([], [], info["played"])
        header, *lines = map(json.loads, export.splitlines())
        scores = defaultdict(list)
        for line in lines:
            for seat, name in line["seats"].items():
                assert player.versions_seen[line["id"], name] == {line["versions"][seat]}
                scores[name, line["versions"][seat], line["stage"]].append(line["scores"][seat])
        for name in working:
            for each in (await live.http.get(f"{ROOT}/me", headers=as_entrant(name))).json()["versions"]:
                own = scores[name, each["version"], 0]
                assert (each["trial"]["verdict"] == "works") == bool(own)
                if own:
                    record = each["standing"]["matches"], each["standing"]["plain_mean"]
                    assert record == (len(own), pytest.approx(sum(own) / len(own)))

        lines[0]["versions"]["A"] += 1
        edited = "\n".join(map(json.dumps, [header, *lines])).encode()
        assert "versions" in verify_export(io.BytesIO(edited), "export", Plugins()).problems[0]
        sizes = {file.name: file.stat().st_size for file in tmp_path.glob("parley.db*")}
        print(f"{len(working)} entrants, {info['played']:,} matches, {sizes}, export {len(export):,} bytes")
