import json
from pathlib import Path

import pytest

import tuning

CHECKOUT = Path(tuning.__file__).parents[1]


@pytest.mark.slow
def test_it_meets_a_held_out_family_through_the_referee(processes):
    arguments = "strategist", "tuning.entrants:guesser", "--game", "haggle", "--seed", 1, "--json"
    tournament = json.loads(processes.run("run", *arguments, env={"PYTHONPATH": str(CHECKOUT)}).stdout)
    standings = [(row["name"], row["matches"], row["faults"]) for row in tournament["standings"]]
    assert standings == [("strategist", 10, 0), ("guesser", 10, 0)]
