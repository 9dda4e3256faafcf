"""A researcher's tournament in NegMAS, on all cores, with its optional figures and statistics off."""

import sys

import negmas_genius_agents
from negmas import Scenario
from negmas.tournaments.neg import cartesian_tournament

if __name__ == "__main__":
    names, rounds, repetitions, *folders = sys.argv[1:]
    agents = [getattr(negmas_genius_agents, name) for name in names.split(",")]
    results = cartesian_tournament(
        agents,
        [Scenario.from_genius_folder(folder) for folder in folders],
        n_steps=int(rounds),
        n_repetitions=int(repetitions),
        njobs=0,
        self_play=False,
        rotate_ufuns=False,
        save_stats=False,
        save_scenario_figs=False,
        verbosity=0,
    )
    if len(results.details) != len(agents) * (len(agents) - 1) * len(folders) * int(repetitions):
        raise RuntimeError("some matches were not played")
