"""A game that has rules and nothing else, in a file that is not installed."""

import json
from pathlib import Path

import pytest
from pettingzoo.test import api_test, seed_test

import parley_arena as arena
from parley_protocol.plugins import Plugins
from parley_sdk import Refusal
from tests.support.bazaar import BAZAAR_FILE


def test_the_library_plays_it(bazaar):
    match = arena.play(lambda view: {"price": 50}, lambda view: {"price": 50}, game=BAZAAR_FILE, seed=1)
    limits = match.to_dict()["scenario"]["limits"]
    assert match.scores == {"seller": 50 - limits["seller"], "buyer": limits["buyer"] - 50}


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
def test_it_is_an_environment_with_an_action_for_each_price(bazaar):
    api_test(env := arena.env(bazaar), num_cycles=30)
    seed_test(lambda: arena.env(bazaar, opponent="random"), num_cycles=30)
    assert [env.encoding.move(None, action).price for action in range(1, 102)] == list(range(101))


@pytest.mark.slow
def test_commands_and_their_house_bots_find_it(processes, tmp_path):
    (tmp_path / "event.toml").write_text('house = ["random"]')
    printed = processes.run("run", "random", "--game", BAZAAR_FILE, "--config", "event.toml", "--json").stdout
    assert [(row["matches"], row["faults"]) for row in json.loads(printed)["standings"]] == [(10, 0)] * 2
    assert "passes all" in processes.run("check-game", BAZAAR_FILE).stdout


@pytest.mark.slow
def test_it_is_listed_among_the_plugins(processes, tmp_path):
    (tmp_path / ".env").write_text(f"PARLEY_GAMES={BAZAAR_FILE}")
    assert "game.py:BAZAAR" in processes.run("plugins").stdout


async def test_a_server_never_runs_a_file_that_a_request_names(live, tmp_path):
    (tmp_path / "game.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    bot = await live.raw_bot("ada", join=None)
    await bot.send(type="practice", game=f"{tmp_path / 'game.py'}:GAME"[-128:])
    assert (await bot.expect("error"))["code"] == "not_found"
    assert not Path(tmp_path, "ran").exists()


def test_a_file_that_holds_no_such_rule_set_is_refused(tmp_path):
    (tmp_path / "empty.py").write_text("GAME = 3")
    for name, cause in (
        ("empty.py:GAME", "no RuleSet"),
        ("empty.py", "as .*:NAME"),
        ("gone.py:GAME", "no file"),
    ):
        with pytest.raises(Refusal, match=cause):
            arena.play("random", "random", game=str(tmp_path / name))


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('name = "bazaar"', 'name = "bargain"', "installed game with other views is called 'bargain'"),
        ("RuleSet(Bazaar(),", "RuleSet(Bazaar,", r"an instance of its game: write Bazaar\(\)"),
        ("BAZAAR =", "RUG =", "no RuleSet called 'BAZAAR'; it has RUG"),
    ],
)
def test_a_slip_in_the_file_is_refused_before_play(tmp_path, old, new, reason):
    (file := tmp_path / "rug.py").write_text(
        Path(BAZAAR_FILE.rpartition(":")[0]).read_text().replace(old, new)
    )
    with pytest.raises(Refusal, match=reason):
        arena.play("random", "random", game=f"{file}:BAZAAR")


def test_a_seat_that_no_house_bot_fills_is_named(bazaar):
    with pytest.raises(Refusal, match="no house bot for buyer"):
        arena.play("random", game=BAZAAR_FILE)


def test_a_command_that_meets_a_game_from_a_file_says_how_to_give_it():
    with pytest.raises(Refusal, match="set PARLEY_GAMES"):
        Plugins().games.load("unheard.py:GAME")


@pytest.mark.slow
def test_standings_that_leave_out_the_matches_in_which_the_game_crashed_are_not_a_result(processes, tmp_path):
    bug = """
    def step(self, state, moves):
        assert len(state.prices) < 2
        return super().step(state, moves)
"""
    source = Path(BAZAAR_FILE.rpartition(":")[0]).read_text()
    (tmp_path / "rug.py").write_text(f"{source}\nclass Rug(Bazaar):{bug}\nRUG = RuleSet(Rug(), Rules(), '')")
    done = processes.run("run", "random", "random", "--game", "rug.py:RUG", "--seed", "1", "--json", status=1)
    printed = json.loads(done.stdout)
    voids = sum(match["ending"] == "void" for match in printed["matches"])
    assert 0 < voids < 10
    assert f"{voids} of 10 matches count for nobody, since the game raised Assert" in printed["not_a_result"]
    tried = processes.run("test", "random", "--against", "random", "--game", "rug.py:RUG", "-s", 1, status=1)
    assert "matches count for nobody" in " ".join(tried.stderr.split())
