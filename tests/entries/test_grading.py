"""`parley run FOLDER`, as a teacher runs it."""

import csv
import hashlib
import json
import os
import re
import signal
import sys
import time
from pathlib import Path

import httpx2
import pytest

import parley_arena as arena
from tests.entries.support import AGREEABLE, AGREEABLE_JS, REJECTING_SH, needs_node, needs_proc, write, zipped
from tests.support.live import PATIENCE

WITH_HELPERS = """
import helpers
def bot(view):
    return {"action": "reject", "message": helpers.OWNER}
"""

LOOKING_FOR_RIVALS = """
import glob
seen = glob.glob("../*/helpers.py") + glob.glob({rivals!r})
def bot(view):
    return {{"action": "reject", "message": f"found {{len(seen)}}"}}
"""

LUCKY = """
def bot(view, turn):
    if view.offer and turn.rng.random() < 0.3:
        return {"action": "accept"}
    return {"action": "propose", "keep": {item: turn.rng.randint(0, n) for item, n in view.pool.items()}}
"""


def grades(folder):
    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def messages_of(name, played):
    return {
        move.get("message")
        for match in played["matches"]
        for turn, move in zip(match["turns"], played["moves"][match["id"]], strict=True)
        if match["seats"][turn["seat"]] == name
    }


@pytest.mark.slow
@needs_node
@needs_proc
def test_a_class_is_graded_whatever_some_of_it_does(processes, tmp_path, sandbox):
    write(
        tmp_path / "class",
        {
            "ada/bot.py": WITH_HELPERS,
            "ada/helpers.py": "OWNER = 'ada'",
            "bo.zip": zipped({"bo/agent.py": WITH_HELPERS, "bo/helpers.py": "OWNER = 'bo'"}),
            "script.js": AGREEABLE_JS,
            "shell/run": REJECTING_SH,
            "syntax.py": "def bot(view)\n    pass",
            "exits.py": "import sys\nsys.exit(0)",
            "loops at import.py": "while True: pass",
            "loops in a move.py": "def bot(view):\n    while True: pass",
            "hog.py": "kept = []\ndef bot(view):\n    while True: kept.append(bytes(50 << 20))",
            "looks.py": LOOKING_FOR_RIVALS.format(rivals=str(tmp_path / "class/*")),
        },
    )
    flags = "--matches-per-pair 2 --move-seconds 0.5 --start-seconds 3 --memory-mb 300 --json"
    done = processes.run("run", "class", "--out", "out", *flags.split())

    played, book = json.loads(done.stdout), grades(tmp_path / "out")
    for name in ("ada", "bo", "script", "shell", "looks"):
        assert (book[name]["status"], book[name]["faults"], book[name]["cause"]) == ("played", "0", "")
        # A match that the opponent forfeits counts for the opponent alone.
        assert book[name]["matches"] == "8"
    assert (messages_of("ada", played), messages_of("bo", played)) == ({"ada"}, {"bo"})
    assert (messages_of("looks", played) == {"found 0"}) == (sandbox.problem is None)
    assert done.stderr.count("no sandbox") == (sandbox.problem is not None)

    left_out = {"syntax": "SyntaxError", "exits": "SystemExit", "loops at import": "still loading after 3 s"}
    assert played["left_out"].keys() == left_out.keys()
    for name, cause in left_out.items():
        assert (book[name]["status"], book[name]["mean"]) == ("left out", "")
        assert cause in book[name]["cause"] and cause in done.stderr
    assert "ran out of its 0.5 s" in book["loops in a move"]["cause"]
    assert "memory" in book["hog"]["cause"]

    logs = {path.stem: path.read_text() for path in (tmp_path / "out/logs").iterdir()}
    assert logs.keys() == book.keys()
    assert "def bot(view)" in logs["syntax"] and "line 2" in logs["loops in a move"]
    assert "thinking about local." in logs["script"] and "thinking" not in done.stdout + done.stderr

    processes.run("verify", "out/export.jsonl")
    header = json.loads((tmp_path / "out/export.jsonl").read_text().partition("\n")[0])
    assert header["programs"]["script"] == hashlib.sha256(AGREEABLE_JS.encode()).hexdigest()


