"""What an author is told after the usual mistakes, and what they cost."""

import asyncio
import threading

import pytest

from parley_sdk import Refusal, accept, play, propose, reject
from parley_sdk.client import loading_a_bot
from tests.support.live import PATIENCE, until


def passive(view):
    return reject()


def told(caplog):
    return [record.getMessage() for record in caplog.records if record.name == "parley_sdk"]


@pytest.mark.parametrize(
    ("bot", "advice"),
    [
        (lambda view: "accept", "returned 'accept'. Return propose(keep), accept() or reject()"),
        (lambda view: view.wanted, "Return propose(keep), accept() or reject()"),
        (lambda view: propose({"hats": 1 / 2}), "{'hats': 0.5}, message=None). Counts are whole numbers"),
        (lambda view: accept, "the bot returned accept without calling it"),
        (lambda view: None, "every path through it must return a move"),
    ],
)
async def test_a_wrong_return_value_is_explained_once(live, caplog, bot, advice):
    await live.play_out({"ada": bot, "bob": passive}, matches_per_pair=1)
    (message,) = told(caplog)
    assert message.startswith("ada, turn 0 of t.0: ")
    assert advice in message


async def test_a_traceback_starts_in_the_bot_and_its_repeats_are_counted(live, caplog):
    await live.play_out({"ada": lambda view: 1 / 0, "bob": passive}, matches_per_pair=6)
    first, tenth = told(caplog)
    assert first.endswith("the bot crashed, and loses the turn")
    assert tenth.endswith("(10 times so far)")
    assert caplog.text.split("Traceback (most recent call last):\n")[1].startswith(f'  File "{__file__}"')


async def time_out_twice(live, matches):
    """Let ada, who moves second or first, lose two turns in each of her first matches."""
    for lost in (1, 2):

        async def only_ada_is_awaited(lost=lost):
            records = [await live.get(f"/api/matches/t.{number}") for number in range(matches)]
            return all(
                [record["seats"][seat] for seat in record["waiting"]] == ["ada"]
                and sum("fault" in turn for turn in record["turns"]) == lost - 1
                for record in records
            )

        await until(only_ada_is_awaited)
        live.clock.advance(11)


async def test_a_stuck_bot_is_told_the_line(live, caplog):
    entered, released = threading.Event(), threading.Event()

    def stuck(view):
        return entered.set() or released.wait(PATIENCE)

    await live.create(matches_per_pair=1)
    ada = await live.sdk_bot("ada", stuck)
    await live.sdk_bot("bob", passive)
    await live.control("start")
    await until(entered.is_set)
    await time_out_twice(live, matches=1)
    await ada
    released.set()
    line = stuck.__code__.co_firstlineno + 1
    assert told(caplog)[0].endswith(f"still thinking, at test_mistakes.py, line {line}")


@pytest.mark.parametrize("shape", ["sync", "async"])
async def test_a_bot_that_was_slow_to_start_plays_its_remaining_matches(live, shape):
    warm, calls = threading.Event(), []

    def sync(view):
        calls.append(view)
        warm.wait(PATIENCE)
        return reject()

    async def waiting(view):
        calls.append(view)
        await until(warm.is_set)
        return reject()

    results = asyncio.Queue()
    await live.create(matches_per_pair=8)
    bot = sync if shape == "sync" else waiting
    ada = await live.sdk_bot("ada", bot, max_matches=3, on_result=results.put_nowait)
    await live.sdk_bot("bob", passive)
    await live.control("start")
    await until(lambda: len(calls) == 3)
    await time_out_twice(live, matches=3)
    assert [(await results.get()).ending for _ in range(3)] == ["forfeit"] * 3
    warm.set()
    finished = await asyncio.wait_for(ada, PATIENCE)
    assert [(row.matches, row.forfeits) for row in finished.standings if row.name == "ada"] == [(8, 3)]


async def test_nothing_is_played_while_a_bot_is_being_loaded(live):
    with loading_a_bot(), pytest.raises(Refusal, match='if __name__ == "__main__"'):
        await play(passive, server=live.url, practice="haggle")
    assert (await play(passive, server=live.url, practice="haggle", matches=1)).standings
