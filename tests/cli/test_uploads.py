"""`parley submit` and the worker, with programs that really run."""

import asyncio
import csv
import hashlib
import io
import json
import shutil
import zipfile

import pytest

from parley_arena.worker import session as worker_session
from parley_bots.classic import thirds
from parley_bots.llm import ModelSettings
from parley_protocol.errors import Refusal
from tests.entries.support import REJECTING_SH, write
from tests.support.live import HOST, HOST_TOKEN, until
from tests.support.uploads import (
    AGREEABLE,
    ROOT,
    as_entrant,
    logs,
    report_trial,
    sandbox,
    start_worker,
    trial_of,
    upload,
    uploads,
    zipped,
)

TALKATIVE = """
def bot(view, turn):
    print(turn.match, view.values)
    return {"action": "accept"} if view.offer else {"action": "propose", "keep": view.wanted}
"""


@pytest.fixture(autouse=True)
def brisk(monkeypatch, tmp_path):
    monkeypatch.setattr(worker_session, "POLL_SECONDS", 0.05)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(live, parley):
    return lambda line: asyncio.to_thread(parley, f"{line} --server {live.url}")


async def figures(live):
    return {row["name"]: (row["matches"], row["faults"]) for row in (await live.info())["standings"]}


@pytest.mark.slow
async def test_a_trial_names_each_kind_of_failure(live):
    in_seat_b = AGREEABLE.replace("    return", "    assert view.seat == 'A'\n    return")
    expected = {
        "good": (AGREEABLE, "works", "", ""),
        "syntax": ("def bot(view)\n", "cannot start", "SyntaxError", "def bot(view)"),
        "exit": ("raise SystemExit(3)", "cannot start", "3", ""),
        "crash": (in_seat_b, "loses turns", "seat B: it crashed (AssertionError)", "assert view.seat"),
        "illegal": ("def bot(view): return {'action': 'dance'}", "loses turns", "illegal", "dance"),
    }
    await live.create(uploads=True)
    for name, (source, *_) in expected.items():
        await upload(live, name, source)
    await upload(live, "escape", zipped({"../bot.py": AGREEABLE}), "bot.zip")
    await upload(live, "words", zipped({"plan.txt": "Be fair."}), "bot.zip")
    expected["escape"] = (None, "cannot start", "leads out of it", "")
    expected["words"] = (None, "cannot start", "is a strategy prompt", "")
    worker = start_worker(live)
    for name, (_, verdict, cause, in_log) in expected.items():
        trial = await trial_of(live, name, worker)
        assert trial["verdict"] == verdict and cause in trial["cause"], (name, trial)
        assert in_log in (await logs(live, name))["trial"]


@pytest.mark.slow
async def test_a_bot_that_hangs_is_told_where(live):
    await live.create(uploads=True, move_seconds=0.2)
    await upload(live, "ada", "def bot(view):\n    while True: pass\n")
    trial = await trial_of(live, "ada", start_worker(live))
    assert trial["verdict"] == "loses turns" and "ran out of its 0.2 s" in trial["cause"]
    assert "while True" in (await logs(live, "ada"))["trial"]


@pytest.mark.slow
async def test_a_new_version_ends_the_trial_of_the_old(live, tmp_path):
    await live.create(uploads=True, move_seconds=86_400)
    worker = start_worker(live)
    await upload(live, "ada", "import time\ndef bot(view): time.sleep(86_400)")
    await upload(live, "bob")
    await trial_of(live, "bob", worker)
    await upload(live, "ada")
    assert (await trial_of(live, "ada", worker))["verdict"] == "works"


@pytest.mark.parametrize(
    ("game", "scenario", "source"),
    [
        (
            "haggle",
            {
                "pool": {"opals": 2, "figs": 1},
                "values": {"A": {"opals": 7919, "figs": 1}, "B": {"opals": 7919, "figs": 1}},
            },
            "def bot(view):\n    print(view)\n    return {'action': 'reject'}",
        ),
        (
            "bargain",
            {
                "issues": {"gem": ["opal", "jet"]},
                "points": {seat: {"gem": {"opal": 7919, "jet": 0}} for seat in "AB"},
            },
            "def bot(view):\n    print(view)\n    return {'action': 'walk_away'}",
        ),
    ],
    ids=["split", "bargain"],
)
async def test_a_trial_gives_away_no_value_of_a_fixed_scenario(live, game, scenario, source):
    await live.create(uploads=True, game=game, scenario=scenario)
    await upload(live, "ada", source)
    assert (await trial_of(live, "ada", start_worker(live)))["verdict"] == "works"
    log = (await logs(live, "ada"))["trial"]
    assert "history" in log and "7919" not in log