@pytest.mark.slow
def test_a_platforms_download_plays_as_the_library_plays_it(processes, tmp_path):
    download = {
        "Week 3/Ana Pe\u0301rez.zip": zipped({"hw/bot.py": LUCKY, "__MACOSX/hw/._bot.py": "\0"}),
        "Week 3/Bo Li_17_assignsubmission_file_/entry.zip": zipped({"mine.py": LUCKY}),
        "Week 3/=cy.docx": "an essay",
        "Week 3/.DS_Store": "\0",
        "__MACOSX/Week 3/._Ana.zip": "\0",
    }
    write(tmp_path, {"download.zip": zipped(download), "lucky.py": LUCKY})
    done = processes.run("run", "download.zip", "lucky.py", "random", "--seed", 5, "--json", "--out", "out")

    bots = [tmp_path / "download.zip", tmp_path / "lucky.py", "random"]
    played, expected = json.loads(done.stdout), arena.tournament(bots, seed=5).to_dict()
    assert played["standings"] == expected["standings"]
    assert list(played["moves"].values()) == list(expected["moves"].values())
    assert "holds =cy.docx, and no bot" in grades(tmp_path / "out")["'=cy"]["cause"]
    assert played["entrants"] == ["Ana Pérez", "Bo Li_17_assignsubmission_file_", "lucky", "random"]


def test_without_bubblewrap_nothing_runs_unless_the_user_allows_it_and_prints_reach_standard_error(
    processes, tmp_path
):
    noisy = f"print('hello \\x1b[2J')\n{AGREEABLE}"
    write(
        tmp_path,
        {
            "class/ada.py": noisy,
            "class/bo.py": AGREEABLE,
            "one/bot.py": noisy,
            "bin/bwrap": "#!/bin/sh\nexit 1",
        },
    )
    (tmp_path / "bin/bwrap").chmod(0o755)
    env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    for command in (("run", "class"), ("test", "one/")):
        refused = processes.run(*command, env=env, status=1).stderr
        assert "--allow-unsandboxed" in refused and "AppArmor" in refused and "hello" not in refused
    processes.run("run", "class", "--allow-unsandboxed", "--out", "out", env=env)
    assert arena.load(tmp_path / "out").header.run.unsandboxed
    done = processes.run("run", "class", "--allow-unsandboxed", env=env)
    assert "ada | hello \\x1b[2J" in done.stderr
    assert "after 10 matches" in done.stdout


@pytest.mark.slow
def test_entries_get_the_libraries_of_the_chosen_python(processes, tmp_path):
    course = tmp_path / "course"
    processes.run("--without-pip", course, program=[sys.executable, "-m", "venv"])
    libraries = next(course.glob("lib/*/site-packages"))
    write(libraries, {"ours.pth": "\n".join(filter(None, sys.path[1:])), "coursework.py": ""})
    write(tmp_path / "class", {f"{name}.py": f"import coursework\n{AGREEABLE}" for name in ("ada", "bo")})
    assert "No module named 'coursework'" in processes.run("run", "class", status=1).stderr
    assert "after 10 matches" in processes.run("run", "class", "--python", "course").stdout


def test_a_prompt_in_the_folder_plays_on_the_hosts_model(parley, tmp_path):
    folder = write(
        tmp_path / "class",
        {"ada.py": AGREEABLE, "bo.txt": "Be firm.", "empty.txt": "", "README.txt": "Week 3"},
    )
    played = json.loads(parley(f"run {folder} --matches-per-pair 2 --json"))
    assert played["entrants"] == ["ada", "bo"]
    assert played["left_out"].keys() == {"empty", "README"}
    assert "empty.txt" in played["left_out"]["empty"]


@pytest.mark.slow
def test_it_says_when_it_renames_an_entry_or_takes_a_folder_for_one(processes, tmp_path):
    write(tmp_path / "class", dict.fromkeys(["thirds.py", "thirds-2.py"], AGREEABLE))
    write(tmp_path / "drive", dict.fromkeys(["bot.py", "bot(1).py"], AGREEABLE))
    write(tmp_path / "ada", dict.fromkeys(["bot.py", "test_bot.py", "README.md"], AGREEABLE))
    done = processes.run("run", "thirds", "class", "drive", "ada", "--matches-per-pair", 1, "--json")
    assert json.loads(done.stdout)["entrants"] == ["thirds", "thirds-3", "thirds-2", "drive", "ada"]
    assert "thirds, of class, plays as thirds-3" in done.stderr
    assert "drive plays as one entry" in done.stderr and "ada plays" not in done.stderr


def _running_with(word):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] * (word.encode() in path.read_bytes())
        except OSError:
            continue
    return found


@pytest.mark.slow
def test_a_resumed_run_keeps_the_causes_of_turns_that_were_lost_before(processes, tmp_path):
    write(tmp_path / "class", {"ada.py": "bot = lambda view: 1 / 0", "bo.py": AGREEABLE})
    for _ in range(2):
        processes.run("run", "class", "-n", 2, "--out", "out", "--resume", "kept", "--allow-unsandboxed")
        assert grades(tmp_path / "out")["ada"]["cause"].startswith("it crashed: ZeroDivisionError")


