"""The tutorial's package, really installed, beside a package of plugins that are faulty on purpose."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.live import Remote

EXAMPLE = Path(__file__).parents[2] / "examples" / "parley-bazaar"
AS_RELEASED = Path(__file__).parents[1] / "release" / "fixtures" / "parley-bazaar"

FAULTY_ENTRY_POINTS = """
[parley.games]
missing = no_such_module:GAME
leaky = faulty:LEAKY
[parley.bots]
second = faulty:second
[parley.formats]
shapeless = faulty:LEAKY
"""
FAULTY_MODULE = """
from parley_bazaar.game import Bazaar, Rules, View
from parley_protocol import RuleSet

class Leaky(Bazaar):
    def view(self, state, seat):
        return View(seat, sum(state.scenario.limits.values()) // 2, state.prices, state.rules.turns)

def second(view: View):
    print("A bot that prints must not confuse the server.")
    return {"price": view.limit}

LEAKY = RuleSet(Leaky(), Rules(), "Gives away the other side's limit")
"""


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(AS_RELEASED, id="released"),
        pytest.param(EXAMPLE, id="now", marks=pytest.mark.slow),
    ],
)
def site(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    offline = ["--no-index", "--no-build-isolation", "--no-deps", "--disable-pip-version-check"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", folder, request.param], check=True
    )
    (folder / "faulty.py").write_text(FAULTY_MODULE)
    metadata = folder / "faulty-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: faulty\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(FAULTY_ENTRY_POINTS)
    return folder


@pytest.fixture(autouse=True)
def installed(site, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)


@pytest.mark.slow
def test_plugins_lists_what_is_installed_and_what_is_broken(processes):
    rows = [line.split(maxsplit=2) for line in processes.run("plugins").stdout.splitlines()]
    listed = {row[0]: " ".join(row[1:]).strip() for row in rows if row}
    assert listed["bazaar"] == "parley-bazaar A seller and a buyer haggle over a price"
    assert {"neighbours", "trader", "challenge", "round_robin", "thirds"} <= listed.keys()
    assert "is broken: ModuleNotFoundError" in listed["missing"]
    assert "is not a Format" in listed["shapeless"]


@pytest.mark.slow
def test_check_game_passes_the_example_and_fails_a_game_that_leaks(processes):
    assert "bazaar passes all 7 checks" in processes.run("check-game", "bazaar").stdout
    report = processes.run("check-game", "leaky", status=1).stdout
    assert "FAIL  No seat's view depends on another's secrets" in report
    assert "redrawing the secrets of seller changes the view of buyer at $.limit" in report


@pytest.mark.slow
def test_the_examples_game_bot_and_format_play_a_tournament(processes, tmp_path):
    (tmp_path / "ring.toml").write_text('game = "bazaar"\nformat = "neighbours"\n[rules]\nturns = 12')
    arguments = ["run", "trader", "random", "trader", "--config", "ring.toml", "--seed", 1]
    tournament = json.loads(processes.run(*arguments, "--json").stdout)
    assert (tournament["status"], tournament["played"]) == ("finished", 30)
    assert {tuple(match["seats"].values()) for match in tournament["matches"]} == {
        ("trader", "random"),
        ("random", "trader-2"),
        ("trader-2", "trader"),
    }
    assert [row["faults"] for row in tournament["standings"]] == [0, 0, 0]
    for match in tournament["matches"]:
        limits = match["scenario"]["limits"]
        surplus = limits["buyer"] - limits["seller"] if match["ending"] == "deal" else 0
        assert sum(match["scores"].values()) == surplus

    transcript = processes.run(*arguments, "--matches-per-pair", 1, "-v").stdout
    assert "Match 1 of 3: trader (seller) v random (buyer)" in transcript
    assert "1. seat: seller, price: 100" in transcript


@pytest.mark.slow
async def test_a_server_with_broken_plugins_refuses_those_and_serves_the_rest(processes):
    server = await asyncio.to_thread(processes.serve)
    async with Remote(server.url) as remote:
        with pytest.raises(AssertionError, match="the game 'missing' is broken"):
            await remote.create(game="missing")
    arguments = ["trader", "--server", server.url, "--practice", "bazaar", "--against", "random"]
    practice = await asyncio.to_thread(processes.run, "bot", *arguments)
    assert "house:random" in practice.stdout


async def test_a_plugins_bots_are_offered_for_its_game_alone(processes):
    server = await asyncio.to_thread(processes.serve)
    async with Remote(server.url) as remote:
        bots = {each["name"]: each["bots"] for each in (await remote.get("/api/catalog"))["rule_sets"]}
        assert bots["bazaar"] == ["random", "second", "trader"]
        assert "second" not in bots["challenge"]
        with pytest.raises(AssertionError, match="second plays bazaar, not split; these bots do: boulware"):
            await remote.create(house=["second"])


@pytest.mark.slow
def test_the_example_is_played_by_a_prompt_and_in_the_workbench(processes, gemini, tmp_path):
    (tmp_path / "firm.txt").write_text("Ask for 50.")
    gemini.answer = lambda asked: {"price": 50}
    report = processes.run(
        "test", "firm.txt", "--game", "bazaar", "--against", "trader", "-n", 2, "-v", "--seed", 1
    ).stdout
    assert report.count("Deal in turn") == 2
    asked = gemini.requests[0]
    assert "name a price for a rug" in asked.system
    assert "Ask for 50." in asked.system
    assert list(asked.schema["properties"]) == ["price"]
