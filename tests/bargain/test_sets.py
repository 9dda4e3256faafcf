import asyncio
import json
from collections import Counter

import msgspec
import pytest

import parley_arena as arena
from parley_bots.classic import conceder
from parley_protocol.scenario_sets import as_setting
from parley_sdk import BargainView
from tests.bargain.support import flat
from tests.hosting.events import verified, when

RESERVES = (1.0625, 2.0625, 3.0625)
SCENARIOS = [flat(reserve=(reserve, 0)) for reserve in RESERVES]


@pytest.fixture
def folder(tmp_path):
    for number, scenario in enumerate(SCENARIOS):
        (file := tmp_path / "set" / f"case {number}" / "scenario.json").parent.mkdir(parents=True)
        file.write_bytes(msgspec.json.encode(scenario))
    return tmp_path / "set"


def test_every_pair_plays_each_scenario_of_a_folder_as_often_in_both_seats(folder):
    results = arena.tournament(["linear", "conceder", "micro"], game="bargain", scenario=folder, seed=1)
    records = [match.to_dict() for match in results.matches]
    played = Counter((*record["seats"].values(), record["scenario"]["reserve"]["A"]) for record in records)
    assert (len(played), set(played.values())) == (6 * 3, {2})


async def test_a_set_is_hidden_until_the_tournament_ends_and_its_export_verifies(live):
    may_finish, finished = asyncio.Event(), []

    async def pausing(view: BargainView):
        if view.round == 1:
            finished.append(view)
        if len(finished) > 2:
            await may_finish.wait()
        return conceder(view)

    setting = msgspec.to_builtins(as_setting(SCENARIOS))
    await live.create(game="bargain", scenario=setting, matches_per_pair=6, concurrency=1)
    bots = [await live.sdk_bot(name, bot) for name, bot in (("ada", pausing), ("bob", conceder))]
    await live.control("start")
    info = await when(live, lambda info: info["played"] == 2)
    assert ".0625" not in json.dumps([info, await live.matches()])

    may_finish.set()
    await asyncio.gather(*bots)
    await verified(live)
    assert Counter(match["scenario"]["reserve"]["A"] for match in await live.matches()) == dict.fromkeys(
        RESERVES, 2
    )
