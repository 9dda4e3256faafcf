import asyncio
import os
import shutil
import stat
import subprocess
import threading
from pathlib import Path

import pytest

from parley_bots.classic import linear
from parley_sdk import Client, Refusal, StopPlaying, accept, play, propose, reject
from parley_sdk.address import http_url
from parley_sdk.tokens import home
from tests.support.live import PATIENCE, token_of

EXAMPLES = Path(__file__).parents[2] / "client_sdk/examples"


async def test_a_class_gets_an_instance_for_each_match_and_a_dict_is_a_move(live):
    class Counting:
        def __init__(self):
            self.turns = 0

        async def move(self, view):
            self.turns += 1
            return {"action": "reject", "message": str(self.turns)}

    await live.play_out({"ada": Counting, "bob": lambda view: reject()}, matches_per_pair=4)
    for record in await live.matches():
        assert [entry["message"] for entry in record["history"] if entry["message"]] == list("12345")


async def test_a_blocked_sync_bot_stalls_none_of_its_other_matches(live):
    all_thinking = threading.Barrier(6, timeout=PATIENCE)

    def blocking(view):
        if view.round == 1:
            all_thinking.wait()
        return reject()

    info = await live.play_out({"ada": blocking, "bob": lambda view: reject()}, matches_per_pair=6)
    assert [row["faults"] for row in info["standings"]] == [0, 0]


async def test_an_exception_shows_its_traceback_and_costs_one_turn(live, caplog):
    def clumsy(view):
        return reject() if view.round > 1 else view.pool["unicorns"]

    await live.play_out({"ada": clumsy, "bob": lambda view: reject()}, matches_per_pair=1)
    (record,) = await live.matches()
    assert [turn.get("fault") for turn in record["turns"]] == ["crash"] + [None] * 9
    assert 'view.pool["unicorns"]' in caplog.text
    assert "KeyError: 'unicorns'" in caplog.text


async def test_another_try_comes_with_the_reason(live):
    def greedy(view, turn):
        if turn.refused_because:
            return propose({}, turn.refused_because)
        return propose({"hats": 50})

    await live.play_out({"ada": greedy, "bob": lambda view: accept()}, matches_per_pair=1)
    (record,) = await live.matches()
    assert record["history"][0]["message"].startswith("keep.hats is 50")


async def test_a_cut_connection_comes_back_without_thinking_twice(live):
    calls = []

    async def cut_off(view):
        calls.append(view.round)
        if view.round == 2:
            sessions = live.server.services.bots.by_name
            old = sessions["ada"]
            old.close()
            while sessions.get("ada") in (old, None):
                await asyncio.sleep(0.01)
            await live.info()
        return reject()

    await live.play_out({"ada": cut_off, "bob": lambda view: reject()}, matches_per_pair=1)
    assert calls == [1, 2, 3, 4, 5]


async def test_a_token_is_made_once_and_kept_private(live):
    for server in (live.url, live.url.replace("http://127.0.0.1", "localhost")):
        finished = await play(linear, server=server, practice="haggle", against="thirds", matches=2)
        assert {row.name: row.matches for row in finished.standings} == {"linear": 2, "house:thirds": 2}
    (saved,) = (home() / "tokens").iterdir()
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    with pytest.raises(Refusal, match="belongs to another token"):
        await play(linear, server=live.url, practice="haggle", token="not-the-remembered-one")


async def test_a_replaced_client_stops_for_good(live):
    await live.create()
    older = await live.sdk_bot("ada", linear)
    await live.raw_bot("ada")
    with pytest.raises(Refusal, match="newer connection"):
        await older


async def test_a_bot_can_stop_its_client(live):
    def quitter(view):
        raise StopPlaying("out of credit")

    with pytest.raises(StopPlaying, match="out of credit"):
        await live.play_out({"ada": quitter, "bob": linear})


async def test_a_server_that_is_not_there_is_named(unused_tcp_port):
    with pytest.raises(Refusal, match=f"can't reach a Parley server at http://127.0.0.1:{unused_tcp_port}"):
        await Client(linear, server=f"127.0.0.1:{unused_tcp_port}", patience=0).join("t")


@pytest.mark.parametrize(
    "written",
    ["localhost:80", "ws://localhost:80/play", " http://localhost:80/ ", "localhost:80/tournaments/spring"],
)
def test_addresses_as_people_write_them(written):
    assert http_url(written) == "http://localhost:80"


@pytest.mark.skipif(not (shutil.which("node") or os.environ.get("CI")), reason="Node is not installed")
async def test_the_javascript_example_finishes_a_tournament(live, processes):
    await live.create(game="items", matches_per_pair=6)
    has_websocket = subprocess.check_output(["node", "-p", "typeof WebSocket"], text=True) == "function\n"
    program = ["node", *["--experimental-websocket"] * (not has_websocket), str(EXAMPLES / "bot.mjs")]
    node = processes.start(
        live.url.replace("http", "ws") + "/play", "t", "js", token_of("js"), program=program
    )
    assert await asyncio.to_thread(node.stdout.readline) == "joined t\n"
    await live.sdk_bot("ada", linear)
    await live.control("start")
    assert await asyncio.to_thread(node.wait) == 0
    assert [(row["matches"], row["faults"]) for row in (await live.info())["standings"]] == [(6, 0)] * 2
