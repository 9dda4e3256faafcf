"""A graded event on bad Wi-Fi, from the roster to the grades, with the real server on the real clock."""

import asyncio
import csv
import json
from contextlib import suppress
from itertools import cycle
from random import Random

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from parley_bots.classic import boulware, conceder, linear, thirds
from tests.support.live import Remote, Wire

STUDENTS = [f"student {number}" for number in range(58)]
RUBBISH = ["{", "null", "[[]]", '{"type": "move"}', b"\xff\x00", "[" * 5_000, '{"type": "hello"}']


class FlakyProxy:
    """Puts everyone behind one address, and cuts each connection after a random number of bytes."""

    def __init__(self, port):
        self.cuts = 0
        self._port = port
        self._rng = Random(6)

    async def relay(self, *client):
        streams, bytes_left = [client], self._rng.randint(100, 150_000)

        async def pump(reader, writer):
            nonlocal bytes_left
            with suppress(OSError):
                while data := await reader.read(min(bytes_left, 65_536)):
                    writer.write(data)
                    bytes_left -= len(data)
                    if bytes_left <= 0:
                        self.cuts += 1
                        break
            hang_up()

        def hang_up():
            for _, writer in streams:
                writer.transport.abort()

        try:
            streams.append(server := await asyncio.open_connection("127.0.0.1", self._port))
        except OSError:
            hang_up()
        else:
            await asyncio.gather(pump(client[0], server[1]), pump(server[0], client[1]))


async def hang(view):
    await asyncio.Event().wait()


async def send_rubbish(url, token, joined):
    rubbish = cycle(RUBBISH)
    while True:
        with suppress(OSError, WebSocketException):
            async with connect(url.replace("http", "ws") + "/play", proxy=None) as socket:
                wire = Wire(socket)
                await wire.send(type="hello", protocol=1, name="babbler", token=token)
                await wire.send(type="join", tournament="t")
                while (message := await wire.receive())["type"] != "finished":
                    if message["type"] == "joined":
                        joined.set()
                    elif message["type"] == "turn":
                        await socket.send(next(rubbish))
                        await wire.move(message, action="propose", keep={"moon": 1})
                return
        await asyncio.sleep(0.1)


def without_threads(strategy):
    async def bot(view):
        return strategy(view)

    return bot


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


@pytest.mark.slow
async def test_sixty_bots_on_a_flaky_network_with_a_hang_rubbish_and_a_server_kill(processes, tmp_path):
    server = processes.serve()

    def host(*arguments):
        return asyncio.to_thread(processes.run, "tournament", *arguments, "--server", server.url)

    names = [*STUDENTS, "sleeper", "babbler"]
    (tmp_path / "class.csv").write_text("name,id\n" + "".join(f"{n},s{i}\n" for i, n in enumerate(names)))
    await host("create", "t", "--matches-per-pair", 1, "--move-seconds", 5, "--bank-seconds", 5)
    await host("roster", "t", "class.csv")
    tokens = {name: row["token"] for name, row in read_csv(tmp_path / "t-tokens.csv").items()}

    announced, killed = {}, asyncio.Event()

    def on_result(result):
        assert announced.setdefault(result.match, result.scores) == result.scores
        if len(announced) == 400 and not killed.is_set():
            server.kill()
            killed.set()

    proxy = FlakyProxy(server.port)
    async with await asyncio.start_server(proxy.relay, "127.0.0.1") as wifi, Remote(server.url) as remote:
        url = f"http://127.0.0.1:{wifi.sockets[0].getsockname()[1]}"
        strategies = cycle(map(without_threads, (linear, thirds, boulware, conceder)))
        bots = [
            await remote.sdk_bot(name, next(strategies), server=url, token=tokens[name], on_result=on_result)
            for name in STUDENTS
        ]
        await remote.sdk_bot("sleeper", hang, server=url, token=tokens["sleeper"], max_matches=64)
        remote.spawn(send_rubbish(url, tokens["babbler"], joined := asyncio.Event()))
        await joined.wait()
        published_hash = (await remote.control("start"))["secret_hash"]
        await killed.wait()
        server.wait()
        server = await asyncio.to_thread(processes.serve, port=server.port)
        await asyncio.gather(*bots)
        info = await remote.info()

    assert proxy.cuts > 60
    assert (info["status"], info["played"], info["scheduled"]) == ("finished", 1_770, 1_770)
    await asyncio.gather(host("export", "t", "-o", "grades.csv"), host("export", "t", "-o", "t.jsonl"))
    grades = read_csv(tmp_path / "grades.csv")
    assert [name for name, row in grades.items() if row["forfeits"] != "0"] == ["sleeper", "babbler"]
    assert {grades[name]["matches"] for name in STUDENTS} == {"57"}
    assert grades["student 7"]["id"] == "s7"

    assert "Verified: 1,770 matches" in processes.run("verify", "t.jsonl", "--hash", published_hash).stdout
    header, *matches = map(json.loads, (tmp_path / "t.jsonl").read_text().splitlines())
    assert announced.items() <= {match["id"]: match["scores"] for match in matches}.items()
    deal = next(match for match in matches if match["ending"] == "deal")
    deal["scores"]["A"] += 0.01
    (tmp_path / "edited.jsonl").write_text("\n".join(map(json.dumps, [header, *matches])))
    assert processes.run("verify", "edited.jsonl", status=1).stdout.startswith(f"{deal['id']}: scores.A")
