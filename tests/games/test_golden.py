"""Pins each rule set: its settings, its draws, its views and its scores.

Stored tournaments are verified by drawing and replaying them again, so a change here breaks old exports.
After a deliberate one, rewrite the files with `python -m tests.games.test_golden`.
"""

from pathlib import Path
from random import Random

import msgspec
import pytest

from parley_games.split import SPLIT
from parley_protocol.split import accept, propose, reject
from tests.support.split import RULE_SETS, after, view_to_move

GOLDEN = Path(__file__).with_name("golden")


def scripted_move(view, accept_in_round):
    if view.offer and view.seat == "B" and view.round == accept_in_round:
        return accept("Done.")
    if len(view.history) % 3 == 1 or "propose" not in view.legal_actions:
        return reject("No.")
    return propose(
        {item: (place + view.round) % (count + 1) for place, (item, count) in enumerate(view.pool.items())}
    )


def playthrough(rules):
    yield "rules", rules
    for seed, accept_in_round in enumerate([1, 4, None]):
        scenario = SPLIT.deal(rules, Random(seed))
        yield "scenario", scenario
        state = SPLIT.start(rules, scenario)
        while SPLIT.outcome(state) is None:
            view = view_to_move(state)
            if seed == 1 and len(view.history) == 1:
                yield "view", view
            state = after(state, scripted_move(view, accept_in_round))
            yield f"  round {view.round}, offered {view.offer_worth}:", state.history[-1]
        yield "outcome", SPLIT.outcome(state)


def transcript(name):
    steps = playthrough(RULE_SETS[name].config)
    return "".join(f"{label} {msgspec.json.encode(value).decode()}\n" for label, value in steps)


@pytest.mark.parametrize("name", RULE_SETS)
def test_the_rule_set_plays_as_it_always_has(name):
    assert transcript(name) == (GOLDEN / f"{name}.txt").read_text()


if __name__ == "__main__":
    for name in RULE_SETS:
        (GOLDEN / f"{name}.txt").write_text(transcript(name))
