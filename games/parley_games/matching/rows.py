"""One person's constraints, resolved against an agenda into their row of the grid."""

from collections.abc import Iterator

from msgspec.structs import replace

from parley_games.matching.brief import DAY, brief_need, budget_costs, is_a_day, listing
from parley_games.matching.index import OptionIndex
from parley_games.matching.needs import Term, limit_need, ruled_out
from parley_games.matching.quantities import DAYS_IN, periods_of_prices
from parley_games.wording import money
from parley_protocol.constraints import Constraints, Doubt, HardNeed, Numbers, Row, SpendingLimit, TermKind
from parley_protocol.council import Agenda


def as_confirmed(constraints: Constraints) -> Constraints:
    """Their author has checked the row, so the guesses in it hold and the other unread words ask nothing."""
    guesses = [each for each in constraints.guesses if each.clause in constraints.unparsed]
    needed = (each.term for each in guesses if each.constraint == "must_have")
    refused = (each.term for each in guesses if each.constraint == "reject")
    return replace(
        constraints,
        must_have=tuple(dict.fromkeys((*constraints.must_have, *needed))),
        reject=tuple(dict.fromkeys((*constraints.reject, *refused))),
        unparsed=(),
        guesses=(),
    )


class Resolver:
    term_type = Term

    def __init__(self, agenda: Agenda, index: OptionIndex, constraints: Constraints, confirmed: bool) -> None:
        self.agenda, self.index, self.constraints, self.is_confirmed = agenda, index, constraints, confirmed
        corrections = constraints.corrections.items()
        self._answers = [(issue, *answer) for issue, options in corrections for answer in options.items()]
        self._marked_yes = {index.numbers[issue][option] for issue, option, suits in self._answers if suits}

    def row(self) -> Row:
        constraints = self.constraints
        needs = (
            *(self.need("must_have", term) for term in dict.fromkeys(constraints.must_have)),
            *(self.need("reject", term) for term in self.refusals()),
            *(limit_need(self.index, limit, self._marked_yes) for limit in constraints.limits),
            *(ruled_out(self.index, issue, option) for issue, option, suits in self._answers if not suits),
        )
        return Row(
            budgets=tuple(self._budgets()),
            needs=needs,
            wishes={term: self._granting(term) for term in constraints.preferences},
            doubts=tuple(map(self._unread, constraints.unparsed)),
        )

    def refusals(self) -> list[str]:
        guessed = {each.term for each in self.constraints.guesses}
        allergies = (term for term in self.constraints.allergies if term not in guessed)
        return list(dict.fromkeys((*self.constraints.reject, *allergies)))

    def need(self, kind: TermKind, term: str) -> HardNeed:
        is_allergy = kind == "reject" and term in self.constraints.allergies
        if self.is_in_brief(term):
            return brief_need(self.index, kind, term, is_allergy)
        # Unless it is confirmed, a Yes may be older than the allergy.
        return self.term_type(self.index, kind, term, is_allergy).need(self._marked_yes, self.is_confirmed)

    def is_in_brief(self, term: str) -> bool:
        """A brief's days are real options, and are judged as such."""
        return self.agenda.brief and not (DAY in self.index.numbers and is_a_day(term))

    def _granting(self, wish: str) -> Numbers:
        return listing(self.index, wish) if self.is_in_brief(wish) else tuple(sorted(self.index.having(wish)))

    def _unread(self, clause: str) -> Doubt:
        given = () if self.agenda.brief else self.constraints.guesses
        guesses = [each for each in given if each.clause == clause]
        needs = (self.need(each.constraint, each.term) for each in guesses if each.constraint != "figure")
        unmarked = tuple(n for n in range(len(self.index.options)) if n not in self._marked_yes)
        return Doubt(
            text=f'said "{clause}", which was not understood',
            clause=clause,
            options=unmarked if self._marked_yes else None,
            guesses=tuple(needs),
        )

    def _budgets(self) -> Iterator[SpendingLimit]:
        given = self.constraints
        currency = given.currency or self.agenda.currency
        budget = SpendingLimit(kind="budget_min", amount=0, currency=currency, period=given.budget_period)
        if self.agenda.brief:
            budget = replace(budget, costs=budget_costs(self.index, currency))
        else:
            budget = self.over_one_period(budget)
        if given.budget_min is not None and not given.budget_min_is_soft:
            yield replace(budget, amount=given.budget_min, doubt=None)
        if (most := given.budget_max) is not None:
            shared = f"{money(most, currency)} was given as a total, which may be for more than one person"
            doubt = None if self.is_confirmed else shared if given.budget_is_total else budget.doubt
            yield replace(budget, kind="budget_max", amount=most, doubt=doubt)

    def over_one_period(self, budget: SpendingLimit) -> SpendingLimit:
        """The budget with the options' costs over its period, and any doubt that they can be compared."""
        prices = list(periods_of_prices(self.agenda))
        periods = {each for cost, each in prices if cost}
        period, doubt = budget.period, None
        if not period and len(periods) > 1:
            # The longest period makes the tightest budget, so it is the safe one to assume.
            period = next(each for each in reversed(DAYS_IN) if each in periods)
            doubt = f"the prices are for different periods, and the budget is taken to be for a {period}"
        # No price is for less than a day, so one within a day's budget is within it whatever it is for.
        elif period and period != "day" and None in periods:
            doubt = f"the budget is for a {period}, and the prices are taken to be for a {period} too"
        if not period:
            return budget
        costs = tuple(round(cost * DAYS_IN[period] / DAYS_IN[each or period], 2) for cost, each in prices)
        return replace(budget, period=period, costs=costs if periods - {None, period} else (), doubt=doubt)
