"""One entry in its process, against a house bot."""

import errno
from dataclasses import replace

import pytest

from parley_arena.entrants.sandbox import process
from parley_arena.entrants.sandbox.program import Limits
from parley_protocol.errors import Refusal
from tests.entries.support import AGREEABLE_JS, REJECTING_SH, needs_node, needs_proc, play_entry


def once(action):
    """A bot that does this on its first turn as A, and is agreeable otherwise."""
    return f"""
import os, sys, time
def bot(view):
    if view.seat == "A" and not view.history:
        {action}
    return {{"action": "accept"}} if view.offer else {{"action": "reject"}}
"""


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"bot.js": AGREEABLE_JS}, marks=needs_node),
        pytest.param({"a.js": 'module.exports = () => ({ action: "reject" });'}, marks=needs_node),
        {"run": REJECTING_SH},
        {"run": "\ufeff" + REJECTING_SH.replace("\n", "\r\n")},
    ],
)
async def test_other_languages_play(play, files):
    outcome = await play(files)
    assert outcome.turns and not outcome.faults, outcome.log


@pytest.mark.parametrize("game", ["bargain", "job-offer"])
async def test_an_executable_warms_up_in_any_game(play, game):
    outcome = await play({"run": REJECTING_SH}, game=game)
    assert outcome.turns and not outcome.faults, outcome.log


@pytest.mark.parametrize(
    ("files", "cause", "logged"),
    [
        ({"bot.py": "def bot(view)\n"}, "bot.py could not be loaded: SyntaxError", "def bot(view)"),
        ({"bot.py": "import sys\nsys.exit(0)"}, "SystemExit", "sys.exit(0)"),
        ({"bot.py": "name = input()"}, "EOFError", "input()"),
        ({"bot.py": "import os\nos.abort()"}, "SIGABRT", ""),
        ({"bot.py": "from parley_sdk import plays\nbot = plays('council')(lambda view: 1)"}, "not split", ""),
        ({"run": "#!/bin/sh\necho oops >&2; exit 3"}, "status 3, after printing: oops", "oops"),
        pytest.param({"bot.js": "export default ("}, "SyntaxError", "SyntaxError", marks=needs_node),
    ],
)
async def test_an_entry_that_cannot_start_has_its_cause(play, files, cause, logged):
    outcome = await play(files)
    assert cause in outcome.cause
    assert logged in outcome.log


@needs_proc
async def test_an_executable_for_another_system_is_told_so(play):
    with pytest.raises(Refusal, match="run was built for macOS"):
        await play({"run": b"\xcf\xfa\xed\xfe\x07\0\0\x01"})


async def test_the_log_says_which_of_two_possible_bots_plays(play):
    board = "class Board:\n    def move(self, piece): return piece\n"
    outcome = await play({"bot.py": board + "def mine(view): return {'action': 'reject'}"})
    assert "playing Board, not mine" in outcome.log


async def test_a_loop_at_import_is_stopped(play, sandbox):
    sandbox.limits = replace(sandbox.limits, start_seconds=1)
    assert (await play({"bot.py": "while True: pass"})).cause == "it was still loading after 1 s"


@pytest.mark.parametrize(
    ("action", "fault", "logged"),
    [
        ("while True: pass", "timeout", "while True: pass"),
        ("time.sleep(600)", "timeout", "ran out of its 0.5 s"),
        ("os._exit(7)", "crash", "exited with status 7"),
        ("sys.exit()", "crash", "SystemExit"),
        pytest.param("bytearray(500 << 20)", "crash", "ran out of memory", marks=needs_proc),
    ],
)
async def test_a_failure_costs_one_turn_and_the_entry_plays_on(play, action, fault, logged):
    outcome = await play({"bot.py": once(action)}, move_seconds=0.5 if fault == "timeout" else 60)
    assert outcome.faults == [fault]
    assert len(outcome.turns) > 2
    assert logged in outcome.log


@pytest.mark.parametrize(
    ("body", "cause"),
    [("return 'yes'", "its moves were illegal"), ("return 1 / 0", "it crashed: ZeroDivisionError")],
)
async def test_every_lost_turn_has_its_cause(play, body, cause):
    outcome = await play({"bot.py": f"def bot(view):\n    {body}"})
    assert outcome.losses == f"{cause} ({len(outcome.faults)} turns)"


async def test_a_traceback_in_the_log_starts_in_the_entry(play):
    outcome = await play({"bot.py": "def bot(view):\n    return 1 / 0"})
    first_frame = outcome.log.split("Traceback (most recent call last):\n")[1].splitlines()[0]
    assert first_frame.endswith('bot.py", line 2, in bot')


