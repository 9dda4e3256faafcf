"""When no plan can pass: the fewest demands to blame, and the smallest changes that would let one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from parley_games.council.plans import Plans
from parley_games.council.survey import Survey
from parley_games.council.validator import Interests, Rule
from parley_games.wording import listed
from parley_protocol.mediation import Change, Conflict, Fix, Need

_MOST_STEPS = 2_000
# So small that no amount of shortfall outweighs one more change.
_SHORTFALL_WEIGHT = 1e-4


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
        breaches = survey.plans.count(rule.broken(survey.plans) for rule in survey.rules)
        # The highest bit is the plan that breaks least, and so offers the fewest branches.
        order = np.argsort(breaches, kind="stable")[::-1]
        self._claims = [
            _Claim(party, rule, int.from_bytes(np.packbits(broken[order], bitorder="little"), "little"))
            for party, interests in enumerate(survey.interests)
            for rule in interests.rules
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


def find_fixes(survey: Survey) -> Iterator[Fix]:
    """Fewest changes first, then least shortfall. None includes all the changes of an earlier one.

    There may be none: no fix breaks an allergy, a diet or a need of access, even of someone outvoted.
    """
    plans, vetoes = survey.plans, np.array(survey.vetoes)
    efforts = np.empty((len(vetoes), len(plans)))
    for party, interests in enumerate(survey.interests):
        efforts[party] = interests.effort(plans, _SHORTFALL_WEIGHT)
    others_needed = max(0, survey.quorum - int(vetoes.sum()))
    others = efforts[~vetoes]
    if others_needed < len(others):
        others.sort(axis=0)
    totals = efforts[vetoes].sum(axis=0) + others[:others_needed].sum(axis=0)
    totals[plans.count(rule.broken(plans) for rule in survey.rules if not rule.is_negotiable) > 0] = np.inf
    while np.isfinite(totals[best := int(totals.argmin())]):
        cheapest = [party for party in np.argsort(efforts[:, best], kind="stable") if not vetoes[party]]
        plan = plans.catalog.only(plans[best])
        won_over = (survey.interests[n] for n in sorted([*np.flatnonzero(vetoes), *cheapest[:others_needed]]))
        broken = {each: [rule for rule in each.rules if rule.broken(plan)] for each in won_over}
        yield _fix(broken, plan)
        waived = [rule for rules in broken.values() for rule in rules]
        totals[plans.count(rule.broken(plans) for rule in waived) == len(waived)] = np.inf


def _fix(broken: dict[Interests, list[Rule]], plan: Plans) -> Fix:
    changes, lines = {}, []
    for interests, rules in broken.items():
        change, asks = Change(**asdict(interests.constraints)), []
        for rule in rules:
            change, ask = rule.give_way(change, plan)
            asks.append(ask)
        if asks:
            changes[interests.party.name] = change
            lines.append(f"{interests.party.name}: {', '.join(asks)}")
    return Fix("; ".join(lines), changes, plan[0])
