"""`parley_arena`, as a researcher calls it."""

import asyncio
import csv
import json
import subprocess
import sys
import threading

import numpy as np
import pytest

import parley_arena as arena
from parley_protocol import IllegalMove
from parley_sdk import Refusal, SplitView, accept, plays, propose, reject, run
from tests.support.live import token_of


def greedy(view):
    return propose(view.wanted, "=All <b>mine</b>") if view.can_be_answered else reject()


def meek(view):
    return accept() if view.offer else propose({})


def broken(view):
    return 1 / 0


async def test_a_match_reads_as_it_does_on_a_server(live):
    await live.play_out(
        {"greedy": greedy, "meek": meek}, id="local", game="haggle", matches_per_pair=1, seed=1
    )
    hosted, match = await live.get("/api/matches/local.0"), arena.play(greedy, meek, game="haggle", seed=1)
    assert match.to_dict() == hosted | {"dealt_at": match.record.dealt_at}
    assert match.analysis() == await live.get("/api/matches/local.0/analysis")
    assert (match.ending, match.scores["A"]) == ("deal", 1)


@pytest.mark.slow
def test_a_seed_gives_the_same_matches_here_as_in_parley_run(processes, tmp_path):
    bots = ["random", "strategist", "linear"]
    files = ["--matches-csv", "matches.csv", "--moves-csv", "moves.csv"]
    printed = json.loads(
        processes.run("run", *bots, "--seed", 5, "--matches-per-pair", 3, "--json", *files).stdout
    )
    results = arena.tournament(bots, matches_per_pair=3, seed=5)
    played = results.to_dict()
    assert played.keys() == printed.keys()
    assert played["standings"] == printed["standings"]
    assert [match["history"] for match in played["matches"]] == [
        match["history"] for match in printed["matches"]
    ]
    for name, rows in (("matches.csv", results.match_rows()), ("moves.csv", results.move_rows())):
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            saved = list(csv.DictReader(file))
        assert (len(saved), list(saved[0])) == (len(rows), list(rows[0]))


def test_the_tables_are_flat_and_names_stay_text_in_a_notebook():
    results = arena.tournament({"<i>": greedy, "meek": meek}, matches_per_pair=1, seed=1)
    (match,), (first, second) = results.match_rows(), results.move_rows()
    assert (match["bot_A"], match["score_A"], match["score_B"], match["turns"]) == ("<i>", 1, 0, 2)
    assert (first["action"], first["keep.books"] > 0) == ("propose", True)
    assert (second["bot"], second["action"], second["keep.books"]) == ("meek", "accept", None)
    assert "<td>&lt;i&gt;</td><td>1.000</td>" in results._repr_html_()
    assert "&lt;b&gt;mine" in results.matches[0]._repr_html_()


async def test_sync_async_and_class_bots_play_inside_a_running_loop():
    class Counting:
        turns = 0

        async def move(self, view, turn):
            await asyncio.sleep(0)
            self.turns += 1
            return reject(str(self.turns))

    match = arena.play(Counting, greedy)
    assert [move["message"] for move in match.moves[::2]] == ["1", "2", "3", "4", "5"]
    assert arena.tournament([Counting, meek], matches_per_pair=4).info.played == 4


def test_the_sdks_run_works_inside_a_running_loop(processes):
    server = processes.serve()

    async def notebook_cell():
        return run(meek, server=server.url, token=token_of("meek"), practice="haggle", matches=2)

    assert {row.matches for row in asyncio.run(notebook_cell()).standings} == {2}


def test_a_sync_bot_runs_on_the_callers_thread_and_is_never_late(caplog):
    threads = set()

    def at_a_breakpoint(view, turn):
        threads.add(threading.current_thread())
        turn.deadline -= 3_600
        return reject()

    assert arena.play(at_a_breakpoint, greedy).ending == "no_deal"
    assert (threads, caplog.text) == ({threading.current_thread()}, "")


def test_a_mistake_costs_a_turn_unless_it_is_to_be_raised(caplog):
    assert arena.play(broken, meek).record.turns[0].fault == "crash"
    assert "ZeroDivisionError" in caplog.text
    for bot, error in ((broken, ZeroDivisionError), (lambda view: accept(), IllegalMove), (print, TypeError)):
        with pytest.raises(error):
            arena.play(lambda view, bot=bot: bot(view), meek, raise_errors=True)


