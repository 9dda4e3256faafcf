"""The validator: what plans are worth to one party, and which of its rules they break.

Plans are judged in bulk, and one plan is explained by way of the same code, so the two can't disagree.
docs/council.md has the formulas.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from msgspec.structs import replace

from parley_games.council.plans import Catalog, Counts, Floats, Mask, Plans, catalog_of
from parley_games.wording import figure, limit_text, listed, money, shown
from parley_protocol.constraints import OPTION, CheckResult, Constraints, Doubt, HardNeed, Row, SpendingLimit
from parley_protocol.council import Agenda, Party, Plan
from parley_protocol.mediation import Change, Check, Requirement

_LEAST_UTILITY = 0.5


class Rule(ABC):
    """A hard constraint or a threshold. Where a method takes a `plan`, that is a `Plans` of one."""

    kind: Requirement
    value: str | float
    text: str
    """What it asks, to follow a name: "Rahul must have AC"."""
    is_negotiable = True
    """Whether a fix may ask for it to give way."""
    is_unlisted = False
    """It needs something that no option lists."""

    @abstractmethod
    def broken(self, plans: Plans) -> Mask: ...

    @abstractmethod
    def explain(self, plan: Plans, verdict: CheckResult) -> str: ...

    @abstractmethod
    def give_way(self, change: Change, plan: Plans) -> tuple[Change, str]:
        """The change, loosened just enough to allow the plan, and what that asks in words."""

    def shortfall(self, plans: Plans) -> Floats | float:
        """How far it would have to give for each plan, as a share of itself."""
        return 1.0

    def unknown(self, plans: Plans) -> Mask:
        """Whether it can't be checked on each plan."""
        return np.zeros(len(plans), bool)

    def judge(self, plan: Plans) -> tuple[CheckResult, str]:
        verdict: CheckResult = "violated" if self.broken(plan) else "unknown" if self.unknown(plan) else "met"
        return verdict, self.explain(plan, verdict)


class Need(Rule):
    """Something to have or to refuse, or a limit on a number."""

    def __init__(self, catalog: Catalog, need: HardNeed) -> None:
        self._catalog, self.need = catalog, need
        self.kind, self.value, self.text = need.kind, need.value, need.text
        self.is_negotiable, self.is_unlisted = need.remedy is not None, need.is_unlisted
        self.cells = {number: cells for cells in need.cells for number in cells.options}
        """By option number, for the options that it bears on."""

    def broken(self, plans: Plans) -> Mask:
        broken = plans.include(self._with_verdict("violated"))
        ways = [plans.include(way.any_of) & ~plans.include(way.none_of) for way in self.need.ways]
        return broken | ~np.logical_or.reduce(ways) if ways else broken

    def unknown(self, plans: Plans) -> Mask:
        return plans.include(self._with_verdict("unknown")) & ~self.broken(plans)

    def at_risk(self, plans: Plans) -> Mask:
        """Whether something in each plan suggests a breach without proving one."""
        return plans.include([n for cells in self.need.cells if cells.is_risky for n in cells.options])

    def explain(self, plan: Plans, verdict: CheckResult) -> str:
        chosen = [number for number in plan.numbers if number in self.cells]
        reason = self.reason(n for n in chosen if self.cells[n].verdict == verdict)
        reason = reason or self.need.reasons.get(verdict) or self.reason(chosen)
        return reason or f"nothing in the plan lists {shown(self.need.value)}"

    def give_way(self, change: Change, plan: Plans) -> tuple[Change, str]:
        assert self.need.remedy
        if self.kind == "limit":
            limits = tuple(each for each in change.limits if limit_text(each) != self.value)
            return replace(change, limits=limits), self.need.remedy
        kept = tuple(term for term in getattr(change, self.kind) if term != self.value)
        return replace(change, **{self.kind: kept}), self.need.remedy

    def assumption(self, plan: Plans) -> str:
        """Why the plan is only taken to meet it, if that is so."""
        return self.reason(n for n in plan.numbers if n in self.cells and self.cells[n].is_assumed)

    def reason(self, numbers: Iterable[int]) -> str:
        reasons = (self.cells[n].reason.replace(OPTION, self._catalog.options[n].name) for n in numbers)
        return "; ".join(dict.fromkeys(reasons))

    def _with_verdict(self, verdict: CheckResult) -> list[int]:
        return [n for cells in self.need.cells if cells.verdict == verdict for n in cells.options]


