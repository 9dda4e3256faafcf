"""Pins the council: its draws, its moves and its scores, which stored matches and exports rest on."""

from pathlib import Path
from random import Random

import msgspec
from msgspec.structs import replace

from parley_protocol.council import CouncilRules
from tests.council.samples import GAME, TRIP, council, person, play

GOLDEN = Path(__file__).with_name("golden.txt")
DRAWN = CouncilRules(parties=3, issues=2, options=3, rounds=1, quorum=2)
WORDED = council(
    person("Rahul", budget_max=6000, must_have=("ac",), preferences=("pool",)),
    person("Priya", reject=("bus",), preferences=("beach", "train")),
    agenda=replace(TRIP, version=msgspec.UNSET),
)


def playthrough():
    for seed, scenario in enumerate([*(GAME.deal(DRAWN, Random(seed)) for seed in range(3)), *[WORDED] * 6]):
        rng = Random(seed)
        state = play(DRAWN, scenario, lambda view, rng=rng: GAME.sample(view, rng))
        if seed <= 3:
            yield "scenario", msgspec.to_builtins(scenario.parties) if seed < 3 else "worded"
            yield "history", state.history
        yield "plan", state.table
        yield "outcome", GAME.outcome(state)


def transcript():
    return "".join(f"{label} {msgspec.json.encode(value).decode()}\n" for label, value in playthrough())


def test_the_council_plays_as_it_always_has():
    assert transcript() == GOLDEN.read_text()