@pytest.mark.slow
async def test_connected_bots_prompts_and_uploads_meet_in_one_tournament(live, gemini, parley, tmp_path):
    await live.create(uploads=True, prompts=True, matches_per_pair=2, move_seconds=600)
    await live.http.put(f"{ROOT}/budget", json={"cap": 1000}, headers=HOST)
    await live.http.put(f"{ROOT}/prompt", json={"name": "pia", "prompt": "Agree."}, headers=as_entrant("pia"))
    await live.sdk_bot("cy", thirds)
    await upload(
        live, "ada", zipped({"mine/bot.py": "from helpers import bot", "mine/helpers.py": TALKATIVE}), "a.zip"
    )
    await upload(live, "sh", zipped({"run": REJECTING_SH}), "sh.zip")
    await upload(live, "broken", "import nothing_at_all")
    # No upload has had its trial yet.
    await live.control("start")
    worker = start_worker(live, ModelSettings.load())

    async def is_over():
        live.clock.advance(60 * ((await live.info())["played"] == 12))
        return worker.done()

    await until(is_over)
    await worker
    assert await figures(live) == {"broken": (8, 0)} | dict.fromkeys(("ada", "sh", "pia", "cy"), (6, 0))
    played = (await logs(live, "ada"))["play"]
    assert len({line.split()[0] for line in played.splitlines()}) == 6
    book = (await live.http.get(f"{ROOT}/export?format=csv", headers=HOST)).content.decode("utf-8-sig")
    (broken,) = [row for row in csv.DictReader(io.StringIO(book)) if row["name"] == "broken"]
    assert broken["status"] == "could not start" and "nothing_at_all" in broken["cause"]
    (tmp_path / "t.jsonl").write_bytes((await live.http.get(f"{ROOT}/export", headers=HOST)).content)
    parley("verify t.jsonl")


async def test_a_new_worker_goes_on_with_the_matches_and_the_log(live):
    await live.create(uploads=True, matches_per_pair=2, concurrency=1)
    await upload(live, "ada", TALKATIVE)
    bob = await live.raw_bot("bob")
    old = start_worker(live)
    await live.control("start")

    async def has_printed():
        return (await logs(live, "ada"))["play"]

    async def play_a_match():
        while (message := await bob.receive())["type"] != "result":
            if message["type"] == "turn":
                await bob.move(message, action="propose", keep={})

    await play_a_match()
    before = await until(has_printed)
    new = start_worker(live)
    with pytest.raises(Refusal, match="another worker"):
        await old
    await play_a_match()
    await new
    assert await figures(live) == {"ada": (2, 0), "bob": (2, 0)}
    after = await has_printed()
    assert after.startswith(before) and "t.1" in after


@pytest.mark.slow
async def test_a_new_worker_tries_a_failure_again_and_reports_one_that_no_longer_starts(live):
    await live.create(uploads=True, matches_per_pair=2, house=["thirds"])
    await upload(live, "mended")
    await upload(live, "spoilt", "import nothing_at_all")
    await report_trial(live, "mended", "cannot start", "No module named 'course'")
    await report_trial(live, "spoilt", "works")
    start_worker(live)

    async def verdicts_are(*wanted):
        return tuple(each["trial"]["verdict"] for each in (await uploads(live)).values()) == wanted

    await until(lambda: verdicts_are("works", "works"))
    await live.control("start")
    await until(lambda: verdicts_are("works", "cannot start"))