def test_an_unseeded_result_can_be_played_again():
    first = arena.tournament(["random", "random"])
    assert arena.tournament(["random", "random"], seed=first.seed).standings == first.standings


def test_house_bots_fill_the_seats_that_are_left():
    match = arena.play("delegate", game="council", rules={"parties": 2, "rounds": 1}, seed=1)
    assert match.record.seats == {"P1": "delegate", "P2": "house:delegate", "M": "house:mediator"}


def test_a_bot_for_another_game_is_refused_with_those_that_play_this_one():
    def annotated(view: SplitView):
        return reject()

    for bot in (annotated, plays("split")(lambda view: reject()), "thirds"):
        with pytest.raises(Refusal, match=r"plays .*split, not council; these bots do: delegate, .*random"):
            arena.play(bot, game="council")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"game": "chess"}, "there is no game 'chess'"),
        ({"rules": {"runds": 3}}, "there is no rule 'runds'"),
        ({"matches_per_pair": 0}, "matches.per.pair"),
        ({"format": "ladder"}, "never ends"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(arguments, cause):
    with pytest.raises(Refusal, match=cause):
        arena.tournament([greedy, meek], **arguments)


def test_a_spec_passes_arguments_to_a_class(tmp_path):
    file = tmp_path / "talker.py"
    file.write_text(
        "class Talker:\n"
        "    def __init__(self, word='', times=1): self.said = word * times\n"
        "    def move(self, view): return {'action': 'reject', 'message': self.said}\n"
    )
    match = arena.play(f"{file}@word=ha,times=2", f"{file}@name=quiet")
    assert (match.moves[0]["message"], match.record.seats["B"]) == ("haha", "quiet")
    with pytest.raises(Refusal, match="unexpected keyword argument 'wrd'"):
        arena.play(f"{file}@wrd=ha", meek)


def test_a_view_is_built_in_one_line():
    view = arena.view("haggle", after=[propose({"books": 1})], round=5)
    assert (view.seat, view.is_last_turn, view.offer["books"]) == ("B", True, view.pool["books"] - 1)
    with pytest.raises(Refusal, match="no field 'ofer'"):
        arena.view(ofer={})


@pytest.mark.slow
def test_a_repeated_flag_is_refused(processes):
    for command in (["run", "thirds", "linear"], ["tournament", "create", "t"]):
        said = processes.run(*command, "--seed", "1", "--seed=2", status=2).stderr
        assert "--seed was given 2 times" in said


def test_the_view_of_a_named_seat_has_that_seats_own_values():
    assert arena.view(seat="B").values == arena.view(after=[reject()]).values != arena.view().values
    with pytest.raises(Refusal, match="no seat 'b', only A, B"):
        arena.view(seat="b")


def test_numpy_numbers_are_taken_as_arguments():
    def rows(number):
        arguments = {"seed": number(1), "matches_per_pair": number(2), "rules": {"rounds": number(3)}}
        return arena.tournament(["linear", "thirds"], **arguments).match_rows()

    assert rows(np.int64) == rows(int)


def test_a_scenario_that_is_refused_by_the_default_game_names_that_game(tmp_path):
    (sheet := tmp_path / "case.csv").write_text("Issue,Option,Buyer,Seller\nPrice,Low,1,0\n,High,0,1\n")
    with pytest.raises(Refusal, match="no game was named, so it was read for challenge"):
        arena.play("linear", scenario=sheet)


def test_a_bot_that_takes_a_dict_for_a_typed_view_is_told_to_annotate_it(caplog):
    arena.play(lambda view: view.offer, "micro", game="bargain")
    assert "A view of bargain is a dict, unless you annotate `view`" in caplog.text


def test_a_path_names_a_bot_as_a_string_does(tmp_path):
    (tmp_path / "timid.py").write_text("def timid(view): return {'action': 'reject'}")
    assert arena.play(tmp_path / "timid.py", greedy).record.seats["A"] == "timid"


def test_a_match_imports_no_other_game():
    script = "import sys, parley_arena as a; a.play('linear', 'thirds'); print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert {"parley_games.split", "parley_games.council", "numpy"} & {*imported} == {"parley_games.split"}
