"""What a plan is worth to one party, and to them all. docs/council.md has the formulas."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parley_games.council.plans import Catalog, Floats, Mask, Plans, catalog_of
from parley_games.council.validator import Budget, Need, Rule, share_of
from parley_games.wording import figure
from parley_protocol.constraints import Constraints
from parley_protocol.council import Agenda, Party, Plan
from parley_protocol.grid import CheckResult, Doubt, Row
from parley_protocol.mediation import Check

_LEAST_UTILITY = 0.5


class Evaluation(NamedTuple):
    utility: Floats
    satisfied: Mask


class Threshold(Rule):
    kind = "threshold"
    value: float

    def __init__(self, catalog: Catalog, least: float, noun: str, measure: Callable[[Plans], Floats]) -> None:
        self.value = least
        self.text = f"needs a {noun} of {figure(least)}"
        self.measure = measure
        self._catalog = catalog
        self._noun = noun

    def broken(self, plans: Plans) -> Mask:
        return self.measure(plans) < self.value

    def shortfall(self, plans: Plans) -> Floats:
        return share_of(self.value - self.measure(plans), self.value)

    def judge(self, plan: Plan) -> tuple[CheckResult, str]:
        plans = Plans.of(self._catalog, plan)
        reason = f"the {self._noun} is {figure(self.measure(plans)[0])}, and it takes {figure(self.value)}"
        return "violated" if self.broken(plans)[0] else "met", reason


class Interests:
    def __init__(self, agenda: Agenda, party: Party) -> None:
        self.party = party
        self.catalog = catalog = catalog_of(agenda)
        self.constraints = party.constraints or Constraints()
        self._row = row = party.row or Row()
        self._budgets = [Budget(catalog, limit) for limit in row.budgets]
        self.budget_doubts = [each.doubt for each in row.budgets if each.doubt]
        self.needs: list[Rule] = [*self._budgets, *(Need(catalog, need) for need in row.needs)]
        """The hard constraints."""
        self._guesses = [Need(catalog, guess) for doubt in row.doubts for guess in doubt.guesses]
        self._wishes = {text: catalog.mask(options) for text, options in row.wishes.items()}
        given = party.scores or {}
        self._points = np.array(
            [
                given.get(issue, {}).get(option, 0)
                for issue in catalog.numbers
                for option in catalog.numbers[issue]
            ],
            float,
        )
        self._most_points = sum(float(self._points[span].max()) for span in catalog.spans)
        self.rules = list(self.needs)
        """All that it takes to satisfy this party."""
        if party.threshold is not None:
            noun, measure = ("score", self._scores) if party.scores else ("utility", self._utilities)
            self.rules.append(Threshold(catalog, party.threshold, noun, measure))

    @property
    def least_utility(self) -> float:
        """No plan that satisfies this party is worth less."""
        if not self.party.scores:
            return max(_LEAST_UTILITY, self.party.threshold or 0)
        return max(0, self.party.threshold or 0) / self._most_points if self._most_points > 0 else 0

    def evaluate(self, plans: Plans) -> Evaluation:
        allowed = np.ones(len(plans), bool)
        for rule in self.needs:
            allowed &= ~rule.broken(plans)
        measured = self._scores(plans) if self.party.scores else self._utilities(plans)
        utility = self._share(measured) if self.party.scores else measured
        satisfied = allowed if self.party.threshold is None else allowed & (measured >= self.party.threshold)
        return Evaluation(utility * allowed, satisfied)

    def best_plan(self) -> Plan:
        if self.party.scores and not self.needs:
            return self.catalog.plan(span[int(self._points[span].argmax())] for span in self.catalog.spans)
        plans = Plans(self.catalog)
        utility, satisfied = self.evaluate(plans)
        if not utility.any():
            return plans[np.argmin(sum((rule.broken(plans) for rule in self.needs), utility))]
        unknowns = self.unknowns(plans)
        surest = satisfied & (unknowns == unknowns.min(initial=unknowns.max(), where=satisfied))
        return plans[np.argmax(utility + satisfied + surest)]

    def unknowns(self, plans: Plans) -> NDArray[np.int16]:
        """How much someone would have to check in each plan."""
        count = np.zeros(len(plans), np.int16)
        for rule in self.needs:
            count += rule.unknown(plans)
        for doubt in self._row.doubts:
            count += self._is_open(doubt, plans)
        for guess in self._guesses:
            # To go against a guess weighs more than to leave a need unknown.
            count += np.int16(3) * guess.broken(plans) + guess.unknown(plans) + guess.at_risk(plans)
        return count

    def utility(self, plan: Plan) -> float:
        return float(self.evaluate(Plans.of(self.catalog, plan)).utility[0])

    def is_satisfied(self, plan: Plan) -> bool:
        return bool(self.evaluate(Plans.of(self.catalog, plan)).satisfied[0])

    def score(self, plan: Plan) -> float | None:
        return float(self._scores(Plans.of(self.catalog, plan))[0]) if self.party.scores else None

    def checks(self, plan: Plan) -> list[Check]:
        return [Check(self.party.name, rule.kind, rule.value, *rule.judge(plan)) for rule in self.rules]

    def faults(self, plan: Plan) -> list[str]:
        return [check.reason for check in self.checks(plan) if check.verdict == "violated"]

    def to_check(self, plan: Plan) -> Iterator[str]:
        """Whatever keeps the plan from plainly suiting this party."""
        for rule in self.rules:
            verdict, reason = rule.judge(plan)
            if verdict != "met":
                outcome = "the plan does not allow for" if verdict == "violated" else "could not be checked"
                yield f"{self.party.name} {rule.text}, which {outcome} ({reason})"
        yield from (f"{self.party.name} {each.text}" for each in self.doubts_in(plan))

    def preferences_met(self, plan: Plan) -> list[str]:
        plans = Plans.of(self.catalog, plan)
        return [text for text, options in self._wishes.items() if plans.include(options)[0]]

    def doubts_in(self, plan: Plan) -> list[Doubt]:
        return [each for each in self._row.doubts if self._is_open(each, Plans.of(self.catalog, plan))[0]]

    def _is_open(self, doubt: Doubt, plans: Plans) -> Mask:
        if doubt.options is None:
            return np.ones(len(plans), bool)
        return plans.include(self.catalog.mask(doubt.options))

    def _scores(self, plans: Plans) -> Floats:
        return plans.total(self._points)

    def _share(self, scores: Floats) -> Floats:
        if self._most_points > 0:
            return np.clip(scores / self._most_points, 0, 1)
        return (scores >= round(self._most_points, 6)).astype(float)

    def _utilities(self, plans: Plans) -> Floats:
        parts = []
        if self._wishes:
            met = np.zeros(len(plans), np.uint8)
            for options in self._wishes.values():
                met += plans.include(options)
            parts.append(met / len(self._wishes))
        for rule in self._budgets:
            if self._row.values_savings and rule.kind == "budget_max":
                spent = rule.spending(plans) / rule.value if rule.value else rule.spending(plans) > 0
                parts.append(np.clip(1 - spent, 0, 1) * rule.is_known(plans))
        if not parts:
            return np.ones(len(plans))
        return np.round(_LEAST_UTILITY + (1 - _LEAST_UTILITY) * sum(parts[1:], parts[0]) / len(parts), 9)


def harmony(utilities: Iterable[Floats]) -> Floats:
    """The harmonic mean of the parties' utilities, for each plan. A utility of 0 makes it 0."""
    parties, reciprocals = 0, np.zeros(1)
    with np.errstate(divide="ignore"):
        for utility in utilities:
            parties, reciprocals = parties + 1, reciprocals + 1 / np.abs(utility)
    return parties / reciprocals


def harmony_of(utilities: Iterable[float]) -> float:
    return float(harmony(np.array([utility]) for utility in utilities)[0])


def passes(satisfied: Sequence[Mask], vetoes: Sequence[bool], quorum: int) -> Mask:
    """Whether each plan satisfies a quorum that includes every holder of a veto."""
    table = np.array(satisfied)
    return np.asarray((table.sum(axis=0, dtype=np.uint8) >= quorum) & table[np.array(vetoes)].all(axis=0))
