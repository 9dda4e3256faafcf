"""`parley serve` and `parley backup`, as a host runs them."""

import asyncio
import re
import resource
import signal
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

import ifaddr
import pytest
import trustme

from parley_bots.classic import linear, thirds
from parley_cli.commands import serve as serve_command
from parley_protocol.errors import Refusal
from tests.support.live import HOST, Remote, live_server, until
from tests.support.processes import PARLEY

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, or calls prlimit")


def rest_of_greeting(server):
    server.terminate()
    return server.stdout.read()


def test_it_says_where_the_token_is_and_what_entrants_paste(processes, tmp_path):
    server = processes.serve("--public-url", "https://Arena.example:443/", env={"PARLEY_HOST_TOKEN": None})
    greeting = rest_of_greeting(server)
    assert "parley bot my_bot.py --server https://arena.example --name" in greeting
    token_file = Path(re.search("the host token is in (.+)", greeting)[1])
    assert token_file.stat().st_mode & 0o077 == 0
    assert token_file.read_text() not in greeting + (tmp_path / "server.log").read_text()


def test_the_likeliest_network_address_comes_first(monkeypatch):
    def adapter(name, address):
        return ifaddr.Adapter(name, name, [ifaddr.IP(address, 24, name)])

    machine = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "en5": "169.254.0.9", "wlan0": "192.0.2.7"}
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: [adapter(*each) for each in machine.items()])
    assert serve_command._network_addresses() == ["192.0.2.7", "172.17.0.1"]


def test_on_every_address_it_prints_one_that_others_can_use(processes):
    server = processes.serve("--host", "0.0.0.0")
    address = [*serve_command._network_addresses(), "127.0.0.1"][0]
    assert f"--server http://{address}:{server.port} " in rest_of_greeting(server)


@pytest.mark.parametrize("url", ["arena.example", "https://arena.example/parley", "ftp://arena.example"])
def test_a_public_url_is_a_scheme_and_a_host(url):
    with pytest.raises(Refusal, match=r"like http"):
        serve_command._public_origin(url)


async def test_settings_come_from_a_dotenv_file_however_it_was_saved(processes, tmp_path):
    text = "PARLEY_HOST_TOKEN=from-the-dotenv-file\r\nPARLEY_DB=event.db\r\nPARLEY_BUS=\r\n"
    (tmp_path / ".env").write_bytes(text.encode("utf-16"))
    server = processes.serve(env={"PARLEY_HOST_TOKEN": None, "PARLEY_DB": "chosen.db"})
    async with Remote(server.url) as remote:
        headers = {"Authorization": "Bearer from-the-dotenv-file"}
        assert (await remote.http.post("/api/tournaments", json={"id": "t"}, headers=headers)).is_success
    assert [path.name for path in tmp_path.glob("*.db")] == ["chosen.db"]


@pytest.mark.slow
def test_a_bot_practises_over_tls_against_a_house_bot(processes, tmp_path):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    server = processes.serve("--tls-cert", "cert.pem", "--tls-key", "key.pem")
    assert server.url.startswith("https://")
    practise = ("bot", "linear", "--server", f"wss://127.0.0.1:{server.port}", "--practice", "challenge")

    assert "house:" in processes.run(*practise, env={"SSL_CERT_FILE": "ca.pem"}).stdout
    assert "certificate" in processes.run(*practise, status=1).stderr
    keyless = processes.run("serve", "--tls-cert", "cert.pem", status=1)
    assert keyless.stderr == "Error: cert.pem must hold a certificate and its own key, as PEM\n"


@pytest.mark.slow
@linux_only
async def test_sigterm_stops_it_cleanly_with_its_children(processes, tmp_path):
    server = processes.serve()
    async with Remote(server.url) as remote:
        await remote.create(house=["thirds"], move_seconds=600)
        ada, _ = await remote.raw_bot("ada"), await remote.wire("/watch")
        await remote.control("start")
        await ada.skip_to("turn")
        children = list(children_of(server))
        server.send_signal(signal.SIGTERM)
        assert await asyncio.to_thread(server.wait) == 0
    assert children and not any(child.exists() for child in children)
    assert "Traceback" not in (tmp_path / "server.log").read_text()
    assert not (tmp_path / "parley.db-wal").exists()


def children_of(process):
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"PPid:\t{process.pid}\n" in (folder / "status").read_text():
                yield folder


