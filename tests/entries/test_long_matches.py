"""A child is sent only what has changed, and its bot still gets the whole view."""

import json
import sys

import pytest

from parley_protocol import limits
from tests.entries.support import needs_node

LONG = {"game": "bargain", "rules": {"rounds": 12, "max_issues": 3}, "matches_per_pair": 1}

PYTHON = """
import os
from parley_sdk import BargainView
def bot(view: BargainView, turn):
    if view.round == 5:
        os._exit(1)
    turn.note = " ".join([str(view.round), *(min(entry.deal or "-") for entry in view.history)])
    for entry in view.history:
        (entry.deal or {}).clear()
    return {"action": "reject"}
"""

JAVASCRIPT = """
export default function bot(view, turn) {
  if (view.round === 5) process.exit(1);
  const first = (entry) => (entry.deal ? Object.keys(entry.deal).sort()[0] : "-");
  turn.note = [structuredClone(view).round, ...view.history.map(first)].join(" ");
  for (const entry of view.history.reverse()) {
    if (entry.deal) delete entry.deal[first(entry)];
    else entry.deal = { added: 1 };
  }
  view.history.pop();
  return { action: "reject" };
}
"""

RAW = f"""#!{sys.executable}
import json, sys
if ASKS:
    print(json.dumps(dict(type="ready", changes=True)), flush=True)
for line in sys.stdin:
    if (turn := json.loads(line))["type"] == "turn":
        move = dict(type="move", match=turn["match"], turn=turn["turn"], move=dict(action="reject"))
        move["note"] = json.dumps([turn.get("since"), len(turn["view"]["history"])])
        print(json.dumps(move), flush=True)
"""


@pytest.mark.parametrize(
    "files", [{"bot.py": PYTHON}, pytest.param({"bot.js": JAVASCRIPT}, marks=needs_node)]
)
async def test_a_view_is_whole_though_the_bot_edits_it_or_is_restarted(play, files):
    outcome = await play(files, **LONG)
    (match,) = outcome.results.matches
    history = [min(entry["deal"]) if entry.get("deal") else "-" for entry in match.to_dict()["history"]]
    seat = "AB".index(outcome.turns[0].seat)
    expected = [" ".join([str(round + 1), *history[: 2 * round + seat]]) for round in range(12) if round != 4]
    assert outcome.faults == ["crash"], outcome.log
    assert [turn.note for turn in outcome.turns if not turn.fault] == expected


@pytest.mark.parametrize("asks", [True, False])
async def test_a_raw_program_gets_changes_only_if_it_asks(play, asks):
    outcome = await play({"run": RAW.replace("ASKS", str(asks))}, **LONG)
    first = "AB".index(outcome.turns[0].seat)
    later = [[number - 2, 2] if asks else [None, number] for number in range(first + 2, 24, 2)]
    assert [json.loads(turn.note) for turn in outcome.turns] == [[None, first], *later], outcome.log


async def test_a_view_larger_than_the_backlog_is_no_fault(play, monkeypatch):
    monkeypatch.setattr(limits, "BOT_BACKLOG_BYTES", 1_000)
    options = [f"{number} {'x' * 70}" for number in range(300)]
    issues = dict.fromkeys(["a", "b"], options)
    points = {issue: {option: number for number, option in enumerate(options)} for issue in issues}
    scenario = {"issues": issues, "points": dict.fromkeys("AB", points), "reserve": dict.fromkeys("AB", 0)}
    files = {"run": RAW.replace("ASKS", "False")}
    outcome = await play(files, game="bargain", rules={"rounds": 3}, scenario=scenario)
    assert len(outcome.turns) == 6 and not outcome.faults, outcome.log
