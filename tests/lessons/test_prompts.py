"""A prompt among people."""

import pytest

from parley_arena.hosting.api import Api
from parley_arena.worker.tournament import Worker
from parley_bots.llm import ModelSettings
from tests.hosting.events import bearer, verified, when
from tests.lessons.support import open_lesson, play, terms
from tests.support.live import HOST, HOST_TOKEN, token_of


@pytest.mark.slow
async def test_a_prompt_plays_a_person_in_each_round_and_is_told_only_its_own_brief(live, gemini):
    people = await open_lesson(live, ["ann"], prompts=True)
    entry = {"name": "bob", "prompt": "Be agreeable."}
    await live.http.put("/api/tournaments/t/prompt", json=entry, headers=bearer(token_of("bob")))
    await live.http.put("/api/tournaments/t/budget", json={"cap": 100}, headers=HOST)
    await live.control("start")
    working = live.spawn(Worker(Api(live.url, HOST_TOKEN), "t", ModelSettings.load(), None).run())
    for played, control in enumerate(("pair-again", "end"), 1):
        await play(live, people, "ann", "propose", terms("Middle", "Long", "Yes"))
        await when(live, lambda info, played=played: info["played"] == played)
        await live.control(control)
    await working

    matches = (await live.get("/api/tournaments/t/debrief"))["matches"]
    assert [match["scores"] for match in matches] == [{"A": 35, "B": 55}] * 2
    briefs = ["Biscuit", "The roof leaks"]
    own, other = briefs if matches[0]["seats"]["A"] == "bob" else briefs[::-1]
    told = [asked.system + asked.prompt for asked in gemini.requests]
    assert told and all(own in text and other not in text for text in told)
    await verified(live)
