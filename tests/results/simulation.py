"""Simulated tournaments, through the real scoreboard, for checking the statistics against a known truth.

`python -m tests.results.simulation` prints the figures in docs/results.md.
"""

from itertools import permutations
from random import Random
from statistics import fmean
from types import SimpleNamespace

from msgspec.structs import replace

import parley_arena as arena
from parley_arena.results.record import Results
from parley_arena.results.statistics import Scored
from parley_protocol.plugins import Plugins
from parley_protocol.scenario_sets import as_setting
from parley_server.export.lines import state_of
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.formats import COMPARISON
from parley_server.referee.standings.scoreboard import Scoreboard


class World:
    """A score is the bot's skill, its opponent's generosity, the seat's edge and the scenario's luck.

    A scenario's luck is partly everyone's, partly each bot's own, and partly won from the opponent. In a
    set it is all the luck there is, so a repeat is the same game again.
    """

    def __init__(self, skills, matches, scenarios=0, opponents=None, generosity=0.0):
        """With `opponents`, it is a comparison: against bots of those generosities, or else each other."""
        self.is_comparison, opponents = opponents is not None, opponents or ()
        self.skills = {f"bot{at}": skill for at, skill in enumerate(skills)}
        self.opponents = [f"rival{at}" for at in range(len(opponents))]
        self.gives = {name: generosity * at for at, name in enumerate(self.skills)}
        self.gives |= dict(zip(self.opponents, opponents, strict=True))
        self.repeats, self.scenarios = matches // 2, scenarios
        bots, rivals = (dict.fromkeys(names, "linear") for names in (self.skills, self.opponents))
        if opponents:
            played = arena.compare(bots, against=rivals, games=2, seed=1)
            self.lineups = [pair[::way] for pair in ((a, b) for a in bots for b in rivals) for way in (1, -1)]
        else:
            played = arena.tournament(bots, matches_per_pair=2, seed=1)
            self.lineups = list(permutations(bots, 2))
        info = replace(played.info, settings=replace(played.info.settings, matches_per_pair=matches))
        if self.is_comparison:
            settings = replace(info.settings, format=COMPARISON, challengers=list(bots))
            info = replace(info, format=COMPARISON, settings=settings)
        scenario = as_setting([played.matches[0].line.scenario] * scenarios) if scenarios else None
        self.header = replace(played.header, tournament=info, scenario=scenario)
        self.state = state_of(self.header)
        self.rulebook = Rulebook(self.state, Plugins())

    def true_mean(self, name):
        return self.skills[name] + fmean(
            self.gives[each] for each in self.opponents or self.skills if each != name
        )

    def play(self, rng):
        luck, scoreboard, scored = {}, Scoreboard(self.state, self.rulebook), []

        def drawn(*key):
            if key not in luck:
                luck[key] = rng.gauss(0, 1)
            return luck[key]

        for lineup in self.lineups:
            for repeat in range(self.repeats):
                shared_by = lineup[0] in self.skills if self.is_comparison else lineup
                scenario = repeat % self.scenarios if self.scenarios else (shared_by, repeat)
                won = drawn(scenario, lineup)
                scores = {
                    seat: self.skills.get(name, 0)
                    + self.gives[other]
                    + way * (1 + won)
                    + drawn(scenario)
                    + drawn(scenario, name)
                    for seat, name, other, way in zip("AB", lineup, lineup[::-1], (1, -1), strict=True)
                }
                seats = dict(zip("AB", lineup, strict=True))
                deal = SimpleNamespace(stage=0, lineup=lineup, repeat=repeat)
                scoreboard.add(
                    SimpleNamespace(
                        deal=deal, seats=seats, scores=scores, ending="no_deal", plays=[], forfeited=()
                    )
                )
                scored.append(Scored(seats, scores, 0, repeat, False))
        info = replace(self.header.tournament, standings=scoreboard.standings())
        return Results(replace(self.header, tournament=info), list, lambda: scored)


DESIGNS = {
    "run, drawn": {"matches": 10},
    "run, set of 6": {"matches": 24, "scenarios": 6},
    "compare, drawn": {"matches": 20, "opponents": (0, 3)},
    "compare, set of 6": {"matches": 24, "scenarios": 6, "opponents": (0, 3)},
    "compare, drawn, against each other": {"matches": 20, "opponents": ()},
}


def coverage(design, runs):
    """The shares of the means' intervals, and of the differences', that hold the truth."""
    world, rng = World([0, 0.5, 1, 2], generosity=2, **design), Random(1)
    means, differences = [], []
    for results in (world.play(rng) for _ in range(runs)):
        means += [row.low <= world.true_mean(row.name) <= row.high for row in results.standings]
        differences += [
            each["low"] <= world.true_mean(each["a"]) - world.true_mean(each["b"]) <= each["high"]
            for each in results.comparisons()
        ]
    return fmean(means), fmean(differences)


def share_with_a_finding(skills, design, runs):
    world, rng = World(skills, **design), Random(2)
    return fmean(any(each["is_significant"] for each in world.play(rng).comparisons()) for _ in range(runs))


if __name__ == "__main__":
    for name, design in DESIGNS.items():
        figures = (*coverage(design, 2_000), share_with_a_finding([0] * 8, design, 1_000))
        print(name, *(f"{each:.1%}" for each in figures), sep=" | ", flush=True)