class Budget(Rule):
    value: float

    def __init__(self, catalog: Catalog, limit: SpendingLimit) -> None:
        self._catalog, self.limit = catalog, limit
        self.kind, self.value = limit.kind, limit.amount
        self.costs = np.array(limit.costs) if limit.costs else catalog.costs
        self.is_comparable = limit.currency == catalog.agenda.currency
        self.is_ceiling = limit.kind == "budget_max"
        self._bound = f"at {'most' if self.is_ceiling else 'least'} {self.amount(self.value)}"
        self.text = f"spends {self._bound}"

    def amount(self, amount: float) -> str:
        return money(amount, self.limit.currency) + (f" a {self.limit.period}" if self.limit.period else "")

    def spending(self, plans: Plans) -> Floats:
        return plans.total(self.costs) if self.limit.costs else plans.cost

    def is_known(self, plans: Plans) -> Mask:
        return plans.priced & self.is_comparable

    def broken(self, plans: Plans) -> Mask:
        # A brief has an issue for each currency, so budgets in rupees still clash beside one in dollars.
        is_brief = self._catalog.agenda.brief
        if self.is_ceiling:
            # A missing price can only add to the cost.
            return (self.spending(plans) > self.value) & (self.is_comparable or is_brief)
        return (self.spending(plans) < self.value) & (self.is_known(plans) | is_brief)

    def unknown(self, plans: Plans) -> Mask:
        is_in_doubt = ~self.is_known(plans)
        if self.limit.doubt:
            is_in_doubt |= self.spending(plans) > 0
        return is_in_doubt & ~self.broken(plans)

    def shortfall(self, plans: Plans) -> Floats:
        return _share_of(self.spending(plans) - self.value, self.value)

    def explain(self, plan: Plans, verdict: CheckResult) -> str:
        agenda = self._catalog.agenda
        if verdict != "unknown":
            return self.compare(self.spending(plan).item(), verdict)
        if not self.is_comparable:
            other = agenda.currency or "the other amounts"
            return f"a budget in {self.limit.currency} can't be compared with {other}"
        if unpriced := [self._catalog.options[n].name for n in plan.numbers if n in self._catalog.unpriced]:
            # A brief's options are all called "include" or "exclude".
            return f"there is no price for {'the plan' if agenda.brief else listed(unpriced)}"
        return self.limit.doubt or ""

    def compare(self, cost: float, verdict: CheckResult) -> str:
        breach = f"{'over' if self.is_ceiling else 'under'} the limit of {self.amount(self.value)}"
        return f"{self.amount(cost)} is {self._bound if verdict == 'met' else breach}"

    def give_way(self, change: Change, plan: Plans) -> tuple[Change, str]:
        cost = self.spending(plan).item()
        gap = money(round(abs(cost - self.value), 6), self.limit.currency)
        ask = "more (a budget" if self.is_ceiling else "less (a minimum"
        return replace(change, **{self.kind: cost}), f"{gap} {ask} of {self.amount(cost)})"


class Threshold(Rule):
    kind = "threshold"
    value: float

    def __init__(self, least: float, noun: str, measure: Callable[[Plans], Floats]) -> None:
        self.value, self._noun, self._measure = least, noun, measure
        self.text = f"needs a {noun} of {figure(least)}"

    def broken(self, plans: Plans) -> Mask:
        return self._measure(plans) < self.value

    def shortfall(self, plans: Plans) -> Floats:
        return _share_of(self.value - self._measure(plans), self.value)

    def explain(self, plan: Plans, verdict: CheckResult) -> str:
        return f"the {self._noun} is {figure(self._measure(plan).item())}, and it takes {figure(self.value)}"

    def give_way(self, change: Change, plan: Plans) -> tuple[Change, str]:
        reached = self._measure(plan).item()
        ask = f"a threshold of {figure(reached)} in place of {figure(self.value)}"
        return replace(change, threshold=reached), ask


