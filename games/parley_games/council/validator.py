"""The validator: met, violated or unknown for each hard constraint, from the agenda's facts alone.

`broken` judges plans in bulk and `judge` explains one, by way of `broken`, so the two can't disagree.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from parley_games.council.brief import budget_issue
from parley_games.council.plans import Floats, Mask, Menu, Plans
from parley_games.council.terms import alternatives
from parley_games.council.wording import money
from parley_protocol.constraints import Constraints
from parley_protocol.council import Plan
from parley_protocol.mediation import Requirement, Verdict


class Rule(ABC):
    kind: Requirement
    value: str | float
    text: str
    """What it asks, to follow a name: "Rahul must have AC"."""

    @abstractmethod
    def broken(self, plans: Plans) -> Mask: ...

    @abstractmethod
    def judge(self, plan: Plan) -> tuple[Verdict, str]: ...

    def strain(self, plans: Plans) -> Floats | float:
        """How far it would have to give for each plan, as a share of itself."""
        return 1.0

    def at_risk(self, plans: Plans) -> Mask | bool:
        """Whether something in each plan suggests a breach without proving one."""
        return False


class Term:
    """Something that an option may have."""

    def __init__(self, menu: Menu, text: str) -> None:
        self._menu = menu
        self._sides = [menu.terms.find(side) for side in alternatives(text)]
        self._having = {number for side in self._sides for number in side.having}
        self._denying = {number for side in self._sides for number in side.denying}
        self.is_offered = bool(self._having)
        self.is_mentioned = bool(self._having or self._denying)

    def appears(self, plans: Plans) -> Mask:
        return plans.include(self._menu.mask(self._having))

    def is_assured(self, plans: Plans) -> Mask:
        """An air-conditioned train doesn't make up for a non-AC room."""
        mask = self._menu.mask
        sides = [
            plans.include(mask(having)) & ~plans.include(mask(denying)) for having, denying in self._sides
        ]
        return np.asarray(np.logical_or.reduce(sides))

    def providers(self, plan: Plan) -> str:
        return self._menu.names(plan, self._having)

    def deniers(self, plan: Plan) -> str:
        return self._menu.names(plan, self._denying)


class _TermRule(Rule):
    value: str

    def __init__(self, menu: Menu, term: str) -> None:
        self.value = term
        self._menu = menu
        self._term = Term(menu, term)
        self._doubt: str | None = None
        if not self._term.is_mentioned:
            if not menu.is_tagged:
                self._doubt = f"the options have no tags, so nothing is known of {term}"
            elif re.search(r"\d", term) and not menu.agenda.brief:
                self._doubt = f'no option says "{term}", and figures in tags are not compared'


class MustHave(_TermRule):
    kind = "must_have"

    def __init__(self, menu: Menu, term: str) -> None:
        super().__init__(menu, term)
        self.text = f"must have {term}"
        self.is_offered = self._term.is_offered

    def broken(self, plans: Plans) -> Mask:
        return np.zeros(len(plans), bool) if self._doubt else ~self._term.is_assured(plans)

    def judge(self, plan: Plan) -> tuple[Verdict, str]:
        if self._doubt:
            return "unknown", self._doubt
        if not self.broken(Plans.of(self._menu, plan))[0]:
            return "met", f"{self.value} comes with {self._term.providers(plan)}"
        if deniers := self._term.deniers(plan):
            return "violated", f"{self.value} is ruled out by {deniers}"
        return "violated", f"{'nothing in the plan' if self.is_offered else 'no option'} lists {self.value}"


class Reject(_TermRule):
    kind = "reject"

    def __init__(self, menu: Menu, term: str) -> None:
        super().__init__(menu, term)
        self.text = f"rejects {term}"
        # A brief's options are wishes, so one that is vague hides nothing.
        sides = [] if menu.agenda.brief else alternatives(term)
        self._suspects = {number for side in sides for number in menu.terms.hints(side)}

    def broken(self, plans: Plans) -> Mask:
        return self._term.appears(plans)

    def at_risk(self, plans: Plans) -> Mask:
        return plans.include(self._menu.mask(self._suspects))

    def judge(self, plan: Plan) -> tuple[Verdict, str]:
        if self.broken(Plans.of(self._menu, plan))[0]:
            return "violated", f"{self.value} comes with {self._term.providers(plan)}"
        if suspects := self._menu.names(plan, self._suspects):
            return "unknown", f"{self.value} may come with {suspects}, which lists things of that kind"
        return ("unknown", self._doubt) if self._doubt else ("met", f"nothing in the plan lists {self.value}")


class Budget(Rule):
    value: float

    def __init__(self, menu: Menu, kind: Requirement, limit: float, currency: str | None) -> None:
        self.kind, self.value = kind, limit
        self._menu = menu
        self._currency = currency or menu.agenda.currency
        self._is_comparable = self._currency == menu.agenda.currency
        self._is_ceiling = kind == "budget_max"
        self.text = f"spends at {'most' if self._is_ceiling else 'least'} {money(limit, self._currency)}"

    def spending(self, plans: Plans) -> Floats:
        return plans.cost

    def is_known(self, plans: Plans) -> Mask:
        return plans.priced & self._is_comparable

    def broken(self, plans: Plans) -> Mask:
        if self._is_ceiling:
            # A missing price can only add to the cost.
            return (plans.cost > self.value) & self._is_comparable
        return (plans.cost < self.value) & self.is_known(plans)

    def strain(self, plans: Plans) -> Floats:
        return np.abs(self.spending(plans) - self.value) / (self.value or 1)

    def judge(self, plan: Plan) -> tuple[Verdict, str]:
        plans = Plans.of(self._menu, plan)
        cost, limit = (
            money(float(amount), self._currency) for amount in (self.spending(plans)[0], self.value)
        )
        if self.broken(plans)[0]:
            return "violated", f"{cost} is {'over' if self._is_ceiling else 'under'} the limit of {limit}"
        if not self._is_comparable:
            other = self._menu.agenda.currency or "the other amounts"
            return "unknown", f"a budget in {self._currency} can't be compared with {other}"
        if not plans.priced[0]:
            unpriced = self._menu.names(plan, np.flatnonzero(self._menu.unpriced))
            return "unknown", f"there is no price for {unpriced}"
        return "met", f"{cost} is at {'most' if self._is_ceiling else 'least'} {limit}"


class BriefBudget(Budget):
    """A brief has an issue for each currency, so two budgets in rupees still clash beside one in dollars."""

    def spending(self, plans: Plans) -> Floats:
        issues = self._menu.numbers
        limits = issues.get(budget_issue(self._currency)) or issues.get(budget_issue(None), {})
        return plans.total(self._menu.costs * self._menu.mask(limits.values()))

    def broken(self, plans: Plans) -> Mask:
        spending = self.spending(plans)
        return spending > self.value if self._is_ceiling else spending < self.value


def hard_rules(menu: Menu, constraints: Constraints) -> Iterator[Rule]:
    budget = BriefBudget if menu.agenda.brief else Budget
    if constraints.budget_min is not None:
        yield budget(menu, "budget_min", constraints.budget_min, constraints.currency)
    if constraints.budget_max is not None:
        yield budget(menu, "budget_max", constraints.budget_max, constraints.currency)
    yield from (MustHave(menu, term) for term in dict.fromkeys(constraints.must_have))
    yield from (Reject(menu, term) for term in dict.fromkeys(constraints.reject))
