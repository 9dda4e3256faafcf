from pathlib import Path

import pytest
from typer.testing import CliRunner

from parley_cli.main import COMMANDS, app
from parley_cli.output.terminal import plain

PATIENT = Path(__file__).parents[2] / "client_sdk/examples/patient.py"


@pytest.mark.slow
def test_the_demo_plays_a_tournament_and_prints_standings(processes):
    output = processes.run("demo", "--exit")
    assert "Standings after 150 matches of challenge" in output.stdout
    assert "house:thirds" in output.stdout
    assert output.stderr == ""


@pytest.mark.slow
def test_a_tournament_by_hand_with_the_saved_host_token(processes):
    server = processes.serve(env={"PARLEY_HOST_TOKEN": None})
    env = {"PARLEY_HOST_TOKEN": None, "PARLEY_SERVER": server.url}
    processes.run("tournament", "create", "spring", "--matches-per-pair", 6, env=env)
    bots = [processes.start("bot", spec, "--tournament", "spring", env=env) for spec in ("thirds", PATIENT)]
    watcher = processes.start("watch", "spring", env=env)
    assert all("has joined spring" in bot.stdout.readline() for bot in bots)
    assert "spring: open" in watcher.stdout.readline()
    processes.run("tournament", "start", "spring", env=env)
    for bot in bots:
        assert "spring is over" in bot.stdout.read()
        assert bot.wait() == 0
    commentary = watcher.stdout.read()
    assert "patient proposes to keep" in commentary
    assert "spring: finished, 6 of 6 matches played" in commentary
    assert watcher.wait() == 0
    refused = processes.run("bot", "thirds", "--tournament", "autumn", env=env, status=1)
    assert refused.stderr == "Error: there is no tournament 'autumn'\n"


def test_every_command_has_help():
    for command in COMMANDS:
        result = CliRunner().invoke(app, [command, "--help"])
        assert f" {command} [OPTIONS]" in result.output, result.exception


def test_control_characters_are_spelled_out():
    assert plain("a\x1b[2J\nb\u202e") == r"a\x1b[2J\nb\u202e"
