import asyncio

import pytest

from parley_arena.worker import session as worker_session
from parley_bots.classic import thirds
from parley_bots.llm import ModelSettings
from parley_protocol import limits
from tests.cluster.test_nodes import owner_and_other, pair, start_node  # noqa: F401
from tests.support.live import HOST
from tests.support.uploads import AGREEABLE, ROOT, as_entrant, logs, start_worker, trial_of, upload


@pytest.mark.slow
async def test_bots_prompts_and_uploads_meet_whichever_node_each_uses(pair, gemini, monkeypatch):  # noqa: F811
    monkeypatch.setattr(worker_session, "POLL_SECONDS", 0.05)
    owner, other = await owner_and_other(
        pair, uploads=True, prompts=True, matches_per_pair=2, move_seconds=600
    )
    await other.http.put(f"{ROOT}/budget", json={"cap": 1000}, headers=HOST)
    await other.http.put(
        f"{ROOT}/prompt", json={"name": "pia", "prompt": "Agree."}, headers=as_entrant("pia")
    )
    # Far more than one message on the bus may hold.
    await upload(other, "ada", f"print('from ada'){AGREEABLE}".ljust(limits.UPLOAD_BYTES, "#"))
    await upload(owner, "bob")
    connected = await owner.sdk_bot("cy", thirds)
    worker = start_worker(other, ModelSettings.load())
    assert (await trial_of(owner, "ada", worker))["verdict"] == "works"
    await other.control("start")
    await asyncio.gather(worker, connected)
    assert [(row["matches"], row["faults"]) for row in (await other.info())["standings"]] == [(6, 0)] * 4
    assert await logs(owner, "ada") == {"trial": "from ada\n", "play": "from ada\n"}
