"""What a plan is worth to one party, and to them all. docs/council.md has the formulas."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from parley_games.council.plans import Floats, Mask, Menu, Plans, menu_of
from parley_games.council.validator import Budget, Rule, Term, hard_rules
from parley_games.council.wording import figure
from parley_protocol.constraints import Constraints
from parley_protocol.council import Agenda, Party, Plan
from parley_protocol.mediation import Check, Verdict

_LEAST_MERIT = 0.5


class Appraisal(NamedTuple):
    utility: Floats
    satisfied: Mask


class Threshold(Rule):
    kind = "threshold"
    value: float

    def __init__(self, menu: Menu, least: float, noun: str, measure: Callable[[Plans], Floats]) -> None:
        self.value = least
        self.text = f"needs a {noun} of {figure(least)}"
        self.measure = measure
        self._menu = menu
        self._noun = noun

    def broken(self, plans: Plans) -> Mask:
        return self.measure(plans) < self.value

    def strain(self, plans: Plans) -> Floats:
        return np.abs(self.value - self.measure(plans)) / (abs(self.value) or 1)

    def judge(self, plan: Plan) -> tuple[Verdict, str]:
        plans = Plans.of(self._menu, plan)
        reason = f"the {self._noun} is {figure(self.measure(plans)[0])}, and it takes {figure(self.value)}"
        return "violated" if self.broken(plans)[0] else "met", reason


class Interests:
    def __init__(self, agenda: Agenda, party: Party) -> None:
        self.party = party
        self.menu = menu = menu_of(agenda)
        self.constraints = party.constraints or Constraints()
        self._hard = list(hard_rules(menu, self.constraints))
        self._preferences = {text: Term(menu, text) for text in self.constraints.preferences}
        given = party.scores or {}
        self._points = np.array(
            [given.get(issue, {}).get(option, 0) for issue in menu.numbers for option in menu.numbers[issue]],
            float,
        )
        self._most_points = sum(float(self._points[span].max()) for span in menu.spans)
        self.rules = list(self._hard)
        """All that it takes to satisfy this party."""
        if party.threshold is not None:
            noun, measure = ("score", self._scores) if party.scores else ("utility", self._merits)
            self.rules.append(Threshold(menu, party.threshold, noun, measure))

    @property
    def least_utility(self) -> float:
        """No plan that satisfies this party is worth less."""
        if not self.party.scores:
            return max(_LEAST_MERIT, self.party.threshold or 0)
        return max(0, self.party.threshold or 0) / self._most_points if self._most_points > 0 else 0

    def appraise(self, plans: Plans) -> Appraisal:
        allowed = np.ones(len(plans), bool)
        for rule in self._hard:
            allowed &= ~rule.broken(plans)
        measured = self._scores(plans) if self.party.scores else self._merits(plans)
        utility = self._share(measured) if self.party.scores else measured
        satisfied = allowed if self.party.threshold is None else allowed & (measured >= self.party.threshold)
        return Appraisal(utility * allowed, satisfied)

    def best_plan(self) -> Plan:
        if self.party.scores and not self._hard:
            return self.menu.plan(span[int(self._points[span].argmax())] for span in self.menu.spans)
        plans = Plans(self.menu)
        utility, satisfied = self.appraise(plans)
        if not utility.any():
            return plans[np.argmin(sum((rule.broken(plans) for rule in self._hard), utility))]
        return plans[np.argmax(utility + satisfied)]

    def utility(self, plan: Plan) -> float:
        return float(self.appraise(Plans.of(self.menu, plan)).utility[0])

    def is_satisfied(self, plan: Plan) -> bool:
        return bool(self.appraise(Plans.of(self.menu, plan)).satisfied[0])

    def score(self, plan: Plan) -> float | None:
        return float(self._scores(Plans.of(self.menu, plan))[0]) if self.party.scores else None

    def checks(self, plan: Plan) -> list[Check]:
        return [Check(self.party.name, rule.kind, rule.value, *rule.judge(plan)) for rule in self.rules]

    def preferences_met(self, plan: Plan) -> list[str]:
        plans = Plans.of(self.menu, plan)
        return [text for text, term in self._preferences.items() if term.appears(plans)[0]]

    def _scores(self, plans: Plans) -> Floats:
        return plans.total(self._points)

    def _share(self, scores: Floats) -> Floats:
        if self._most_points > 0:
            return np.clip(scores / self._most_points, 0, 1)
        return (scores >= round(self._most_points, 6)).astype(float)

    def _merits(self, plans: Plans) -> Floats:
        parts = []
        if self._preferences:
            met = np.zeros(len(plans), np.uint8)
            for term in self._preferences.values():
                met += term.appears(plans)
            parts.append(met / len(self._preferences))
        for rule in self._hard:
            if isinstance(rule, Budget) and rule.kind == "budget_max":
                spent = rule.spending(plans) / rule.value if rule.value else rule.spending(plans) > 0
                parts.append(np.clip(1 - spent, 0, 1) * rule.is_known(plans))
        if not parts:
            return np.ones(len(plans))
        return np.round(_LEAST_MERIT + (1 - _LEAST_MERIT) * sum(parts[1:], parts[0]) / len(parts), 9)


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