@pytest.mark.slow
async def test_submit_shows_the_traceback_and_then_that_the_mended_folder_works(
    live, command, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr("parley_cli.commands.submit.WORKER_START_SECONDS", 0)
    await live.create(uploads=True)
    private = {".env": "KEY=1", "venv/pyvenv.cfg": "", "venv/big.py": "", "__pycache__/bot.pyc": ""}
    write(tmp_path / "mine", {"bot.py": "from lib.helpers import bot", "lib/helpers.py": "1 / 0", **private})
    submit = "submit mine --tournament t --name ada"
    assert "worker is not running" in await command(submit)
    worker = start_worker(live)
    await trial_of(live, "ada", worker)
    with pytest.raises(Refusal, match=r"mine\.zip cannot start: .*ZeroDivisionError"):
        await command(submit)
    assert 'helpers.py", line 1' in capsys.readouterr().out
    write(tmp_path / "mine", {"lib/helpers.py": AGREEABLE})
    said = await command(submit)
    stored = await live.http.get(f"{ROOT}/uploads/{(await uploads(live))['ada']['key']}/file", headers=HOST)
    assert "mine.zip works" in said and hashlib.sha256(stored.content).hexdigest() in said
    assert zipfile.ZipFile(io.BytesIO(stored.content)).namelist() == ["bot.py", "lib/helpers.py"]


async def test_submit_keeps_the_last_upload_when_it_can_tell_that_the_next_is_none(live, command, tmp_path):
    await live.create(uploads=True, prompts=True)
    write(
        tmp_path,
        {"a.py": AGREEABLE, "two/a.py": AGREEABLE, "two/b.py": AGREEABLE, "words/plan.txt": "Be fair."},
    )
    await command("submit a.py --tournament t --name ada")
    write(tmp_path, {"a.py.txt": AGREEABLE})
    causes = {"two": "could be a.py, b.py", "b.py": "there is no file b.py", "a.py.txt": "rename it a.py"}
    for entry, cause in causes.items():
        with pytest.raises(Refusal, match=cause):
            await command(f"submit {entry} --tournament t --name ada")
    assert (await uploads(live))["ada"]["sha256"] == hashlib.sha256(AGREEABLE.encode()).hexdigest()
    assert "The prompt can still be replaced" in await command("submit words --tournament t --name ada")


async def test_start_calls_only_the_failed_uploads_unready(live, command, monkeypatch):
    monkeypatch.setenv("PARLEY_HOST_TOKEN", HOST_TOKEN)
    await live.create(uploads=True)
    await live.http.put(f"{ROOT}/worker", json=await live.control("worker"), headers=HOST)
    for name, verdict in (("ada", "works"), ("bob", "cannot start")):
        await upload(live, name)
        await report_trial(live, name, verdict)
    assert "says why): bob\n" in await command("tournament start t")


async def test_submit_says_why_it_took_a_file_for_a_prompt(live, command, tmp_path):
    await live.create(uploads=True)
    write(tmp_path, {"plan.note": "{}"})
    with pytest.raises(Refusal, match=r"takes no prompts.*plan\.note was read as a prompt; a program is"):
        await command("submit plan.note --tournament t --name ada")


@pytest.mark.slow
async def test_the_host_saves_the_uploads_and_grades_them_again(
    live, command, parley, capsys, monkeypatch, tmp_path
):
    monkeypatch.setenv("PARLEY_HOST_TOKEN", HOST_TOKEN)
    await live.create(uploads=True)
    await upload(live, "ada", zipped({"bot.py": AGREEABLE}), "mine.zip")
    await upload(live, "../bob")
    await report_trial(live, "ada", "loses turns", "it crashed")
    assert "it crashed" in await command("tournament uploads t --out saved")
    with pytest.raises(Refusal, match="not empty"):
        await command("tournament uploads t --out saved")
    capsys.readouterr()
    graded = json.loads(await asyncio.to_thread(parley, "run saved --matches-per-pair 2 --json --out out"))
    assert {row["name"]: row["matches"] for row in graded["standings"]} == {"ada": 2, "%2E.%2Fbob": 2}
    header = json.loads((tmp_path / "out/export.jsonl").read_text().partition("\n")[0])
    assert header["programs"]["ada"] == (await uploads(live))["ada"]["sha256"]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["challenge", "job-offer", "council"])
async def test_what_parley_new_writes_passes_its_trial(live, parley, command, game):
    await live.create(uploads=True, game=game)
    worker, options = start_worker(live), {"py": ""} | ({"js": "--js"} if shutil.which("node") else {})
    for name, option in options.items():
        parley(f"new {name} --game {game} {option}")
        await command(f"submit {name} --tournament t --name {name} --no-wait")
    for name in options:
        assert await trial_of(live, name, worker) == {"verdict": "works", "cause": ""}


@pytest.mark.slow
async def test_without_a_sandbox_the_worker_runs_nothing_unless_the_host_says_so(live, processes, tmp_path):
    def worker(*flags, **options):
        arguments = ("worker", "t", "--server", live.url, *flags)
        return asyncio.to_thread(processes.run, *arguments, env={"PATH": str(tmp_path)}, **options)

    await live.create(uploads=True, house=["thirds"], matches_per_pair=2, move_seconds=600)
    await upload(live, "ada")
    await live.control("start")
    refused = await worker(status=1)
    assert "needs a sandbox" in refused.stderr and "--allow-unsandboxed" in refused.stderr
    assert (await uploads(live))["ada"]["trial"] is None
    allowed = await worker("--allow-unsandboxed")
    assert "ada: bot.py works" in allowed.stderr
    assert (await figures(live))["ada"] == (2, 0)


async def test_an_upload_sees_neither_the_hosts_token_nor_the_server(live, tmp_path, monkeypatch):
    if sandbox().problem:
        pytest.skip(sandbox().problem)
    monkeypatch.setenv("PARLEY_HOST_TOKEN", "the host's own")
    looking = f"""
import json, os, socket
token = os.environ.get("PARLEY_HOST_TOKEN")
reached = socket.socket().connect_ex(("127.0.0.1", {live.url.rpartition(":")[2]})) == 0
print(json.dumps([token, os.path.exists({str(tmp_path / "parley.db")!r}), reached]))
"""
    await live.create(uploads=True)
    await upload(live, "ada", looking + AGREEABLE)
    await trial_of(live, "ada", start_worker(live))
    assert json.loads((await logs(live, "ada"))["trial"]) == [None, False, False]


@pytest.mark.slow
async def test_a_killed_worker_leaves_no_upload_behind(live, processes, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    await live.create(uploads=True, house=["thirds"], pace_seconds=60)
    await upload(live, "ada")
    arguments = ("worker", "t", "--server", live.url, "--allow-unsandboxed")
    worker = processes.start(*arguments, env={"TMPDIR": str(temporary)})
    await live.control("start")

    async def is_playing():
        return "ada" in (await live.info())["connected"]

    await until(is_playing)
    assert list(temporary.rglob("bot.py"))
    worker.kill()
    await until(lambda: not list(temporary.iterdir()))