@linux_only
def test_it_raises_its_open_file_limit_and_names_a_broken_plugin(processes, tmp_path):
    package = tmp_path / "site" / "broken-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[parley.games]\nauction = no_such_module:AUCTION\n")
    cramped = ["sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh", *PARLEY]
    server = processes.start("serve", "--port", 0, program=cramped, env={"PYTHONPATH": str(package.parent)})
    assert "serving at" in server.stdout.readline()
    allowed, ceiling = resource.prlimit(server.pid, resource.RLIMIT_NOFILE)
    assert allowed >= min(ceiling, 40_000)
    server.terminate()
    assert "the game 'auction' is broken: ModuleNotFoundError" in server.stderr.read()


@pytest.mark.slow
async def test_a_second_server_on_one_file_or_port_is_refused(processes, tmp_path):
    first = processes.serve()
    (tmp_path / "alias.db").symlink_to("parley.db")
    assert "another server is using" in processes.run("serve", "--db", "alias.db", status=1).stderr
    taken = processes.run("serve", "--db", "other.db", "--port", first.port, status=1)
    assert taken.stderr.endswith(f"can't listen on 127.0.0.1:{first.port}: Address already in use\n")
    async with Remote(first.url) as remote:
        await remote.create()


@pytest.mark.parametrize(
    ("sql", "complaint"),
    [
        ("PRAGMA user_version = 99", "from a newer Parley"),
        ("CREATE TABLE recipes (name)", "another program's database"),
        (None, "not a database"),
    ],
)
async def test_a_file_that_is_not_ours_is_refused_and_left_as_it_was(tmp_path, sql, complaint):
    path = tmp_path / "odd.db"
    if sql:
        with closing(sqlite3.connect(path)) as db:
            db.execute(sql)
    else:
        path.write_text("name,grade\n" * 100)
    before = path.read_bytes()
    with pytest.raises(Refusal, match=complaint):
        async with live_server(path):
            pass
    assert path.read_bytes() == before


@pytest.mark.slow
@linux_only
async def test_a_full_disk_stops_play_and_loses_nothing(processes, tmp_path):
    server, announced = processes.serve(), {}
    async with Remote(server.url) as remote:

        async def complaint():
            return (await remote.http.get("/api/health")).json().get("message")

        def remember(result):
            announced[result.match] = result.scores

        await remote.create(matches_per_pair=300, move_seconds=120)
        bots = [await remote.sdk_bot(name, linear, on_result=remember) for name in ("ada", "bob")]
        room = (tmp_path / "parley.db-wal").stat().st_size + 500_000
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
        await remote.control("start")

        assert "play has stopped" in await until(complaint)
        assert (await remote.http.post("/api/tournaments/t/pause", headers=HOST)).status_code == 503
        told_so_far = dict(announced)
        await asyncio.to_thread(processes.run, "backup", "while-full.db")
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        await asyncio.gather(*bots)
        assert await complaint() is None
        assert {record["id"]: record["scores"] for record in await remote.matches()} == announced
        assert [(row["matches"], row["faults"]) for row in (await remote.info())["standings"]] == [
            (300, 0)
        ] * 2

    async with live_server(tmp_path / "while-full.db") as restored:
        stored = {record["id"]: record["scores"] for record in await restored.matches()}
    assert 0 < len(told_so_far) < 300 and told_so_far.items() <= stored.items()
    log = (tmp_path / "server.log").read_text()
    assert log.count("play has stopped") == 1 and "Traceback" not in log


@pytest.mark.slow
async def test_a_backup_of_a_running_server_serves_the_same_results(live, processes, tmp_path):
    info = await live.play_out({"ada": linear, "bob": thirds}, matches_per_pair=4)
    saved = await asyncio.to_thread(processes.run, "backup", "copy #1.db")
    assert "tournaments: 1, finished matches: 4" in saved.stdout
    assert (tmp_path / "copy #1.db").stat().st_mode & 0o077 == 0
    async with live_server(tmp_path / "copy #1.db") as restored:
        assert (await restored.info())["standings"] == info["standings"]
        assert await restored.matches() == await live.matches()
    for arguments, complaint in [
        (["copy #1.db"], "exists already"),
        (["new.db", "--db", "missing.db"], "there is no database missing.db"),
        (["nowhere/new.db"], "can't write nowhere/new.db"),
    ]:
        assert complaint in (await asyncio.to_thread(processes.run, "backup", *arguments, status=1)).stderr
