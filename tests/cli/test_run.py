import json
import os
import sys

import pytest

FLAT = '2\nCafé table,7,2\n"Rug, red",-1,6\nLamp,3,3\n'

TRANSCRIPT = """\
Match 1 of 1: thirds (A) v conceder (B)
Item Value to A Value to B
Café table 7 2
Rug, red -1 6
Lamp 3 3
Most it could get 10 11
Round 1
thirds asks for Café table + Lamp
leaving Rug, red (points: thirds 10, conceder 6)
"I'll start with everything I want."
conceder asks for Café table + Rug, red + Lamp
leaving nothing (points: thirds 0, conceder 11)
"Here is where I start."
Round 2
thirds asks for Café table
leaving Rug, red + Lamp (points: thirds 7, conceder 9)
"My final offer, built from what you asked for least."
conceder accepts
"That works for me."
Deal in round 2
thirds gets Café table (points: 7)
conceder gets Rug, red + Lamp (points: 9)
Scores: thirds 7, conceder 9
Joint welfare: 16 of a possible 16
Pareto-optimal: yes
Nash point: thirds 7, conceder 9
Standings after 1 match of items
"""


def words(output):
    return "".join(" ".join(line.split()) + "\n" for line in output.splitlines() if line.strip(" ─"))


def test_verbose_prints_the_items_each_round_and_a_summary(processes, tmp_path):
    (tmp_path / "flat.csv").write_text(FLAT, encoding="utf-8")
    arguments = ["--game", "items", "--scenario", "flat.csv", "--matches-per-pair", 1, "-v"]
    result = processes.run("run", "thirds", "conceder", *arguments)
    assert words(result.stdout).startswith(TRANSCRIPT)
    assert result.stderr == ""


@pytest.mark.slow
def test_json_holds_the_tournament_and_its_matches_and_a_seed_repeats_them(processes, tmp_path):
    (tmp_path / "short.toml").write_text('game = "haggle"\nmatches_per_pair = 2\n[rules]\nrounds = 3')

    def play():
        arguments = ["random", "random", "linear", "--config", "short.toml", "--seed", 0, "--json", "-v"]
        tournament = json.loads(processes.run("run", *arguments).stdout)
        assert (tournament["status"], tournament["played"], tournament["scheduled"]) == ("finished", 6, 6)
        assert tournament["entrants"] == ["random", "random-2", "linear"]
        assert {match["setup"]["rounds"] for match in tournament["matches"]} == {3}
        return [
            [match[key] for key in ("seats", "scenario", "history", "scores")]
            for match in tournament["matches"]
        ]

    first = play()
    assert len(first) == 6 and first == play()


def test_a_repeated_scenario_is_shown_once_and_a_bots_faults_and_text_show_safely(processes, tmp_path):
    (tmp_path / "flat.csv").write_text(FLAT, encoding="utf-8")
    (tmp_path / "rude.py").write_text(
        "def bot(view, turn):\n"
        "    turn.note = 'biding my time'\n"
        "    return {'action': 'reject', 'message': '\\x1b[2J[bold]no'} if view.round == 1 else 1 / 0\n"
    )
    result = processes.run(
        "run", "rude.py", "hardliner", "--scenario", "flat.csv", "--matches-per-pair", 2, "-v"
    )
    assert result.stdout.count("Value to A") == 1
    assert 'rude rejects\n"\\x1b[2J[bold]no"\n| biding my time\n' in words(result.stdout)
    assert "rude crashed, so the referee moved for it\n| ZeroDivisionError" in words(result.stdout)
    assert "No deal after round 2" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["thirds"], "it takes two entrants"),
        (["thirds", "linear", "--scenario", "twice.csv"], "twice.csv, line 5: 'Lamp' is already on line 4"),
        (["thirds", "linear", "--config", "ladder.toml"], "a ladder never ends by itself"),
    ],
)
def test_a_run_that_cant_be_played_says_why(processes, tmp_path, arguments, cause):
    (tmp_path / "twice.csv").write_text(FLAT + "Lamp,1,1", encoding="utf-8")
    (tmp_path / "ladder.toml").write_text('format = "ladder"')
    stderr = processes.run("run", *arguments, status=1).stderr
    assert stderr.startswith("Error: ") and cause in stderr


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_long_run_shows_a_progress_bar_in_a_terminal(processes, tmp_path):
    (tmp_path / "slow.py").write_text(
        "import asyncio, os\n"
        "async def bot(view):\n"
        "    while not os.path.exists('go'):\n"
        "        await asyncio.sleep(0.02)\n"
        "    return {'action': 'reject'}\n"
    )
    screen, terminal = os.openpty()
    arguments = ["slow.py", "thirds", "--matches-per-pair", 4, "--move-seconds", 100]
    process = processes.start("run", *arguments, stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as output:
        shown = b""
        while b"0/4" not in shown:
            shown += output.read(1_000)
        (tmp_path / "go").touch()
        assert "Standings after 4 matches" in process.communicate()[0]


def test_rules_prints_words_and_settings_that_work_as_a_config_file(processes, tmp_path):
    printed = processes.run("rules", "overtime").stdout
    assert "probability 0.3" in " ".join(printed.split())
    settings = printed[printed.index('game = "overtime"') :]
    (tmp_path / "mine.toml").write_text(settings.replace("end_chance = 0.3", "end_chance = 0.45"))
    assert (
        processes.run("rules", "--config", "mine.toml").stdout.split()
        == printed.replace("0.3", "0.45").split()
    )


@pytest.mark.slow
def test_a_prompt_plays_and_its_calls_are_counted_and_capped(processes, tmp_path, gemini):
    (tmp_path / "kind.txt").write_text("Be kind.")
    arguments = ["run", "kind.txt", "thirds", "--matches-per-pair", 2, "--json"]
    result = processes.run(*arguments)
    assert [row["faults"] for row in json.loads(result.stdout)["standings"]] == [0, 0]
    assert "Model calls: " in result.stderr
    assert "Error: a bot stopped the run" in processes.run(*arguments, "--max-calls", 1, status=1).stderr
