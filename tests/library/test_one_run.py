"""`run`, `test`, `compare`, the library and a study's file are one way to play, with one record."""

import csv
import json
import random
import re
import runpy
import shutil
import socket
from pathlib import Path

import pytest

import parley_arena as arena
from parley_bots.classic import hardliner, linear
from parley_protocol.errors import Refusal
from parley_sdk import accept, propose
from tests.cli.conftest import parley  # noqa: F401
from tests.entries.support import write

pytestmark = pytest.mark.usefixtures("gemini")

LUCKY = """
import random
import numpy
from helpers import LEAST

def bot(view):
    if view.offer and random.random() + numpy.random.random() > LEAST:
        return {"action": "accept"}
    return {"action": "propose", "keep": view.wanted, "message": str(random.random())}
"""
MINE = {"mine.py": LUCKY, "helpers.py": "LEAST = 1.2"}
STUDY = """
seed = 3
matches_per_pair = 4
against = ["rival"]

[entrants.mine]
spec = "mine.py"
[entrants.random]
spec = "random"
[entrants.rival]
spec = "linear"

[games.short]
game = "haggle"
rules = {rounds = 3}
[games.challenge]
"""


def played(results):
    return [(m.to_dict()["seats"], m.to_dict()["scenario"], m.moves, m.scores) for m in results.matches]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["run", "compare"])
def test_a_command_the_library_and_a_study_give_the_same_matches(parley, tmp_path, command):  # noqa: F811
    write(tmp_path / "study", MINE | {"study.toml": STUDY})
    write(tmp_path, {"short.toml": "[rules]\nrounds = 3"})
    rival = "linear@name=rival" if command == "run" else "--against linear@name=rival"
    parley(f"{command} study/mine.py random {rival} --game haggle --config short.toml -n 4 -s 3 --out flags")
    parley(f"{command} --config study/study.toml --out file")
    bots, given = ["study/mine.py", "random"], {"game": "haggle", "rules": {"rounds": 3}, "seed": 3}
    luck = random.getstate()
    if command == "run":
        direct = arena.tournament([*bots, "linear@name=rival"], matches_per_pair=4, **given)
    else:
        direct = arena.compare(bots, against=["linear@name=rival"], games=4, **given)
    assert random.getstate() == luck
    assert played(arena.load("flags")) == played(arena.load("file/short")) == played(direct)
    assert arena.load("flags").standings == direct.standings
    assert arena.load("file/challenge").info.game == "challenge"
    assert parley("verify file").count("Verified:") == 2


WAITING = """
import asyncio
at_once = bot

async def bot(view):
    random.random(), numpy.random.random()
    await asyncio.sleep(random.SystemRandom().random() / 100)
    return at_once(view)
"""


@pytest.mark.parametrize("more", ["", WAITING], ids=["sync", "async"])
def test_a_bot_has_the_same_luck_as_an_object_and_as_a_file(parley, tmp_path, more):  # noqa: F811
    code = LUCKY.replace("from helpers import LEAST", "LEAST = 1.2") + more
    write(tmp_path, {"mine.py": code})
    parley("run mine.py linear --game haggle -n 4 -s 3 --out out")
    bots = {"mine": runpy.run_path("mine.py")["bot"], "linear": "linear"}
    direct = arena.tournament(bots, game="haggle", matches_per_pair=4, seed=3)
    assert played(direct) == played(arena.load("out"))


