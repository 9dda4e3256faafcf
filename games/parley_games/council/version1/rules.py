"""Needs and refusals as version 1 judged them."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from parley_games.council.matching.words import alternatives
from parley_games.council.plans import Catalog, Mask, Plans
from parley_games.council.validator import Rule
from parley_games.council.version1.terms import TermIndex
from parley_protocol.constraints import Constraints
from parley_protocol.council import Plan
from parley_protocol.mediation import CheckResult


@lru_cache(maxsize=64)
def _index(catalog: Catalog) -> TermIndex:
    return TermIndex(((option.name, *option.tags) for option in catalog.options), catalog.agenda.aliases)


class Term:
    """Something that an option may have."""

    def __init__(self, catalog: Catalog, text: str) -> None:
        self._catalog = catalog
        self._sides = [_index(catalog).find(side) for side in alternatives(text)]
        self._having = {number for side in self._sides for number in side.having}
        self._denying = {number for side in self._sides for number in side.denying}
        self.is_offered = bool(self._having)
        self.is_mentioned = bool(self._having or self._denying)

    def appears(self, plans: Plans) -> Mask:
        return plans.include(self._catalog.mask(self._having))

    def is_assured(self, plans: Plans) -> Mask:
        """An air-conditioned train doesn't make up for a non-AC room."""
        mask = self._catalog.mask
        sides = [
            plans.include(mask(having)) & ~plans.include(mask(denying)) for having, denying in self._sides
        ]
        return np.asarray(np.logical_or.reduce(sides))

    def providers(self, plan: Plan) -> str:
        return self._catalog.names(plan, self._having)

    def deniers(self, plan: Plan) -> str:
        return self._catalog.names(plan, self._denying)


class _TermRule(Rule):
    value: str

    def __init__(self, catalog: Catalog, term: str) -> None:
        self.value = term
        self._catalog = catalog
        self._term = Term(catalog, term)
        self._doubt: str | None = None
        if not self._term.is_mentioned:
            if not (catalog.agenda.brief or any(option.tags for option in catalog.options)):
                self._doubt = f"the options have no tags, so nothing is known of {term}"
            elif re.search(r"\d", term) and not catalog.agenda.brief:
                self._doubt = f'no option says "{term}", and figures in tags are not compared'


class MustHave(_TermRule):
    kind = "must_have"

    def __init__(self, catalog: Catalog, term: str) -> None:
        super().__init__(catalog, term)
        self.text = f"must have {term}"
        self.is_unlisted = not self._term.is_offered

    def broken(self, plans: Plans) -> Mask:
        return np.zeros(len(plans), bool) if self._doubt else ~self._term.is_assured(plans)

    def judge(self, plan: Plan) -> tuple[CheckResult, str]:
        if self._doubt:
            return "unknown", self._doubt
        if not self.broken(Plans.of(self._catalog, plan))[0]:
            return "met", f"{self.value} comes with {self._term.providers(plan)}"
        if deniers := self._term.deniers(plan):
            return "violated", f"{self.value} is ruled out by {deniers}"
        return "violated", f"{'no option' if self.is_unlisted else 'nothing in the plan'} lists {self.value}"


class Reject(_TermRule):
    kind = "reject"

    def __init__(self, catalog: Catalog, term: str) -> None:
        super().__init__(catalog, term)
        self.text = f"rejects {term}"
        # A brief's options are wishes, so one that is vague hides nothing.
        sides = [] if catalog.agenda.brief else alternatives(term)
        self._suspects = {number for side in sides for number in _index(catalog).hints(side)}

    def broken(self, plans: Plans) -> Mask:
        return self._term.appears(plans)

    def at_risk(self, plans: Plans) -> Mask:
        return plans.include(self._catalog.mask(self._suspects))

    def judge(self, plan: Plan) -> tuple[CheckResult, str]:
        if self.broken(Plans.of(self._catalog, plan))[0]:
            return "violated", f"{self.value} comes with {self._term.providers(plan)}"
        if suspects := self._catalog.names(plan, self._suspects):
            return "unknown", f"{self.value} may come with {suspects}, which lists things of that kind"
        return ("unknown", self._doubt) if self._doubt else ("met", f"nothing in the plan lists {self.value}")


def term_rules(catalog: Catalog, constraints: Constraints) -> Iterator[Rule]:
    yield from (MustHave(catalog, term) for term in dict.fromkeys(constraints.must_have))
    yield from (Reject(catalog, term) for term in dict.fromkeys(constraints.reject))
