"""The validator: met, violated or unknown for each hard constraint, from a row of the grid and the costs.

`broken` judges plans in bulk and `judge` explains one, by way of `broken`, so the two can't disagree.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np

from parley_games.council.plans import Catalog, Floats, Mask, Plans
from parley_games.wording import money, shown
from parley_protocol.council import Plan
from parley_protocol.grid import OPTION, Cells, CheckResult, HardNeed, SpendingLimit
from parley_protocol.mediation import Requirement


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

    def at_risk(self, plans: Plans) -> Mask | bool:
        """Whether something in each plan suggests a breach without proving one."""
        return False


def share_of(gap: Floats, limit: float) -> Floats:
    # Plans are summed to a millionth, and dividing by less could overflow.
    return np.abs(gap) / max(abs(limit) or 1, 1e-6)


class Need(Rule):
    def __init__(self, catalog: Catalog, need: HardNeed) -> None:
        self._catalog, self.need = catalog, need
        self.kind, self.value, self.text = need.kind, need.value, need.text
        self.is_negotiable, self.is_unlisted = need.remedy is not None, need.is_unlisted
        self.cells = {number: cells for cells in need.cells for number in cells.options}
        """By option number, for the options that it bears on."""

    def broken(self, plans: Plans) -> Mask:
        broken = self._include(plans, (each for each in self.need.cells if each.verdict == "violated"))
        mask = self._catalog.mask
        ways = [plans.include(mask(way.any_of)) & ~plans.include(mask(way.none_of)) for way in self.need.ways]
        return broken | ~np.logical_or.reduce(ways) if ways else broken

    def unknown(self, plans: Plans) -> Mask:
        unknown = self._include(plans, (each for each in self.need.cells if each.verdict == "unknown"))
        return unknown & ~self.broken(plans)

    def at_risk(self, plans: Plans) -> Mask:
        return self._include(plans, (each for each in self.need.cells if each.is_risky))

    def judge(self, plan: Plan) -> tuple[CheckResult, str]:
        plans = Plans.of(self._catalog, plan)
        verdict: CheckResult = (
            "violated" if self.broken(plans)[0] else "unknown" if self.unknown(plans)[0] else "met"
        )
        chosen = [number for number in self._catalog.row(plan) if number in self.cells]
        reason = self.reason(n for n in chosen if self.cells[n].verdict == verdict)
        reason = reason or self.need.reasons.get(verdict) or self.reason(chosen)
        return verdict, reason or f"nothing in the plan lists {shown(self.need.value)}"

    def assumption(self, plan: Plan) -> str:
        """Why the plan is only taken to meet it, if that is so."""
        return self.reason(n for n in self._catalog.row(plan) if n in self.cells and self.cells[n].is_assumed)

    def reason(self, numbers: Iterable[int]) -> str:
        reasons = (self.cells[n].reason.replace(OPTION, self._catalog.options[n].name) for n in numbers)
        return "; ".join(dict.fromkeys(reasons))

    def _include(self, plans: Plans, cells: Iterable[Cells]) -> Mask:
        return plans.include(self._catalog.mask([number for each in cells for number in each.options]))


class Budget(Rule):
    value: float

    def __init__(self, catalog: Catalog, limit: SpendingLimit) -> None:
        self._catalog, self._period = catalog, limit.period
        self.kind, self.value = limit.kind, limit.amount
        self.currency, self.doubt = limit.currency, limit.doubt
        self.costs = np.array(limit.costs) if limit.costs else catalog.costs
        self.is_comparable = self.currency == catalog.agenda.currency
        self._is_ceiling = limit.kind == "budget_max"
        self.text = f"spends at {'most' if self._is_ceiling else 'least'} {self.amount(self.value)}"

    def amount(self, amount: float) -> str:
        return money(amount, self.currency) + (f" a {self._period}" if self._period else "")

    def spending(self, plans: Plans) -> Floats:
        return plans.cost if self.costs is self._catalog.costs else plans.total(self.costs)

    def is_known(self, plans: Plans) -> Mask:
        return plans.priced & self.is_comparable

    def broken(self, plans: Plans) -> Mask:
        # A brief has an issue for each currency, so budgets in rupees still clash beside one in dollars.
        is_brief = self._catalog.agenda.brief
        if self._is_ceiling:
            # A missing price can only add to the cost.
            return (self.spending(plans) > self.value) & (self.is_comparable or is_brief)
        return (self.spending(plans) < self.value) & (self.is_known(plans) | is_brief)

    def unknown(self, plans: Plans) -> Mask:
        is_in_doubt = ~self.is_known(plans)
        if self.doubt:
            is_in_doubt |= self.spending(plans) > 0
        return is_in_doubt & ~self.broken(plans)

    def shortfall(self, plans: Plans) -> Floats:
        return share_of(self.spending(plans) - self.value, self.value)

    def judge(self, plan: Plan) -> tuple[CheckResult, str]:
        plans = Plans.of(self._catalog, plan)
        cost, limit = self.amount(float(self.spending(plans)[0])), self.amount(self.value)
        if self.broken(plans)[0]:
            return "violated", f"{cost} is {'over' if self._is_ceiling else 'under'} the limit of {limit}"
        if not self.is_comparable:
            other = self._catalog.agenda.currency or "the other amounts"
            return "unknown", f"a budget in {self.currency} can't be compared with {other}"
        if not plans.priced[0]:
            unpriced = self._catalog.names(plan, np.flatnonzero(self._catalog.unpriced))
            return "unknown", f"there is no price for {unpriced}"
        if self.doubt and self.unknown(plans)[0]:
            return "unknown", self.doubt
        return "met", f"{cost} is at {'most' if self._is_ceiling else 'least'} {limit}"
