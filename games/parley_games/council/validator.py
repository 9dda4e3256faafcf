"""The validator: met, violated or unknown for each hard constraint, from the agenda's facts alone.

`broken` judges plans in bulk and `judge` explains one, by way of `broken`, so the two can't disagree.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np

from parley_games.council.brief import budget_issue
from parley_games.council.plans import Catalog, Floats, Mask, Plans
from parley_games.council.wording import money
from parley_protocol.constraints import Constraints
from parley_protocol.council import Plan
from parley_protocol.mediation import CheckResult, Requirement


class Rule(ABC):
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
    def judge(self, plan: Plan) -> tuple[CheckResult, str]: ...

    def shortfall(self, plans: Plans) -> Floats | float:
        """How far it would have to give for each plan, as a share of itself."""
        return 1.0

    def unknown(self, plans: Plans) -> Mask | bool:
        """Whether it can't be checked on each plan."""
        return False

    def is_assumed(self, plans: Plans) -> Mask | bool:
        """Whether each plan meets it with no tag that says so outright."""
        return False

    def assumptions(self, plan: Plan) -> Iterable[str]:
        """Where a need of health, diet or access is met only because the tags are silent."""
        return ()

    def at_risk(self, plans: Plans) -> Mask | bool:
        """Whether something in each plan suggests a breach without proving one."""
        return False


def share_of(gap: Floats, limit: float) -> Floats:
    # Plans are summed to a millionth, and dividing by less could overflow.
    return np.abs(gap) / max(abs(limit) or 1, 1e-6)


class Budget(Rule):
    value: float

    def __init__(
        self, catalog: Catalog, kind: Requirement, limit: float, currency: str | None, is_total: bool = False
    ) -> None:
        self.kind, self.value = kind, limit
        self._catalog = catalog
        self.currency = currency or catalog.agenda.currency
        self._is_comparable = self.currency == catalog.agenda.currency
        self._is_ceiling = kind == "budget_max"
        self.text = f"spends at {'most' if self._is_ceiling else 'least'} {money(limit, self.currency)}"
        self.doubt = (
            f"{money(limit, self.currency)} was given as a total, which may be for more than one person"
            if is_total
            else None
        )

    def spending(self, plans: Plans) -> Floats:
        return plans.cost

    def is_known(self, plans: Plans) -> Mask:
        return plans.priced & self._is_comparable

    def broken(self, plans: Plans) -> Mask:
        if self._is_ceiling:
            # A missing price can only add to the cost.
            return (plans.cost > self.value) & self._is_comparable
        return (plans.cost < self.value) & self.is_known(plans)

    def unknown(self, plans: Plans) -> Mask:
        is_in_doubt = ~self.is_known(plans)
        if self.doubt:
            is_in_doubt |= self.spending(plans) > 0
        return is_in_doubt & ~self.broken(plans)

    def shortfall(self, plans: Plans) -> Floats:
        return share_of(self.spending(plans) - self.value, self.value)

    def judge(self, plan: Plan) -> tuple[CheckResult, str]:
        plans = Plans.of(self._catalog, plan)
        cost, limit = (
            money(float(amount), self.currency) for amount in (self.spending(plans)[0], self.value)
        )
        if self.broken(plans)[0]:
            return "violated", f"{cost} is {'over' if self._is_ceiling else 'under'} the limit of {limit}"
        if not self._is_comparable:
            other = self._catalog.agenda.currency or "the other amounts"
            return "unknown", f"a budget in {self.currency} can't be compared with {other}"
        if not plans.priced[0]:
            unpriced = self._catalog.names(plan, np.flatnonzero(self._catalog.unpriced))
            return "unknown", f"there is no price for {unpriced}"
        if self.doubt and self.unknown(plans)[0]:
            return "unknown", self.doubt
        return "met", f"{cost} is at {'most' if self._is_ceiling else 'least'} {limit}"


class BriefBudget(Budget):
    """A brief has an issue for each currency, so two budgets in rupees still clash beside one in dollars."""

    def spending(self, plans: Plans) -> Floats:
        issues = self._catalog.numbers
        limits = issues.get(budget_issue(self.currency)) or issues.get(budget_issue(None), {})
        return plans.total(self._catalog.costs * self._catalog.mask(limits.values()))

    def broken(self, plans: Plans) -> Mask:
        spending = self.spending(plans)
        return spending > self.value if self._is_ceiling else spending < self.value


def budget_rules(catalog: Catalog, constraints: Constraints) -> Iterator[Budget]:
    budget = BriefBudget if catalog.agenda.brief else Budget
    if constraints.budget_min is not None and not constraints.budget_min_is_soft:
        yield budget(catalog, "budget_min", constraints.budget_min, constraints.currency)
    if constraints.budget_max is not None:
        yield budget(
            catalog, "budget_max", constraints.budget_max, constraints.currency, constraints.budget_is_total
        )
