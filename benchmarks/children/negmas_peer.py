"""The same work in NegMAS: trivial bots, three item types, ten moves a match. Prints matches a second."""

import sys
import tempfile
import time
from pathlib import Path
from random import Random
from typing import Any

from negmas import ResponseType, SAOMechanism, SAONegotiator, Scenario, make_issue, make_os
from negmas.preferences import LinearUtilityFunction
from negmas.tournaments.neg import cartesian_tournament

from parley_games.split import CHALLENGE
from parley_games.split.drawing import draw_scenario

ROUNDS = 5


class Trivial(SAONegotiator):
    """Repeats one offer; the second mover accepts the fifth that it hears."""

    _proposals = _heard = 0

    def propose(self, state: Any, dest: str | None = None) -> tuple[int, ...]:
        self._proposals += 1
        return (0, 0, 0)

    def respond(self, state: Any, source: str | None = None) -> ResponseType:
        self._heard += 1
        return ResponseType.ACCEPT_OFFER if self._heard == ROUNDS else ResponseType.REJECT_OFFER


def draw(number: int) -> Scenario:
    drawn = draw_scenario(CHALLENGE.config, Random(number))
    issues = [make_issue(count + 1, name=item) for item, count in drawn.pool.items()]
    space = make_os(issues, name=f"scenario-{number}")
    utilities = [
        LinearUtilityFunction(list(values.values()), outcome_space=space, reserved_value=0)
        for values in drawn.values.values()
    ]
    return Scenario(space, tuple(utilities))


def tournament(bots: int, matches: int) -> float:
    """Serial and saved to disk, with its optional figures and statistics switched off."""
    competitors = [type(f"Trivial{number}", (Trivial,), {"__module__": __name__}) for number in range(bots)]
    globals().update({competitor.__name__: competitor for competitor in competitors})
    scenarios = [draw(number) for number in range(max(1, matches // (bots * (bots - 1))))]
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        results = cartesian_tournament(
            competitors,
            scenarios,
            path=Path(folder, "results"),
            n_steps=ROUNDS,
            njobs=-1,
            self_play=False,
            rotate_ufuns=False,
            save_stats=False,
            save_scenario_figs=False,
            verbosity=0,
        )
        elapsed = time.perf_counter() - started
    if results.details["agreement"].isna().any():
        raise RuntimeError("some matches were not played in full")
    return len(results.details) / elapsed


def bare_loop(matches: int) -> float:
    scenarios = [draw(number) for number in range(matches)]
    started = time.perf_counter()
    for scenario in scenarios:
        mechanism = SAOMechanism(outcome_space=scenario.outcome_space, n_steps=ROUNDS)
        for utility in scenario.ufuns:
            mechanism.add(Trivial(), ufun=utility)
        if mechanism.run().agreement is None or len(mechanism.trace) != 2 * ROUNDS - 1:
            raise RuntimeError("a match was not played in full")
    return matches / (time.perf_counter() - started)


if __name__ == "__main__":
    bots, matches = int(sys.argv[2]), int(sys.argv[3])
    print("rate", tournament(bots, matches) if sys.argv[1] == "tournament" else bare_loop(matches))
