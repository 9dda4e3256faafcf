"""One worker for a whole server."""

import asyncio
import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from parley_arena.hosting.api import Api
from parley_arena.worker import session as worker_session
from parley_arena.worker.every_tournament import EveryTournament
from parley_arena.worker.tournament import Worker
from parley_bots.llm import ModelSettings
from parley_protocol.errors import Refusal
from tests.contest.test_undoing import enrol
from tests.hosting.events import when
from tests.support.gemini import failure
from tests.support.live import HOST, HOST_TOKEN, Remote, until
from tests.support.uploads import ROOT, as_entrant, sandbox, trial_of, upload

pytestmark = pytest.mark.slow


@pytest.fixture
def own_worker(live, gemini, monkeypatch):
    monkeypatch.setattr(worker_session, "POLL_SECONDS", 0.05)
    return lambda: live.spawn(
        EveryTournament(Api(live.url, HOST_TOKEN), ModelSettings.load, None, sandbox, True).run()
    )


async def enter_prompt(live, id):
    root = f"/api/tournaments/{id}"
    await live.http.put(f"{root}/prompt", json={"name": "pia", "prompt": "Agree."}, headers=as_entrant("pia"))
    await live.http.put(f"{root}/budget", json={"cap": 1_000}, headers=HOST)


async def test_one_name_is_played_in_two_tournaments_at_once(live, own_worker, caplog):
    own_worker()
    for id in ("t", "u"):
        await live.create(id, prompts=True, house=["thirds"], matches_per_pair=4)
        await enter_prompt(live, id)
        await live.control("start", id)
    for id in ("t", "u"):
        info = await when(live, lambda info: info["status"] == "finished", id)
        assert [(row["matches"], row["faults"]) for row in info["standings"]] == [(4, 0)] * 2
    assert "signing in again" not in caplog.text


async def test_a_bad_key_stops_no_upload(live, own_worker, gemini):
    gemini.answer = lambda asked: failure(401, "unauthenticated")
    await live.create(prompts=True, uploads=True)
    await enter_prompt(live, "t")
    worker = own_worker()
    await until(lambda: gemini.requests)
    await upload(live, "ada")
    assert (await trial_of(live, "ada", worker))["verdict"] == "works"


async def test_the_servers_own_worker_gives_way_until_the_host_hands_back(live, own_worker):
    await live.create(uploads=True)
    own = own_worker()
    other = live.spawn(Worker(Api(live.url, HOST_TOKEN), "t", sandbox=sandbox()).run())
    await upload(live, "ada")
    await trial_of(live, "ada", other)
    assert not (await live.http.get(f"{ROOT}/worker", headers=HOST)).json()["is_servers_own"]
    await live.http.delete(f"{ROOT}/worker", headers=HOST)
    with pytest.raises(Refusal):
        await other
    await upload(live, "bob")
    assert (await trial_of(live, "bob", own))["verdict"] == "works"


async def test_a_latecomer_is_tried_after_the_end(live, own_worker):
    await live.create(uploads=True, house=["thirds", "random"], matches_per_pair=1)
    tokens = await enrol(live, "name\nada")
    await live.control("start")
    await when(live, lambda info: info["status"] == "finished")
    worker = own_worker()
    await upload(live, "ada", "import helpres", token=tokens["ada"])
    assert (await trial_of(live, "ada", worker))["verdict"] == "cannot start"


async def test_a_trial_has_the_hosts_issues_and_none_of_its_points(live, own_worker):
    points = {"A": {"Salary": {"low": 0, "high": 7717}}, "B": {"Salary": {"low": 7717, "high": 0}}}
    scenario = {"issues": {"Salary": ["low", "high"]}, "points": points, "reserve": {"A": 1313, "B": 1313}}
    await live.create(uploads=True, game="bargain", scenario=scenario)
    bot = "def bot(view):\n    print(view)\n    return {'action': 'propose', 'deal': {'Salary': 'low'}}"
    key = (await upload(live, "ada", bot)).json()["key"]
    assert (await trial_of(live, "ada", own_worker()))["verdict"] == "works"
    log = (await live.http.get(f"{ROOT}/uploads/{key}/logs", headers=HOST)).json()["trial"]
    made_up = (await live.http.get(f"{ROOT}/worker/trial-scenario", headers=HOST)).json()
    assert "Salary" in log
    for seat in "AB":
        assert 7717 not in made_up["points"][seat]["Salary"].values() and made_up["reserve"][seat] != 1313


@pytest.mark.skipif(not Path("/proc/thread-self/children").exists(), reason="it finds the worker in /proc")
async def test_serve_restarts_its_worker_and_takes_it_along_when_killed(processes):
    server = await asyncio.to_thread(processes.serve, "--allow-unsandboxed")
    async with Remote(server.url) as live:
        await live.create(uploads=True)
        first = await until(lambda: worker_of(server))
        os.kill(first, signal.SIGKILL)
        await upload(live, "ada")
        assert (await trial_of(live, "ada", live.spawn(asyncio.Event().wait())))["verdict"] == "works"
        second = worker_of(server)
    server.kill()
    await until(lambda: not command_of(second))


async def test_a_server_without_a_sandbox_says_so_when_uploads_are_switched_on(processes, gemini):
    server = await asyncio.to_thread(processes.serve, env={"PATH": ""})
    async with Remote(server.url) as live:
        (warning,) = (await live.create(uploads=True, prompts=True))["warnings"]
        assert "bubblewrap" in warning
        await upload(live, "ada")
        await enter_prompt(live, "t")

        async def obstacles():
            entrants = (await live.http.get(f"{ROOT}/roster", headers=HOST)).json()["entrants"]
            return entrants[1]["ready"] and [each["obstacle"] for each in entrants]

        assert await until(obstacles) == ["no worker", None]


def command_of(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_text()


def worker_of(server):
    children = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
    return next((int(pid) for pid in children if "--servers-own" in (command_of(pid) or "")), None)