def test_what_a_bot_draws_as_it_loads_follows_a_drawn_seed(parley, tmp_path):  # noqa: F811
    code = "import random\nN = random.randrange(1_000)\ndef bot(view):\n"
    code += "    return {'action': 'propose', 'keep': {'pins': N}}"
    rules = '[rules]\nitems = ["pins", "pens"]\nmin_count = 1000\nmax_count = 1000\ntotal_value = "none"'
    write(tmp_path, {"mine.py": code, "many.toml": rules})
    parley("run mine.py linear --config many.toml -n 2 --in-process --out out")
    first = arena.load("out")
    again = arena.tournament(["mine.py", "linear"], config="many.toml", matches_per_pair=2, seed=first.seed)
    assert played(again) == played(first)
    assert not any(turn.fault for match in first.matches for turn in match.record.turns)
    assert "first differ" not in parley("replay out --match 1 mine.py")


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_a_bot_in_javascript_is_replayed(parley, tmp_path):  # noqa: F811
    code = "export function bot(view) { return Math.random() < %g ? {action: 'reject'} : %s }"
    claim = "{action: 'propose', keep: view.pool}"
    write(tmp_path, {"mine.js": code % (0.5, claim), "other.js": code % (0, "{action: 'propose', keep: {}}")})
    parley("run mine.js hardliner -n 2 -s 1 --out out")
    assert "first differ" not in parley("replay out --match 1 mine.js")
    assert parley("replay out --match 1 other.js").count("first differ") == 2


@pytest.mark.parametrize("line", ["run linear random", "test linear", "compare linear random"])
def test_the_folder_of_each_command_loads_verifies_and_replays(parley, monkeypatch, line):  # noqa: F811
    monkeypatch.setattr(socket.socket, "bind", None)
    printed = json.loads(parley(f"{line} --game bargain -n 2 --out out --json --moves-csv moves.csv"))
    results = arena.load("out")
    assert results.to_dict() == printed and results.header.parley
    assert all(match.analysis()["max_welfare"] > 0 for match in results.matches)
    summary = parley("inspect out")
    assert "Verified:" in parley("verify out") and f"Seed: {results.seed}" in summary
    assert "proposes" not in summary
    shown = re.search(r"local\.\d+", parley("inspect out --game 1"))[0]
    assert shown == (results.matches[1].record.id if results.is_comparison else "local.1")
    match = next(each.record for each in results.matches if "linear" in each.record.seats.values())
    assert "No difference" in parley(f"replay out --match {match.id} linear")
    with Path("out/grades.csv").open(encoding="utf-8-sig") as file:
        grades = {row["name"]: (float(row["mean"]), float(row["low"])) for row in csv.DictReader(file)}
    assert grades == {row.name: pytest.approx((row.mean, row.low), abs=1e-6) for row in results.standings}


@pytest.mark.parametrize(
    "output", ["--out .", "--save grades.csv", "--matches-csv grades.csv", "--moves-csv grades.csv"]
)
def test_no_output_replaces_a_file_unless_forced(parley, output):  # noqa: F811
    Path("grades.csv").write_text("Last year's")
    with pytest.raises(Refusal) as refused:
        parley(f"test linear -n 1 {output} --resume kept")
    assert refused.value.code == "conflict" and not Path("kept").exists()
    assert Path("grades.csv").read_text() == "Last year's"
    parley(f"test linear -n 1 {output} --force")
    assert "linear" in Path("grades.csv").read_text("utf-8")


def test_a_resumed_run_replaces_only_its_own_files(parley):  # noqa: F811
    Path("mine.py").write_text("# Mine")
    for _ in range(2):
        parley("run linear random -n 2 --out out --resume kept")
    with pytest.raises(Refusal, match="--force"):
        parley("run linear random -n 2 --out out --resume kept --moves-csv mine.py")


@pytest.mark.parametrize(
    ("file", "is_refused"), [("mine.py", True), ("helpers.py", True), ("other.py", False)]
)
def test_a_run_is_not_carried_on_with_other_code(parley, tmp_path, file, is_refused):  # noqa: F811
    write(tmp_path, MINE | {"other.py": ""})
    line = "run mine.py linear -n 2 --in-process --resume kept --json"
    first = json.loads(parley(line))
    Path(file).write_text(Path(file).read_text() + "\nCHANGED = True")
    if is_refused:
        with pytest.raises(Refusal, match=r"differs in .* of mine"):
            parley(line)
    else:
        assert json.loads(parley(line))["standings"] == first["standings"]


