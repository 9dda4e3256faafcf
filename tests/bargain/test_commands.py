import pytest

import parley_arena as arena
from tests.cli.test_run import words

SHEET = """Issue,Option,Buyer,Seller
Price,Low,10,0
,Fair,6,6
,High,0,10
Delivery,Yes,4,0
,No,0,1
No deal,,2,3
"""
SCRIPTED = """
def bot(view):
    if view["offer"]:
        return {"action": "accept"}
    return {"action": "propose", "deal": {"Price": "Low", "Delivery": "No"}, "message": "Well?"}
"""
TRANSCRIPT = """\
Scenario: piano
Issue Option Buyer (A) Seller (B)
Price Low 10 0
Fair 6 6
High 0 10
Delivery Yes 4 0
No 0 1
No deal 2 3
Best deal 14 11
Round 1
a proposes Price: Low; Delivery: No
points: a 10, b 1
"Well?"
b accepts
Deal in round 1
Price: Low; Delivery: No
Scores: a 10, b 1
Joint welfare: 11 of a possible 16
Pareto-optimal: no, one seat could have had more at no cost to the other
Nash point: a 10, b 6
Kalai-Smorodinsky point: a 6, b 7
"""


@pytest.mark.slow
def test_run_prints_the_sheet_the_offers_and_what_was_possible(processes, tmp_path):
    (tmp_path / "piano.csv").write_text(SHEET)
    for name in ("a.py", "b.py"):
        (tmp_path / name).write_text(SCRIPTED)
    arguments = ["--game", "bargain", "--scenario", "piano.csv", "--matches-per-pair", 2, "-v"]
    assert TRANSCRIPT in words(processes.run("run", "a.py", "b.py", *arguments).stdout)


@pytest.mark.slow
def test_a_prompt_plays_job_offer_and_is_told_only_its_own_brief(gemini, tmp_path):
    (prompt := tmp_path / "keen.txt").write_text("Take the job.")
    match = arena.play("linear", str(prompt), game="job-offer")
    assert (match.ending, [turn.fault for turn in match.record.turns]) == ("deal", [None, None])
    (asked,) = gemini.requests
    assert "present job" in str(asked) and "runner-up" not in str(asked)