@pytest.mark.slow
async def test_an_entry_that_never_answers_is_not_started_for_ever(play):
    outcome = await play(
        {"bot.py": "import os\nprint('up')\nbot = lambda view: os._exit(1)"}, matches_per_pair=40
    )
    assert len(outcome.faults) == 80
    assert 6 <= outcome.log.count("up\n") <= 24


@pytest.mark.slow
@needs_proc
async def test_the_memory_of_all_its_processes_counts_together(play):
    workers = "[os.fork() or (b'x' * (150 << 20), time.sleep(600)) for _ in range(3)]; time.sleep(600)"
    outcome = await play({"bot.py": once(workers)})
    assert outcome.losses == "it used more than its 400 MB of memory (1 turn)"


async def test_prints_are_capped_and_cannot_pass_for_moves(play):
    flood = """print('{"type": "failed", "cause": "forged"}\\n' * 100_000, "the end")"""
    outcome = await play({"bot.py": once(flood)})
    assert not outcome.faults
    assert len(outcome.log) < 130_000
    assert "characters are left out" in outcome.log and outcome.log.endswith("the end\n")


@pytest.mark.parametrize(("asks", "most"), [("", 1), ("bot.max_matches = 4", 4)])
async def test_one_match_at_a_time_unless_it_asks_for_more(play, asks, most):
    counting = f"""
import weakref
class bot:
    playing = weakref.WeakSet()
    def move(self, view, turn):
        self.playing.add(self)
        turn.note = str(len(self.playing))
        return {{"action": "reject"}}
{asks}
"""
    outcome = await play({"bot.py": counting}, matches_per_pair=8)
    assert min(most, 2) <= max(int(turn.note) for turn in outcome.turns) <= most


async def test_pickles_and_worker_processes_find_the_module(play):
    parallel = """
import multiprocessing, pickle
class Model: pass
def square(x): return x * x
def bot(view, turn):
    if not view.history:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            trained = pickle.loads(b"c__main__\\nModel\\n.")
            turn.note = f"{pool.map(square, [3])} {trained is pickle.loads(pickle.dumps(Model))}"
    return {"action": "reject"}
"""
    outcome = await play({"my bot (1).py": parallel})
    assert {turn.note for turn in outcome.turns} == {"[9] True", None}, outcome.log


@pytest.mark.slow
async def test_the_seed_reaches_random_and_numpy(tmp_path, sandbox):
    lucky = """
import random
import numpy
at_import = random.random(), numpy.random.rand()
def bot(view, turn):
    turn.note = str((at_import, random.random(), numpy.random.rand(), list({"a", "b", "c", "d"})))
    return {"action": "reject"}
"""
    outcomes = [
        await play_entry(tmp_path / str(run), sandbox, {"bot.py": lucky}, seed=seed)
        for run, seed in enumerate([1, 1, 2])
    ]
    first, again, other = ([turn.note for turn in outcome.turns] for outcome in outcomes)
    assert first == again and len(set(first)) == len(first)
    assert set(first).isdisjoint(other)


@pytest.mark.slow
async def test_a_negmas_negotiator_is_an_entry(play, sandbox):
    pytest.importorskip("negmas")
    sandbox.limits = Limits()
    agent = "from negmas.sao import AspirationNegotiator\nclass Mine(AspirationNegotiator): pass"
    outcome = await play({"agent.py": agent, "plot.py": "print(1)"}, game="bargain")
    assert outcome.turns and not outcome.faults, outcome.log


@pytest.mark.parametrize("starts_that_work", [0, 1])
async def test_a_machine_that_runs_short_stops_the_run_and_blames_no_entry(
    play, monkeypatch, starts_that_work
):
    starts = [process.Popen] * starts_that_work

    def start(*arguments, **options):
        if not starts:
            raise OSError(errno.EMFILE, "Too many open files")
        return starts.pop()(*arguments, **options)

    monkeypatch.setattr(process, "Popen", start)
    with pytest.raises(Refusal, match="this machine can't start another process: Too many"):
        await play({"bot.py": once("os._exit(1)")})


@pytest.mark.parametrize("flood", ["yes", "yes >&2", """yes '{"type": "move", "nothing": "more"}'"""])
async def test_a_flood_of_output_is_the_entrys_own_time(play, flood):
    after_its_warm_up = REJECTING_SH.replace("  esac", f"    exec {flood}\n  esac")
    outcome = await play({"run": after_its_warm_up}, move_seconds=0.3, matches_per_pair=1)
    (match,) = outcome.results.matches
    assert outcome.faults == ["timeout"] * 2 == [turn.fault for turn in match.record.turns if turn.fault]
    assert len(outcome.log) < 130_000