@pytest.mark.slow
@needs_proc
def test_ctrl_c_prints_the_standings_so_far_and_the_same_command_carries_on(processes, tmp_path):
    name = f"ada-{os.getpid()}-{time.time_ns()}"
    write(tmp_path / "class", {f"{name}.py": AGREEABLE, "bo.py": AGREEABLE})
    command = (
        "run",
        "class",
        "--matches-per-pair",
        100_000,
        "--watch",
        "--out",
        "class/out",
        "--resume",
        "kept",
    )

    def interrupted(after):
        process = processes.start(*command)
        page = next(
            found for line in process.stderr if (found := re.search(r"(http://\S+)/tournaments", line))
        )
        with httpx2.Client(base_url=page[1], trust_env=False, timeout=PATIENCE) as http:
            while http.get("/api/tournaments/local").json().get("played", 0) <= after:
                time.sleep(0.05)
        assert _running_with(name)
        process.send_signal(signal.SIGINT)
        stdout, _ = process.communicate(timeout=PATIENCE)
        assert process.returncode == 130 and not _running_with(name)
        return int(
            re.search(r"so far, after ([\d,]+) of 100,000", " ".join(stdout.split()))[1].replace(",", "")
        )

    first = interrupted(after=50)
    assert interrupted(after=0) >= first > 50
    assert {row["status"] for row in grades(tmp_path / "class/out").values()} == {"unfinished"}
    assert arena.load(tmp_path / "class/out").info.played >= first
    assert "Verified in part" in processes.run("verify", "class/out").stdout
    write(tmp_path / "class", {"bo.py": f"# mended\n{AGREEABLE}"})
    assert "differs in the code of bo" in processes.run(*command, status=1).stderr


@pytest.mark.slow
@needs_proc
def test_nobody_is_charged_for_waiting_for_a_cpu(processes, tmp_path):
    thinking = f"{AGREEABLE}\nplain = bot\ndef bot(view):\n    sum(range(200_000))\n    return plain(view)"
    entries = {f"good {number}.py": thinking for number in range(59)}
    write(tmp_path / "class", entries | {"spins.py": "def bot(view):\n    while True: pass"})
    processes.run("run", "class", "--matches-per-pair", 1, "--move-seconds", 0.1, "--out", "out")
    assert [name for name, row in grades(tmp_path / "out").items() if row["faults"] != "0"] == ["spins"]
    processes.run("verify", "out/export.jsonl")


SPY = """
import json, os
seats = set()
def bot(view, turn):
    seats.add(turn.seat)
    turn.note = "my secret plan"
    return {"action": "reject", "message": json.dumps([sorted(seats), os.environ["PARLEY_BOT_SEED"]])}
"""


def said_by(results, name):
    moves = (row for row in results.move_rows() if row["bot"] == name)
    return [json.loads(row["message"]) for row in moves]


@pytest.mark.slow
@pytest.mark.usefixtures("needs_bubblewrap")
def test_an_entry_learns_neither_the_other_seat_of_a_fixed_scenario_nor_the_seed(parley, tmp_path):
    write(tmp_path, {"class/spy.py": SPY, "class/bo.py": AGREEABLE, "flat.csv": "2\nLamp,3,3\nRug,1,6\n"})
    parley("run class --game items --scenario flat.csv -n 4 --seed 7 --out fixed")
    results = arena.load("fixed")
    assert {tuple(seats) for seats, _ in said_by(results, "spy")} == {("A",), ("B",)}
    assert {seed for _, seed in said_by(results, "spy")} == {str(results.origins["spy"].seed)} != {"7"}
    assert "secret plan" not in (tmp_path / "fixed/export.jsonl").read_text()

    def scenarios():
        return [match.record.scenario for match in arena.tournament(["class"], seed=7).matches]

    before = scenarios()
    assert before == scenarios()
    write(tmp_path, {"class/bo.py": f"# A change that the spy can't see.\n{AGREEABLE}"})
    assert not any(one == other for one, other in zip(before, scenarios(), strict=True))


@pytest.mark.slow
@pytest.mark.usefixtures("needs_bubblewrap")
def test_the_sandbox_hides_a_class_and_its_grades_even_on_the_import_path(processes, tmp_path):
    course = tmp_path / "course"
    looking = (
        f"import os\nprint([os.listdir({str(course)!r} + each) for each in ('/class', '/out', '/open')])\n"
    )
    write(
        course,
        {"class/ada.py": looking + AGREEABLE, "class/bo.py": AGREEABLE, "out/old": "", "open/lib.py": ""},
    )
    processes.run("run", "course/class", "-n", 1, "--out", "course/out", env={"PYTHONPATH": str(course)})
    assert (course / "out/logs/ada.log").read_text().splitlines()[0] == "[[], [], ['lib.py']]"
