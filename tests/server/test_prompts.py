import asyncio

import pytest

from parley_bots.classic import thirds
from tests.support.live import HOST, token_of

PROMPT, BUDGET, WORKER = (f"/api/tournaments/t/{resource}" for resource in ("prompt", "budget", "worker"))


def as_entrant(name):
    return {"Authorization": f"Bearer {token_of(name)}"}


def submit(live, name, prompt="Be fair."):
    return live.http.put(PROMPT, json={"name": name, "prompt": prompt}, headers=as_entrant(name))


async def read(live, name):
    return await live.http.get(PROMPT, headers=as_entrant(name))


async def test_submitting_enters_the_name_and_the_last_prompt_is_frozen(live):
    await live.create(prompts=True, house=["thirds"])
    await submit(live, "ada", "First thoughts.")
    await live.http.put(PROMPT, json={"prompt": "\ufeffSecond\r\nthoughts. "}, headers=as_entrant("ada"))
    assert "ada" in (await live.control("start"))["entrants"]
    late = await submit(live, "ada", "Too late.")
    assert (late.status_code, late.json()["code"]) == (409, "closed")
    assert (await live.http.delete(PROMPT, headers=as_entrant("ada"))).status_code == 409
    mine = (await read(live, "ada")).json()
    assert (mine["prompt"], mine["frozen"]) == ("Second\nthoughts.", True)
    assert len(await live.server.services.store.documents("prompts/t")) == 1


async def test_a_prompt_that_races_the_start_is_played_exactly_if_it_was_accepted(live):
    await live.create(prompts=True, house=["thirds", "linear"])
    names = [f"s{number}" for number in range(12)]
    sending = [asyncio.create_task(submit(live, name)) for name in names]
    await asyncio.wait(sending, return_when=asyncio.FIRST_COMPLETED)
    await live.control("start")
    accepted = {reply.json()["name"] for reply in await asyncio.gather(*sending) if reply.is_success}
    frozen = (await live.http.get(PROMPT + "s", headers=HOST)).json()["prompts"]
    assert {entry["name"] for entry in frozen} == accepted != set()


async def test_a_prompt_is_shown_only_to_its_author_and_the_host(live):
    await live.create(prompts=True)
    await submit(live, "ada", "My secret plan.")
    await submit(live, "bob")
    assert "secret plan" in (await live.http.get(PROMPT + "s", headers=HOST)).text
    attempts = [
        await live.http.get(PROMPT),
        await live.http.get(PROMPT, params={"name": "ada"}, headers=as_entrant("bob")),
        await live.http.put(PROMPT, json={"name": "ADA", "prompt": "Lose."}, headers=as_entrant("bob")),
        await live.http.get(PROMPT + "s", headers=as_entrant("bob")),
        await live.http.put(BUDGET, json={"cap": 9}, headers=as_entrant("bob")),
        await live.http.post(WORKER, headers=as_entrant("bob")),
    ]
    assert [attempt.status_code for attempt in attempts] == [401] * 6
    assert (await read(live, "bob")).json()["prompt"] == "Be fair."
    for path in ("", "/audit"):
        assert "secret plan" not in (await live.http.get(f"/api/tournaments/t{path}", headers=HOST)).text


@pytest.mark.parametrize(
    ("settings", "prompt", "cause"),
    [
        ({}, "Be fair.", "takes no prompts"),
        ({"prompts": True, "closed": True}, "Be fair.", "not on it"),
        ({"prompts": True}, " \n", "is empty"),
        ({"prompts": True}, "é" * 2001, "2,001 characters"),
    ],
)
async def test_a_refused_prompt_enters_nobody(live, settings, prompt, cause):
    await live.create(**settings)
    assert cause in (await submit(live, "ada", prompt)).json()["message"]
    assert (await live.info())["entrants"] == []
    assert await live.server.services.store.documents("prompts/t") == {}


async def test_after_withdrawing_an_entrant_plays_with_their_own_bot(live):
    await live.create(prompts=True, matches_per_pair=2)
    await submit(live, "ada")
    await live.http.delete(PROMPT, headers=as_entrant("ada"))
    assert (await read(live, "ada")).status_code == 404
    bots = [await live.sdk_bot(name, thirds) for name in ("ada", "bob")]
    await live.control("start")
    assert [row.faults for row in (await asyncio.gather(*bots))[0].standings] == [0, 0]


@pytest.mark.parametrize(
    ("settings", "most_calls"),
    [
        # 2 prompts × 2 opponents × 4 matches × 5 rounds × 2 calls
        ({}, 160),
        ({"game": "overtime"}, 480),
        ({"finalists": 2}, 160 + 80),
        ({"format": "gauntlet", "challengers": ["ada"]}, 120),
        ({"format": "ladder"}, None),
    ],
)
async def test_the_most_calls_are_known_before_the_start(live, settings, most_calls):
    await live.create(prompts=True, matches_per_pair=4, **settings)
    await live.raw_bot("coded")
    for name in ("ada", "bob"):
        await submit(live, name)
    expected = {"entrants": ["ada", "bob"], "most_calls": most_calls, "cap": None, "calls": 0}
    assert (await live.http.get(BUDGET, headers=HOST)).json() == expected
    await live.control("start")
    assert (await live.http.get(BUDGET, headers=HOST)).json() == expected


async def test_the_count_stops_at_the_cap_and_passes_to_the_next_worker(live):
    async def report(tally, calls):
        return (await live.http.put(WORKER, json={**tally, "calls": calls}, headers=HOST)).json()

    await live.create(prompts=True)
    first = await live.control("worker")
    assert not (await report(first, 1))["within_cap"]
    await live.http.put(BUDGET, json={"cap": 2}, headers=HOST)
    assert [(await report(first, calls))["within_cap"] for calls in (1, 2, 2, 3, 1)] == [1, 1, 1, 0, 1]
    assert (await live.control("worker"))["calls"] == 2
    assert (await report(first, 2))["code"] == "conflict"


async def test_the_host_sets_how_long_a_prompt_may_be(live):
    await live.create(prompts=True, prompt_length=2_500)

    def submit(length):
        body, token = {"name": "ada", "prompt": "x" * length}, {"Authorization": f"Bearer {'a' * 20}"}
        return live.http.put("/api/tournaments/t/prompt", json=body, headers=token)

    assert (await submit(2_500)).status_code == 200
    assert "the limit is 2,500" in (await submit(2_501)).text
