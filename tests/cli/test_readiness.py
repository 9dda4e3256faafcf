"""Ready means that the entrant would play now, and a latecomer's prompt gets its turn."""

import pytest

from parley_arena.hosting.api import Api
from parley_arena.worker import session as worker_session
from parley_arena.worker.tournament import Worker
from parley_bots.classic import thirds
from parley_bots.llm import ModelSettings, ModelUnusable
from parley_bots.llm import model as model_module
from tests.hosting.events import bearer, enrol, gated, read, rows, verified, when
from tests.support.gemini import agreeable, failure
from tests.support.live import HOST, HOST_TOKEN, token_of, until


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(worker_session, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(model_module, "LONGEST_RETRY_SECONDS", 0.02)


def submit(live, name, token=None, prompt="Be fair."):
    body = {"name": name, "prompt": prompt}
    return live.http.put("/api/tournaments/t/prompt", json=body, headers=bearer(token or token_of(name)))


def set_cap(live, cap):
    return live.http.put("/api/tournaments/t/budget", json={"cap": cap}, headers=HOST)


def start_worker(live):
    return live.spawn(Worker(Api(live.url, HOST_TOKEN), "t", ModelSettings.load(), None).run())


async def ada_is(live, obstacle, id="t"):
    async def met():
        entrants = (await read(live, f"/api/tournaments/{id}/roster")).json()["entrants"]
        ada = next(each for each in entrants if each["name"] == "ada")
        return (ada["ready"], ada["obstacle"]) == (obstacle is None, obstacle)

    await until(met)


async def test_a_prompt_is_ready_only_with_a_worker_a_cap_and_a_model_that_answers(live, gemini):
    await live.create(prompts=True, house=["thirds"])
    await submit(live, "ada")
    await ada_is(live, "no worker")
    gemini.answer = lambda asked: failure(503, "unavailable")
    working = start_worker(live)
    await ada_is(live, "no calls left")
    await set_cap(live, 1_000)
    await until(lambda: gemini.requests)
    await ada_is(live, "model failing")
    gemini.answer = agreeable
    await ada_is(live, None)

    gemini.answer = lambda asked: failure(503, "unavailable")
    await live.control("start")
    await ada_is(live, "model failing")
    gemini.answer = lambda asked: failure(401, "unauthenticated")
    with pytest.raises(ModelUnusable):
        await working
    live.clock.advance(6)
    await ada_is(live, "no worker")


async def test_a_bad_key_shows_before_the_start(live, gemini):
    await live.create(prompts=True)
    await submit(live, "ada")
    await set_cap(live, 1_000)
    gemini.answer = lambda asked: failure(401, "unauthenticated")
    with pytest.raises(ModelUnusable):
        await start_worker(live)
    await ada_is(live, "model failing")


@pytest.mark.parametrize("is_listed", [True, False], ids=["submits, then is admitted", "the other way round"])
async def test_a_latecomer_submits_one_prompt_which_the_running_worker_plays(live, gemini, is_listed):
    await live.create(prompts=True, matches_per_pair=2)
    tokens = await enrol(live, "bob", "cy", "ada") if is_listed else {}
    bot = gated(thirds)
    for name in ("bob", "cy"):
        await live.sdk_bot(name, bot, token=tokens.get(name, token_of(name)))
    await set_cap(live, 1_000)
    await live.control("start")
    start_worker(live)
    early = (await submit(live, "ada", tokens.get("ada"), "Be late.")).json()
    if is_listed:
        assert (early["admitted"], early["frozen"]) == (False, False)
        await live.control("admit", name="ada")
    else:
        assert "ask its host to admit ada" in early["message"]
        await live.control("admit", name="ada")
        assert (await submit(live, "ada", prompt="Be late.")).json()["frozen"]
    for name in ("ada", "bob"):
        assert "frozen" in (await submit(live, name, tokens.get(name))).json()["message"]
    bot.gate.set()
    await when(live, lambda info: info["status"] == "finished")
    ada = rows(await verified(live))["ada"]
    assert (ada["matches"], ada["faults"]) == (4, 0)
    assert {asked.system.splitlines()[-1] for asked in gemini.requests} == {"Be late."}
