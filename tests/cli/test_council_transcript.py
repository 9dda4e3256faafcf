import json

import pytest

from tests.cli.test_run import words

DINNER = {
    "context": "Dinner.",
    "stakeholders": [
        {"name": "Asha", "scores": {"place": {"cafe": 9, "grill": 1}}, "threshold": 5, "veto": True},
        {"name": "Ben", "constraints": {"budget_max": 40, "reject": ["smoke"]}},
    ],
    "issues": [
        {
            "name": "place",
            "options": [{"name": "grill", "cost": 30, "tags": ["smoke"]}, {"name": "cafe", "cost": 20}],
        }
    ],
}
SCRIPTED = """
def bot(view):
    if view["phase"] == "critique":
        others = [seat for seat in view["table"] if seat != view["seat"]]
        return {"critiques": {seat: {"stance": "object", "changes": {"place": "cafe"}} for seat in others}}
    if view["phase"] == "ratification":
        return {"accept": True} if view["seat"] == "P1" else 1 / 0
    if view["phase"] == "revision" and view["seat"] == "P2":
        return {"plan": {"place": "cafe"}, "message": "Fine."}
    return {"plan": {"place": "grill"}}
"""
DEBATE = """\
Dinner. A plan needs 2 of 2 parties, including Asha.
P1 is Asha, P2 is Ben
Issue Option P1
place grill (30, smoke) 1
cafe (20) 9
Needs 5
Ben: budget_max: 40, reject: [smoke]
Round 1: proposals
Asha proposes grill (place)
Ben proposes grill (place)
Round 1: critiques
Asha objects to Ben (wants cafe)
Ben objects to Asha (wants cafe)
Round 1: revisions
Asha keeps its plan
Ben moves to cafe (place)
"Fine."
The mediator's plan
The mediator proposes grill (place)
The vote
Asha votes yes, which doesn't count: the plan doesn't satisfy it
Ben votes yes, which doesn't count: the plan doesn't satisfy it
b crashed, so the referee moved for it
| ZeroDivisionError
No deal
Scores: a 0, b 0, m 0
"""


@pytest.mark.slow
def test_run_prints_the_stakes_each_phase_and_the_vote(processes, tmp_path):
    (tmp_path / "dinner.json").write_text(json.dumps(DINNER))
    (tmp_path / "short.toml").write_text('game = "council"\nmatches_per_pair = 1\n[rules]\nrounds = 1')
    for name, role in (("a", "party"), ("b", "party"), ("m", "mediator")):
        (tmp_path / f"{name}.py").write_text(f"{SCRIPTED}bot.role = {role!r}")
    arguments = ["--config", "short.toml", "--scenario", "dinner.json", "-v"]
    printed = words(processes.run("run", "a.py", "b.py", "m.py", *arguments).stdout)
    assert f"a (P1), b (P2), m (M)\n{DEBATE}" in printed


@pytest.mark.slow
def test_run_tells_a_debate_in_which_nobody_asks_for_anything(processes, tmp_path):
    people = [{"name": "Asha"}, {"name": "Ben"}]
    (tmp_path / "easy.json").write_text(json.dumps({"context": "Dinner.", "stakeholders": people}))
    arguments = ["--game", "council", "--scenario", "easy.json", "-v"]
    assert "Asha votes yes\n" in words(processes.run("run", "delegate", "mediator", *arguments).stdout)


@pytest.mark.slow
def test_watch_tells_a_debate_in_sentences_and_each_ending_once(processes):
    env = {"PARLEY_SERVER": processes.serve().url}
    settings = ["--game", "council", "--house", "delegate", "--matches-per-pair", 1]
    processes.run("tournament", "create", "fair", *settings, env=env)
    watcher = processes.start("watch", "fair", env=env)
    assert "fair: open" in watcher.stdout.readline()
    processes.run("tournament", "start", "fair", env=env)
    commentary = watcher.stdout.read()
    assert "The mediator proposes " in commentary and "{" not in commentary
    endings = [line.split()[0] for line in commentary.splitlines() if "Scores: " in line]
    assert endings and len(endings) == len(set(endings))


@pytest.mark.slow
def test_mediate_says_each_thing_to_check_once(processes, tmp_path):
    people = [{"name": name, "constraints": "I snore"} for name in ("Ana", "Ben", "Cy", "Di")]
    (tmp_path / "night.json").write_text(json.dumps(DINNER | {"stakeholders": people}))
    printed = " ".join(processes.run("mediate", "night.json").stdout.split())
    assert [printed.count(f'{each["name"]} said "I snore"') for each in people] == [1, 1, 1, 1]
