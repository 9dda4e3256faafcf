"""Every plan of a scenario, judged exactly."""

import numpy as np

from parley_games.council.interests import Interests, harmony, passes
from parley_games.council.plans import Floats, Mask, Plans, menu_of
from parley_protocol.council import CouncilScenario, Plan


class Survey:
    def __init__(self, scenario: CouncilScenario) -> None:
        self.quorum = scenario.quorum
        self.vetoes = [party.veto for party in scenario.parties]
        self.interests = [Interests(scenario.agenda, party) for party in scenario.parties]
        self.plans = Plans(menu_of(scenario.agenda))
        self._satisfied: list[Mask] = []
        self._welfare = np.zeros(len(self.plans))
        self.best_utilities: list[float] = []
        self.harmony = harmony(map(self._count_in, self.interests))
        self.passing = passes(self._satisfied, self.vetoes, self.quorum)

    def best_plan(self) -> Plan | None:
        """The passing plan of highest harmony. Filter first: the most harmonious plan of all often fails."""
        best = np.flatnonzero(self.passing)
        if not len(best):
            return None
        # An outvoted party can make every harmony 0, so ties are common enough to matter.
        backers = np.asarray(np.sum(self._satisfied, axis=0, dtype=np.uint8))
        safety = np.zeros(len(self.plans), np.int16)
        for rule in (rule for each in self.interests for rule in each.rules):
            safety -= rule.at_risk(self.plans)
        thrift = np.where(self.plans.priced, -self.plans.cost, -np.inf)
        for merit in (self.harmony, backers, self._welfare, safety, thrift):
            best = best[merit[best] >= merit[best].max() - 1e-12]
        return self.plans[best[0]]

    def _count_in(self, interests: Interests) -> Floats:
        """One party at a time, since all their utilities at once could take hundreds of megabytes."""
        utility, satisfied = interests.appraise(self.plans)
        self._satisfied.append(satisfied)
        self._welfare += utility
        self.best_utilities.append(float(utility.max()))
        return utility
