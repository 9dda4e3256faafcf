"""Wherever its batches are played, a run has the same record, and its bots keep their clocks."""

import json
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import parley_arena as arena
from parley_arena.runs.batches import dispatch
from parley_protocol.errors import Refusal
from tests.entries.support import write

pytestmark = pytest.mark.slow

# Each reaches its helper in a way that no reading of the file would find, and changes it.
LUCKY = """
import importlib, os, pathlib, random
import numpy

os.chdir(os.path.dirname(__file__))
importlib.import_module("helpers").LEAST += {more}
DRAWN = random.random()
if False:
    import helpers

def bot(view):
    pathlib.Path(os.environ["SEEN"], str(os.getpid())).touch()
    if view.round == 2 and random.random() < {crashes}:
        raise ValueError
    least = importlib.import_module("helpers").LEAST
    if view.offer and random.random() + numpy.random.random() > least:
        return {{"action": "accept"}}
    said = f"{{least}} {{DRAWN}} {{random.random()}} {{open('word.txt').read()}}"
    return {{"action": "propose", "keep": view.wanted, "message": said}}
"""
STALLING = """
freely = bot

def bot(view):
    while os.path.exists("../stall") and os.path.getsize("../kept/moves.jsonl"):
        pass
    return freely(view)
"""
FILES = {
    "ada/ada.py": LUCKY.format(more=0, crashes=0),
    "ada/sister.py": LUCKY.format(more=0.25, crashes=0.1),
    "ada/helpers.py": "LEAST = 1.25",
    "ada/word.txt": "one",
    "bo/bo.py": LUCKY.format(more=0, crashes=0),
    "bo/helpers.py": "LEAST = 1.0",
    "bo/word.txt": "two",
    "final.toml": "finalists = 2",
}
RUN = (
    "run",
    "ada/ada.py",
    "ada/sister.py",
    "bo/bo.py",
    "random",
    "--config",
    "final.toml",
    "-s",
    1,
    "-n",
    34,
)


@pytest.fixture
def seen(tmp_path, monkeypatch):
    """A folder with a file for each process in which a bot has moved."""
    (folder := tmp_path / "seen").mkdir()
    monkeypatch.setenv("SEEN", str(folder))
    return folder


def record(results):
    """Without ids and timings."""
    matches = [match.to_dict() for match in results.matches]
    for match in matches:
        del match["id"], match["dealt_at"]
        match["turns"] = [turn | {"ms": 0} for turn in match["turns"]]
    return matches, results.standings, results.header.run.entrants


def wait_until(condition):
    while not (met := condition()):
        time.sleep(0.02)
    return met


def test_one_job_two_jobs_and_dask_with_a_lost_worker_give_the_same_export(processes, tmp_path, seen):
    from distributed import LocalCluster

    write(tmp_path, FILES)
    for jobs in (1, 2):
        processes.run(*RUN, "--jobs", jobs, "--out", f"jobs-{jobs}")
    at_first = set(seen.iterdir())
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        run = processes.start(*RUN, "--dask", cluster.scheduler_address, "--out", "dask")
        batch_process = psutil.Process(int(min(wait_until(lambda: set(seen.iterdir()) - at_first)).name))
        assert not batch_process.cwd().startswith(str(tmp_path))
        worker = batch_process.parent()
        assert worker.pid in [nanny.pid for nanny in cluster.workers.values()]
        worker.kill()
        assert run.wait() == 0
    one, two, dask = (arena.load(tmp_path / folder) for folder in ("jobs-1", "jobs-2", "dask"))
    assert record(one) == record(two) == record(dask)
    assert {match.record.stage for match in one.matches} == {0, 1}
    assert "ValueError" in (tmp_path / "jobs-1/grades.csv").read_text("utf-8")
    for folder in ("jobs-2", "dask"):
        processes.run("verify", folder)