class Interests:
    def __init__(self, agenda: Agenda, party: Party) -> None:
        self.party = party
        self.catalog = catalog = catalog_of(agenda)
        self.constraints = party.constraints or Constraints()
        self._row = row = party.row or Row()
        self.budgets = [Budget(catalog, limit) for limit in row.budgets]
        self.needs = [Need(catalog, need) for need in row.needs]
        self.hard_rules = [*self.budgets, *self.needs]
        self.rules = list(self.hard_rules)
        """All that it takes to satisfy this party."""
        if party.threshold is not None:
            self.rules.append(
                Threshold(party.threshold, "score" if party.scores else "utility", self._measure)
            )
        self._guesses = [Need(catalog, guess) for doubt in row.doubts for guess in doubt.guesses]
        scores = party.scores or {}
        points = [scores.get(issue, {}).get(option, 0) for issue, option in catalog.choices]
        self._points = np.array(points, float)
        self._most_points = sum(float(self._points[span].max()) for span in catalog.spans)

    @property
    def least_utility(self) -> float:
        """No plan that satisfies this party is worth less."""
        if not self.party.scores:
            return max(_LEAST_UTILITY, self.party.threshold or 0)
        return max(0, self.party.threshold or 0) / self._most_points if self._most_points > 0 else 0

    def evaluate(self, plans: Plans) -> tuple[Floats, Mask]:
        """Each plan's utility, and whether it satisfies."""
        allowed = np.ones(len(plans), bool)
        for rule in self.hard_rules:
            allowed &= ~rule.broken(plans)
        utility = measured = self._measure(plans)
        if self.party.scores:
            most = self._most_points
            utility = (
                np.clip(measured / most, 0, 1) if most > 0 else (measured >= round(most, 6)).astype(float)
            )
        satisfied = allowed if self.party.threshold is None else allowed & (measured >= self.party.threshold)
        return utility * allowed, satisfied

    def unknowns(self, plans: Plans) -> Counts:
        """How much someone would have to check in each plan."""
        count = plans.count(rule.unknown(plans) for rule in self.hard_rules)
        count += plans.count(_is_open(doubt, plans) for doubt in self._row.doubts)
        for guess in self._guesses:
            # To go against a guess weighs more than to leave a need unknown.
            count += np.int16(3) * guess.broken(plans) + guess.unknown(plans) + guess.at_risk(plans)
        return count

    def effort(self, plans: Plans, shortfall_weight: float) -> Floats:
        """How much would have to give for each plan: 1 for each rule, and up to the weight for how far."""
        effort = np.zeros(len(plans))
        for rule in self.rules:
            if (broken := rule.broken(plans)).any():
                shortfall = rule.shortfall(plans)
                effort += broken * (1 + shortfall_weight * shortfall / (1 + shortfall))
        return effort

    def best_plan(self) -> Plan:
        if self.party.scores and not self.hard_rules:
            return self.catalog.plan(span[int(self._points[span].argmax())] for span in self.catalog.spans)
        plans = Plans(self.catalog)
        utility, satisfied = self.evaluate(plans)
        if not utility.any():
            return plans[plans.count(rule.broken(plans) for rule in self.hard_rules).argmin()]
        unknowns = self.unknowns(plans)
        surest = satisfied & (unknowns == unknowns.min(initial=unknowns.max(), where=satisfied))
        return plans[np.argmax(utility + satisfied + surest)]

    def utility(self, plan: Plan) -> float:
        return self.evaluate(self.catalog.only(plan))[0].item()

    def is_satisfied(self, plan: Plan) -> bool:
        return self.evaluate(self.catalog.only(plan))[1].item()

    def score(self, plan: Plan) -> float | None:
        return self._measure(self.catalog.only(plan)).item() if self.party.scores else None

    def checks(self, plan: Plan) -> list[Check]:
        only = self.catalog.only(plan)
        return [Check(self.party.name, rule.kind, rule.value, *rule.judge(only)) for rule in self.rules]

    def faults(self, plan: Plan) -> list[str]:
        return [check.reason for check in self.checks(plan) if check.verdict == "violated"]

    def to_check(self, plan: Plan) -> Iterator[str]:
        """Whatever keeps the plan from plainly suiting this party."""
        outcomes = {"violated": "the plan does not allow for", "unknown": "could not be checked"}
        for rule, check in zip(self.rules, self.checks(plan), strict=True):
            if outcome := outcomes.get(check.verdict):
                yield f"{self.party.name} {rule.text}, which {outcome} ({check.reason})"
        yield from (f"{self.party.name} {each.text}" for each in self.doubts_in(plan))

    def preferences_met(self, plan: Plan) -> list[str]:
        only = self.catalog.only(plan)
        return [text for text, options in self._row.wishes.items() if only.include(options)]

    def doubts_in(self, plan: Plan) -> list[Doubt]:
        return [each for each in self._row.doubts if _is_open(each, self.catalog.only(plan))]

    def _measure(self, plans: Plans) -> Floats:
        """What a threshold is set on: the score, or with no scores the utility."""
        if self.party.scores:
            return plans.total(self._points)
        wishes = self._row.wishes.values()
        parts = [plans.count(map(plans.include, wishes)) / len(wishes)] if wishes else []
        for rule in self.budgets:
            if self._row.values_savings and rule.is_ceiling:
                spent = rule.spending(plans) / rule.value if rule.value else rule.spending(plans) > 0
                parts.append(np.clip(1 - spent, 0, 1) * rule.is_known(plans))
        if not parts:
            return np.ones(len(plans))
        return np.round(_LEAST_UTILITY + (1 - _LEAST_UTILITY) * sum(parts[1:], parts[0]) / len(parts), 9)


def _is_open(doubt: Doubt, plans: Plans) -> Mask:
    return np.ones(len(plans), bool) if doubt.options is None else plans.include(doubt.options)


def _share_of(gap: Floats, limit: float) -> Floats:
    # Plans are summed to a millionth, and dividing by less could overflow.
    return np.abs(gap) / max(abs(limit) or 1, 1e-6)
