"""What a stranger can store by practising is bounded."""

import time
from random import Random

import pytest

from parley_bots.classic import linear
from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_sdk import Client
from tests.support.live import token_of

DAY = 86_400


async def practise(live, bot=linear, matches=2, **options):
    joined = []
    client = Client(
        bot, name="ada", token=token_of("ada"), server=live.url, on_joined=joined.append, **options
    )
    await client.practice(matches=matches)
    return joined[0]


async def are_kept(live, *ids):
    return [(await live.http.get(f"/api/tournaments/{id}")).status_code == 200 for id in ids]


async def test_a_practice_that_fills_its_quota_ends_and_says_why(live, monkeypatch):
    monkeypatch.setattr(limits, "PRACTICE_BYTES", 50_000)
    rng, matches = Random(1), set()

    def wordy(view, turn):
        matches.add(turn.match)
        turn.note = rng.randbytes(4_000).hex()
        return linear(view)

    with pytest.raises(Refusal, match="write shorter notes"):
        await practise(live, wordy, matches=1_000, max_matches=1)
    assert 1 < len(matches) < 15
    assert (await live.info(matches.pop().rpartition(".")[0]))["status"] == "finished"


async def test_a_practice_expires_and_a_tournament_does_not(live):
    await live.play_out({"bob": linear, "cy": linear}, matches_per_pair=2)
    practice, services = await practise(live), live.server.services
    await services.practices.sweep(time.time() + (limits.PRACTICE_DAYS - 1) * DAY)
    assert await are_kept(live, practice, "t") == [True, True]
    await services.practices.sweep(time.time() + limits.PRACTICE_DAYS * DAY)
    assert await are_kept(live, practice, "t") == [False, True]
    assert await services.store.match(practice, 0) is None
    assert await services.store.documents("practices") == {}


@pytest.mark.parametrize("limit", ["PRACTICES_KEPT", "PRACTICES_KEPT_BYTES"])
async def test_past_the_servers_quota_the_oldest_finished_practice_goes(live, monkeypatch, limit):
    slow = await live.raw_bot("slow", join=None)
    await slow.send(type="practice")
    running = (await slow.skip_to("joined"))["tournament"]
    old, new = await practise(live), await practise(live)
    size = sum([len(await live.server.services.store.match(new, number)) for number in range(2)])
    monkeypatch.setattr(limits, limit, 1 if limit == "PRACTICES_KEPT" else size)
    await live.server.services.practices.sweep(time.time())
    assert await are_kept(live, running, old, new) == [True, False, True]


async def test_a_damaged_note_of_a_practice_does_not_stop_the_sweep(live):
    damaged, whole, services = await practise(live), await practise(live), live.server.services
    await services.store.put_documents({("practices", damaged): b"\xff"})
    await services.practices.sweep(time.time())
    assert await are_kept(live, damaged, whole) == [False, True]
