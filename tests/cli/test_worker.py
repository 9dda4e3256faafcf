import asyncio

import pytest

from parley_arena.hosting.api import Api
from parley_arena.worker import session as worker_session
from parley_arena.worker.tournament import Worker
from parley_bots.classic import thirds
from parley_bots.llm import ModelSettings, ModelUnusable
from parley_bots.llm import model as model_module
from parley_protocol.errors import Refusal
from tests.support.gemini import HANG, agreeable, failure
from tests.support.live import HOST, HOST_TOKEN, token_of, until

BUDGET = "/api/tournaments/t/budget"


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(worker_session, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(model_module, "LONGEST_RETRY_SECONDS", 0.02)


@pytest.fixture
async def event(live, gemini):
    """Started, with 6 matches between two prompts."""
    await live.create(prompts=True, matches_per_pair=6)
    for name in ("ada", "bob"):
        body, token = {"name": name, "prompt": f"Play as {name}."}, f"Bearer {token_of(name)}"
        await live.http.put("/api/tournaments/t/prompt", json=body, headers={"Authorization": token})
    await set_cap(live, 1000)
    await live.control("start")


def set_cap(live, cap):
    return live.http.put(BUDGET, json={"cap": cap}, headers=HOST)


def start_worker(live):
    return live.spawn(Worker(Api(live.url, HOST_TOKEN), "t", ModelSettings.load(), None).run())


async def let_hours_pass(live):
    for _ in range(3):
        live.clock.advance(3600)
        await until(lambda: live.server.services.node.referee.presence.now == live.clock.now())


async def assert_nobody_lost_anything(live):
    info = await live.info()
    assert info["status"] == "finished"
    assert [(row["matches"], row["faults"], row["forfeits"]) for row in info["standings"]] == [(6, 0, 0)] * 2


async def test_an_outage_costs_nothing(live, event, gemini):
    gemini.answer = lambda asked: failure(503, "unavailable")
    working = start_worker(live)
    await until(lambda: len(gemini.requests) >= 8)
    await let_hours_pass(live)
    gemini.answer = agreeable
    await working
    await assert_nobody_lost_anything(live)
    assert {asked.system.splitlines()[-1] for asked in gemini.requests} == {"Play as ada.", "Play as bob."}


async def test_the_cap_outlives_a_worker_and_matches_wait_for_it_to_be_raised(live, event, gemini, caplog):
    await set_cap(live, 3)
    first = start_worker(live)
    await until(lambda: "cap is reached" in caplog.text and len(gemini.requests) == 3)
    first.cancel()
    await asyncio.wait([first])
    await let_hours_pass(live)
    caplog.clear()
    second = start_worker(live)
    await until(lambda: "cap is reached" in caplog.text)
    assert len(gemini.requests) == 3
    await set_cap(live, 1000)
    await second
    await assert_nobody_lost_anything(live)
    assert (await live.http.get(BUDGET, headers=HOST)).json()["calls"] == len(gemini.requests)


async def test_a_bad_key_stops_the_worker_and_not_the_entrants(live, event, gemini):
    gemini.answer = lambda asked: failure(401, "unauthenticated")
    with pytest.raises(ModelUnusable):
        await start_worker(live)
    await let_hours_pass(live)
    gemini.answer = agreeable
    await start_worker(live)
    await assert_nobody_lost_anything(live)


async def test_a_new_worker_takes_over_from_the_old(live, event, gemini):
    gemini.answer = lambda asked: HANG
    old = start_worker(live)
    await until(lambda: len(gemini.requests) == 4)
    gemini.answer = agreeable
    new = start_worker(live)
    with pytest.raises(Refusal, match="another worker"):
        await old
    await new
    await assert_nobody_lost_anything(live)


async def test_the_author_cannot_play_in_place_of_the_frozen_prompt(live, event, gemini):
    author = await live.raw_bot("ada", join=None)
    await live.raw_bot("bob", join=None)
    await author.move({"match": "t.0", "turn": 0}, action="reject", message="By hand.")
    assert "the host plays your entry" in (await author.skip_to("error"))["message"]
    await start_worker(live)
    await assert_nobody_lost_anything(live)
    assert "By hand." not in str(await live.matches())


@pytest.mark.slow
async def test_submit_estimate_and_play_from_the_command_line(live, processes, gemini):
    def parley(line, **options):
        return asyncio.to_thread(processes.run, *line.split(), "--server", live.url, **options)

    await live.create(prompts=True, matches_per_pair=2)
    await live.sdk_bot("thirds", thirds)
    assert "ada has entered t" in (await parley("submit aggressive --tournament t --name ada")).stdout
    uncapped = await parley("worker t", status=1)
    assert "Most model calls: 20" in uncapped.stdout and "--max-calls" in uncapped.stderr
    await live.control("start")
    model = f"--provider openai --base-url {gemini.url} --temperature 0.5 --max-tokens 77 --price 10000/0"
    played = await parley(f"worker t --max-calls 20 {model}")
    assert {(asked.body["temperature"], asked.body["max_tokens"]) for asked in gemini.requests} == {(0.5, 77)}
    assert f"Cost: {len(gemini.requests)}.0000." in played.stdout
    assert f"Model calls: {len(gemini.requests)}," in played.stdout
    assert (await live.info())["played"] == 2
