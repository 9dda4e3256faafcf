"""Every plan of a scenario, judged exactly."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parley_games.council.plans import Floats, Mask, Plans, catalog_of
from parley_games.council.validator import Interests
from parley_protocol.council import CouncilScenario, Plan


class Survey:
    def __init__(self, scenario: CouncilScenario) -> None:
        self.quorum = scenario.quorum
        self.vetoes = [party.veto for party in scenario.parties]
        self.interests = [Interests(scenario.agenda, party) for party in scenario.parties]
        self.rules = [rule for each in self.interests for rule in each.rules]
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
        plans = self.plans
        firm = plans.count(rule.broken(plans) for rule in self.rules if not rule.is_negotiable)
        return plans[np.argmin(firm * 1e4 + plans.count(rule.broken(plans) for rule in self.rules))]

    def harmony_of(self, plan: Plan) -> float:
        return harmony(each.utility(plan) for each in self.interests).item()

    def _measures(self) -> Iterator[NDArray[Any]]:
        """What decides between plans, weightiest first. More is better."""
        plans, hard = self.plans, [rule for each in self.interests for rule in each.hard_rules]
        if self.quorum < len(self.interests):
            # To outvote someone's need is worse than to leave it unknown.
            yield -plans.count(rule.broken(plans) for rule in hard if not rule.is_negotiable)
            yield -plans.count(rule.broken(plans) for rule in hard)
        yield -plans.count(each.unknowns(plans) for each in self.interests)
        yield -plans.count(need.at_risk(plans) for each in self.interests for need in each.needs)
        yield self.harmony
        # An outvoted party can make every harmony 0, so ties are common enough to matter.
        yield plans.count(self._satisfied)
        yield self._welfare
        yield np.where(plans.priced, -plans.cost, -np.inf)

    def _count_in(self, interests: Interests) -> Floats:
        """One party at a time, since all their utilities at once could take hundreds of megabytes."""
        utility, satisfied = interests.evaluate(self.plans)
        self._satisfied.append(satisfied)
        self._welfare += utility
        self.best_utilities.append(float(utility.max()))
        return utility


def harmony(utilities: Iterable[Floats | float]) -> Floats:
    """The harmonic mean of the parties' utilities, for each plan. A utility of 0 makes it 0."""
    parties, reciprocals = 0, np.zeros(1)
    with np.errstate(divide="ignore"):
        for utility in utilities:
            parties, reciprocals = parties + 1, reciprocals + 1 / np.abs(utility)
    return parties / reciprocals


def passes(satisfied: Sequence[Mask | bool], vetoes: Sequence[bool], quorum: int) -> Mask:
    """Whether each plan satisfies a quorum that includes every holder of a veto."""
    table = np.array(satisfied)
    return np.asarray((table.sum(axis=0, dtype=np.uint8) >= quorum) & table[np.array(vetoes)].all(axis=0))
