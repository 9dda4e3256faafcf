"""Every plan of a scenario, judged exactly."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parley_games.council.interests import Interests, harmony, passes
from parley_games.council.plans import Floats, Mask, Plans, catalog_of
from parley_protocol.council import CouncilScenario, Plan


class Survey:
    def __init__(self, scenario: CouncilScenario) -> None:
        self.quorum = scenario.quorum
        self.vetoes = [party.veto for party in scenario.parties]
        self.interests = [Interests(scenario.agenda, party) for party in scenario.parties]
        self.plans = Plans(catalog_of(scenario.agenda))
        self._satisfied: list[Mask] = []
        self._welfare = np.zeros(len(self.plans))
        self.best_utilities: list[float] = []
        self.harmony = harmony(map(self._count_in, self.interests))
        self.passing = passes(self._satisfied, self.vetoes, self.quorum)

    def best_plan(self) -> Plan | None:
        """Of the plans that pass, the one with least to check, and then the highest harmony."""
        best = np.flatnonzero(self.passing)
        if not len(best):
            return None
        for measure in self._measures():
            best = best[measure[best] >= measure[best].max() - 1e-12]
        return self.plans[best[0]]

    def nearest_plan(self) -> Plan:
        """The one that breaks least, sparing first what can't give way."""
        breaches = np.zeros(len(self.plans), np.int32)
        for rule in (rule for each in self.interests for rule in each.rules):
            breaches += rule.broken(self.plans) * np.int32(1 if rule.is_negotiable else 10_000)
        return self.plans[breaches.argmin()]

    def _measures(self) -> Iterator[NDArray[Any]]:
        """What decides between plans, weightiest first. More is better."""
        needs = [rule for each in self.interests for rule in each.needs]
        if self.quorum < len(self.interests):
            # To outvote someone's need is worse than to leave it unknown.
            yield -self._count(rule.broken(self.plans) for rule in needs if not rule.is_negotiable)
            yield -self._count(rule.broken(self.plans) for rule in needs)
        yield -self._count(each.unknowns(self.plans) for each in self.interests)
        yield -self._count(rule.at_risk(self.plans) for rule in needs)
        yield self.harmony
        # An outvoted party can make every harmony 0, so ties are common enough to matter.
        yield self._count(self._satisfied)
        yield self._welfare
        yield np.where(self.plans.priced, -self.plans.cost, -np.inf)

    def _count(self, terms: Iterable[NDArray[Any] | bool]) -> NDArray[np.int16]:
        count = np.zeros(len(self.plans), np.int16)
        for term in terms:
            count += term
        return count

    def _count_in(self, interests: Interests) -> Floats:
        """One party at a time, since all their utilities at once could take hundreds of megabytes."""
        utility, satisfied = interests.evaluate(self.plans)
        self._satisfied.append(satisfied)
        self._welfare += utility
        self.best_utilities.append(float(utility.max()))
        return utility
