"""Files that are named to `run`, `test` and `compare`."""

import json
import sys

import pytest

from tests.entries.support import AGREEABLE, AGREEABLE_JS, needs_node, write

TELLING = """
import os, helpers
print("loaded")
def bot(view):
    return {"action": "reject", "message": f"{helpers.OWNER} {os.getpid()}"}
"""


@pytest.mark.parametrize(
    ("flags", "pids"), [(("--python", sys.executable), 2), ((), 1), (("--in-process",), 1)]
)
def test_each_file_has_its_own_helpers_and_its_prints_stay_out_of_the_json(processes, tmp_path, flags, pids):
    for owner in ("ada", "bo"):
        write(tmp_path / owner, {"bot.py": TELLING, "helpers.py": f"OWNER = {owner!r}"})
    done = processes.run("run", "ada/bot.py", "bo/bot.py", "--json", *flags)
    said = {
        tuple(move["message"].split())
        for moves in json.loads(done.stdout)["moves"].values()
        for move in moves
    }
    assert {owner for owner, _ in said} == {"ada", "bo"}
    assert len({pid for _, pid in said}) == pids
    assert done.stderr.count("loaded") == 2


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import sys\nsys.exit(0)", "mine.py could not be loaded: SystemExit"),
        ("import os\nos._exit(0)", "mine can't play: it exited with status 0"),
        ("while True: pass", "still loading after 2 s"),
    ],
)
def test_a_file_that_cannot_start_stops_the_command_with_its_cause(processes, tmp_path, code, cause):
    write(tmp_path, {"mine.py": code})
    assert cause in processes.run("test", "mine.py", "--start-seconds", 2, status=1).stderr


@pytest.mark.slow
@needs_node
def test_compare_takes_any_form_of_entry(processes, tmp_path):
    write(tmp_path, {"a.py": AGREEABLE, "b.mjs": AGREEABLE_JS, "c/bot.py": AGREEABLE})
    processes.run("compare", "a.py", "b.mjs", "c", "-n", 6, "--save", "runs")
    runs = [json.loads(path.read_text()) for path in sorted((tmp_path / "runs").glob("*.json"))]
    assert [run["name"] for run in runs] == ["a", "b", "c"]
    assert runs[0]["stats"]["games_played"] == 6
    assert runs[0]["stats"] == runs[1]["stats"] == runs[2]["stats"]


def test_a_file_can_save_what_it_learnt_as_it_exits(processes, tmp_path):
    saving = f"import atexit, pathlib\natexit.register(pathlib.Path('learnt').touch)\n{AGREEABLE}"
    write(tmp_path, {"mine.py": saving})
    processes.run("run", "mine.py", "thirds")
    assert (tmp_path / "learnt").exists()


def test_a_broken_file_among_many_points_to_the_folder(processes, tmp_path):
    files = {"subs/a.py": AGREEABLE, "subs/b.py": "def bot(", "subs/c.py": AGREEABLE}
    write(tmp_path, files)
    complaint = processes.run("run", *files, status=1).stderr
    assert "b.py could not be loaded: SyntaxError" in complaint and "parley run subs\n" in complaint
