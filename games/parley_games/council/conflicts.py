"""When no plan can pass: the fewest demands that are to blame."""

from typing import NamedTuple

import numpy as np

from parley_games.council.survey import Survey
from parley_games.council.validator import Rule
from parley_games.wording import listed
from parley_protocol.mediation import Conflict, Need

_MOST_STEPS = 2_000


class _Claim(NamedTuple):
    party: int
    rule: Rule
    breakers: int
    """A bit for each plan that breaks the rule."""


class _OutOfSteps(Exception):
    pass


class _Search:
    """Sets of plans are Python integers, which makes a step over a million plans take about a millisecond."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._steps = 0
        self._every_plan = (1 << len(survey.plans)) - 1
        rules = [(party, rule) for party, each in enumerate(survey.interests) for rule in each.rules]
        breaches = np.zeros(len(survey.plans), np.uint16)
        for _, rule in rules:
            breaches += rule.broken(survey.plans)
        # The highest bit is the plan that breaks least, and so offers the fewest branches.
        order = np.argsort(breaches, kind="stable")[::-1]
        self._claims = [
            _Claim(party, rule, int.from_bytes(np.packbits(broken[order], bitorder="little"), "little"))
            for party, rule in rules
            if (broken := rule.broken(survey.plans)).any()
        ]

    def irreducible(self) -> list[_Claim]:
        kept = self._claims
        for claim in self._claims:
            rest = [other for other in kept if other is not claim]
            if not self._passing(rest):
                kept = rest
        return kept

    def extend(self, chosen: list[_Claim], room: int) -> list[_Claim] | None:
        """Any conflict that includes `chosen` must also rule out each plan that `chosen` lets pass."""
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise _OutOfSteps
        if not (passing := self._passing(chosen)):
            return chosen
        plan = passing.bit_length() - 1
        against = [claim for claim in self._claims if claim.breakers >> plan & 1] if room else []
        lost = {claim.party for claim in chosen if claim.breakers >> plan & 1}
        for claim in against:
            if claim.party not in lost and (found := self.extend([*chosen, claim], room - 1)):
                return found
        return None

    def _passing(self, claims: list[_Claim]) -> int:
        unhappy: dict[int, int] = {}
        for claim in claims:
            unhappy[claim.party] = unhappy.get(claim.party, 0) | claim.breakers
        spare = len(self._survey.interests) - self._survey.quorum
        # Entry n holds the plans that lose at least n parties.
        losing = [self._every_plan] + [0] * (spare + 1)
        vetoed = 0
        for party, plans in unhappy.items():
            if self._survey.vetoes[party]:
                vetoed |= plans
            for count in range(spare + 1, 0, -1):
                losing[count] |= losing[count - 1] & plans
        return self._every_plan ^ (vetoed | losing[-1])


def find_conflict(survey: Survey) -> Conflict:
    """For a survey in which nothing passes."""
    search = _Search(survey)
    claims, smallest = search.irreducible(), True
    try:
        claims = next(filter(None, (search.extend([], size) for size in range(1, len(claims)))), claims)
    except _OutOfSteps:
        smallest = False
    demands = []
    for party, rule, _ in sorted(claims, key=lambda claim: claim.party):
        name = survey.interests[party].party.name
        text = f"{name} {rule.text}" + " (no option lists it)" * rule.is_unlisted
        demands.append(Need(name, rule.kind, rule.value, text))
    lead = "No plan meets this" if len(demands) == 1 else "No plan meets these together"
    return Conflict(demands, smallest, f"{lead}: {listed(demand.text for demand in demands)}.")