def test_a_run_is_not_carried_on_with_other_weights(parley, tmp_path):  # noqa: F811
    code = "def bot(view):\n    open('log.txt', 'a').write('.')\n    return eval(open('move.txt').read())"
    write(tmp_path, {"mine.py": code, "move.txt": "{'action': 'reject'}"})
    line = "run mine.py linear -n 2 --in-process --resume kept --json"
    assert json.loads(parley(line))["standings"] == json.loads(parley(line))["standings"]
    Path("move.txt").write_text("{'action': 'accept'}")
    with pytest.raises(Refusal, match=r"move\.txt has changed"):
        parley(line)


@pytest.mark.slow
def test_the_first_draw_from_numpy_is_seeded(processes, tmp_path):
    code = (
        "import numpy\ndef bot(view):\n    return {'action': 'reject', 'message': str(numpy.random.rand())}"
    )
    write(tmp_path, {"mine.py": code})
    for folder, flags in (("here", ["--in-process"]), ("child", [])):
        processes.run("test", "mine.py", "-n", 1, "-s", 1, "--out", folder, *flags)
    here, child = (arena.load(tmp_path / folder).matches[0].moves for folder in ("here", "child"))
    assert here == child


def test_two_bots_keep_their_own_helpers_or_are_refused(tmp_path):
    eager = "import shared\ndef bot(view):\n    return {'action': 'reject', 'message': shared.OWNER}"
    late = "def bot(view):\n    import late_one\n    return {'action': 'reject'}"
    for owner in ("ada", "bo"):
        write(
            tmp_path / owner,
            {"eager.py": eager, "shared.py": f"OWNER = {owner!r}", "late.py": late, "late_one.py": ""},
        )
    assert [move["message"] for move in arena.play("ada/eager.py", "bo/eager.py").moves[:2]] == ["ada", "bo"]
    with pytest.raises(Refusal, match="can't share a process"):
        arena.play("ada/late.py", "bo/late.py")


def test_the_repeats_of_a_fixed_scenario_have_luck_of_their_own(parley):  # noqa: F811
    Path("flat.csv").write_text("9\nLamp,3,3\nRug,1,6\nSofa,4,4\nDesk,5,1\n")
    parley("test random --game items --scenario flat.csv -n 20 -s 1 --out out --save run.json")
    assert len({str(match.moves) for match in arena.load("out").matches}) > 10
    assert all("No difference" in parley(f"replay {file} --match 18 random") for file in ("out", "run.json"))


def pushover(view):
    return accept() if view.offer else propose({})


@pytest.mark.parametrize("other", [pushover, hardliner])
def test_whom_a_bot_crashes_against_does_not_decide_the_order(other):
    def crashing(view, turn):
        if "a" in turn.seats.values():
            raise RuntimeError
        return other(view)

    def table(bot):
        copies = dict.fromkeys("abcd", linear)
        return {
            row.name: row
            for row in arena.tournament(copies | {"e": bot}, matches_per_pair=100, seed=1).standings
        }

    whole, broken = table(other), table(crashing)
    assert all(row.mean == row.plain_mean for row in whole.values())
    assert abs(broken["a"].plain_mean - whole["a"].mean) > 0.05
    assert broken["a"].mean == pytest.approx(whole["a"].mean, abs=0.015)
    assert all(broken[name].mean == whole[name].mean for name in "bcd")


def test_run_names_a_pair_in_which_one_feeds_the_other(processes, tmp_path):
    feeder = (
        "from parley_bots.classic import linear\n"
        "def bot(view, turn):\n"
        "    return {'action': 'propose', 'keep': {}} if 'thirds' in turn.seats.values() else linear(view)\n"
    )
    write(tmp_path, {"feeder.py": feeder})
    said = processes.run("run", "feeder.py", "thirds", "linear", "linear", "-s", 1).stderr
    assert said.count("One-sided") == 1 and "thirds led feeder" in said