def test_objects_have_the_same_luck_in_any_process(seen):
    def lucky(view):
        (seen / str(os.getpid())).touch()
        # Holds the run up until another process has joined in.
        time.sleep(0.05 * (waits and len(list(seen.iterdir())) < 2))
        return {"action": "accept"} if view.offer and random.random() < 0.3 else {"action": "reject"}

    def played(**where):
        return record(arena.compare([lucky, "random"], against=["linear"], games=300, seed=1, **where))

    waits = False
    alone = played()
    waits = True
    assert played(jobs=2) == alone and len(list(seen.iterdir())) > 1
    with ThreadPoolExecutor(2) as threads:
        assert played(executor=threads) == alone


def test_a_tiny_run_starts_no_process(monkeypatch):
    monkeypatch.setattr(dispatch.LocalPool, "grow", None)
    monkeypatch.setattr(dispatch.time, "monotonic", lambda: 0.0)
    assert arena.tournament(["linear", "thirds"], jobs=8).info.played == 10


@pytest.mark.parametrize(
    ("trouble", "fault"),
    [("re.match('(a*)*b', 'a' * 99)", "timeout"), ("os._exit(1)", "crash")],
)
def test_a_bot_that_hangs_or_dies_loses_turns_only_in_that_match(processes, tmp_path, trouble, fault):
    code = (
        "import os, re\n"
        "def bot(view, turn):\n"
        "    if 'hardliner' in turn.seats.values() and turn.number == 0:\n"
        f"        {trouble}\n"
        "    return {'action': 'reject'}\n"
        "bot.max_matches = 1\n"
    )
    write(tmp_path, {"mine.py": code})
    flags = ("-n", 2, "--move-seconds", 0.5, "--jobs", 2, "--out", "out")
    processes.run("run", "mine.py", "hardliner", "linear", *flags)
    matches = arena.load(tmp_path / "out").matches
    faults = {
        (*match.record.seats.values(), turn.fault)
        for match in matches
        for turn in match.record.turns
        if turn.fault
    }
    assert len(matches) == 6 and faults == {("mine", "hardliner", fault)}


def test_many_deaths_cost_no_turn_in_another_match(processes, tmp_path):
    code = (
        "import os, time\n"
        "def bot(view, turn):\n"
        "    if turn.number == 0:\n"
        "        time.sleep(0.5)\n"
        "        os._exit(1)\n"
        "    time.sleep(0.6 * (turn.number == 1))\n"
        "    return {'action': 'reject'}\n"
    )
    write(tmp_path, {"mine.py": code})
    processes.run("run", "mine.py", "linear", "-n", 6, "--jobs", 1, "--out", "out")
    turns = (enumerate(match.record.turns) for match in arena.load(tmp_path / "out").matches)
    assert [number for match in turns for number, turn in match if turn.fault] == [0, 0, 0]


@pytest.mark.parametrize("in_a_move", [False, True])
def test_a_bot_never_plays_without_a_file_that_was_not_shipped(tmp_path, in_a_move):
    code = (
        "from pathlib import Path\n"
        "def word():\n"
        "    return ''.join(each.read_text() for each in Path(__file__).parent.glob('*/*.txt'))\n"
        "def bot(view):\n"
        f"    return {{'action': 'reject', 'message': {'word()' if in_a_move else 'WORD'}}}\n"
    ) + "WORD = word()\n" * (not in_a_move)

    def said():
        with ThreadPoolExecutor(1) as threads:
            results = arena.compare([tmp_path / "mine.py"], games=1, executor=threads)
        return results.matches[0].moves[0]["message"]

    write(tmp_path, {"mine.py": code, "data/word.txt": "hello"})
    with pytest.raises(Refusal, match=r"word\.txt, which was not shipped"):
        said()
    write(tmp_path, {"mine.py": code + "FILES = 'data'"})
    assert said() == "hello"


def test_a_link_to_a_bot_is_shipped_with_the_modules_beside_the_bot(tmp_path):
    code = "from words import WORD\ndef bot(view):\n    return {'action': 'reject', 'message': WORD}"
    write(tmp_path, {"real/mine.py": code, "real/words.py": "WORD = 'right'", "words.py": "WORD = 'wrong'"})
    (tmp_path / "link.py").symlink_to("real/mine.py")
    with ThreadPoolExecutor(1) as threads:
        results = arena.compare([tmp_path / "link.py"], games=1, executor=threads)
    assert results.matches[0].moves[0]["message"] == "right"


def test_bots_that_wait_still_play_many_matches_at_once(processes, tmp_path):
    code = (
        "import time\n"
        "waiting = []\n"
        "def bot(view):\n"
        "    waiting.append(1)\n"
        "    time.sleep(0.3)\n"
        "    return {'action': 'reject', 'message': str(len(waiting) * waiting.pop())}\n"
    )
    write(tmp_path, {"mine.py": code})
    processes.run("test", "mine.py", "-n", 12, "--jobs", 2, "--out", "out")
    said = {move["message"] for match in arena.load(tmp_path / "out").matches for move in match.moves}
    assert said & {str(number) for number in range(2, 13)}


def test_ctrl_c_keeps_what_was_played_and_leaves_no_process(processes, tmp_path, seen):
    write(tmp_path, FILES | {"ada/ada.py": FILES["ada/ada.py"] + STALLING, "stall": ""})
    line = ("run", "ada/ada.py", "linear", "-s", 1, "-n", 400, "--jobs", 2, "--json")
    run = processes.start(*line, "--resume", "kept", "--out", "out")
    moves = tmp_path / "kept/moves.jsonl"
    wait_until(lambda: moves.exists() and moves.stat().st_size)
    children = psutil.Process(run.pid).children(recursive=True)
    run.send_signal(signal.SIGINT)
    run.communicate()
    assert run.returncode == 130 and children and not any(each.is_running() for each in children)
    assert 0 < arena.load(tmp_path / "out").info.played < 400
    processes.run("verify", "out")
    (tmp_path / "stall").unlink()
    resumed, whole = (json.loads(processes.run(*line, *more).stdout) for more in (("--resume", "kept"), ()))
    assert resumed["standings"] == whole["standings"]


def test_an_executor_refuses_what_must_stay_on_this_machine():
    async def waiting(view):
        return {"action": "reject"}

    with ThreadPoolExecutor(1) as threads, pytest.raises(Refusal) as refused:
        arena.tournament([waiting, "linear"], executor=threads)
    assert refused.value.code == "bad_setting"


# The first process to start is the last to load.
LEARNER = """
import atexit, os, pathlib, time, psutil

SEEN = pathlib.Path(os.environ["SEEN"])
siblings = psutil.Process().parent().children()
if os.getpid() == min(siblings, key=lambda each: each.pid).pid and {staggered}:
    while not (SEEN / "moved").exists():
        time.sleep(0.01)
(SEEN / str(os.getpid())).touch()
moves = []
atexit.register(lambda: (SEEN / f"saved {{len(moves)}}").touch())

def bot(view):
    (SEEN / "moved").touch()
    while {staggered} and len(moves) == 1 and not all((SEEN / str(each.pid)).exists() for each in siblings):
        time.sleep(0.01)
    moves.append(1)
    return {{"action": "reject", "message": str(os.getpid())}}

bot.max_matches = 1
"""


def processes_that_moved(results):
    return {move.get("message") for match in results.matches for move in match.moves} & {
        each.name for each in Path(os.environ["SEEN"]).iterdir()
    }


def test_one_copy_of_a_learner_plays_and_saves_though_two_were_loaded(processes, tmp_path, seen):
    write(tmp_path, {"mine.py": LEARNER.format(staggered=True)})
    processes.run("test", "mine.py", "-n", 200, "--jobs", 2, "--move-seconds", 60, "--out", "out")
    assert len(processes_that_moved(arena.load(tmp_path / "out"))) == 1
    (saved,) = seen.glob("saved *")
    assert saved.name != "saved 0"


def test_a_learner_stays_on_this_machine(tmp_path, seen, caplog):
    write(tmp_path, {"mine.py": LEARNER.format(staggered=False).replace("atexit.register", "")})
    with ThreadPoolExecutor(2) as threads:
        results = arena.compare([tmp_path / "mine.py"], games=4, executor=threads)
    assert processes_that_moved(results) == {str(os.getpid())} and "max_matches" in caplog.text
