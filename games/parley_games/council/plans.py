"""Plans in bulk. Every fact about a plan is a fold over its options, so NumPy can judge millions at once."""

from collections.abc import Collection, Container, Iterable
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from math import prod
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from parley_games.wording import listed
from parley_protocol.council import Agenda, Plan

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]
"""A row for each plan, with the number of its option for each issue."""

# Sums are rounded, so that 0.1 + 0.2 fits a budget of 0.3.
_DECIMALS = 6


class Catalog:
    """An agenda with its options numbered straight through."""

    def __init__(self, agenda: Agenda) -> None:
        self.agenda = agenda
        self.options = [option for issue in agenda.issues for option in issue.options]
        sizes = [len(issue.options) for issue in agenda.issues]
        self.spans = [range(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
        """Each issue's option numbers."""
        self.plan_count = prod(sizes)
        self.numbers = {
            issue.name: {option.name: number for option, number in zip(issue.options, span, strict=True)}
            for issue, span in zip(agenda.issues, self.spans, strict=True)
        }
        self.costs = np.array([option.cost or 0 for option in self.options], float)
        self.unpriced = self._unpriced()

    def mask(self, numbers: Collection[int]) -> Mask:
        mask = np.zeros(len(self.options), bool)
        mask[list(numbers)] = True
        return mask

    def row(self, plan: Plan) -> list[int]:
        return [numbers[plan[issue]] for issue, numbers in self.numbers.items()]

    def plan(self, row: Iterable[int]) -> Plan:
        return {issue: self.options[number].name for issue, number in zip(self.numbers, row, strict=True)}

    def names(self, plan: Plan, among: Container[int]) -> str:
        names = [self.options[number].name for number in self.row(plan) if number in among]
        # A brief's options are all called "include" or "exclude".
        return "the plan" if names and self.agenda.brief else listed(names)

    def _unpriced(self) -> Mask:
        """An issue with no prices at all, such as the date, is free; unless nothing has a price."""
        missing = np.array([option.cost is None for option in self.options], bool)
        if not missing.all():
            for span in self.spans:
                missing[span] &= not missing[span].all()
        return missing


def catalog_of(agenda: Agenda) -> Catalog:
    return _catalog_of(msgspec.json.encode(agenda))


@lru_cache(maxsize=64)
def _catalog_of(agenda: bytes) -> Catalog:
    return Catalog(msgspec.json.decode(agenda, type=Agenda))


class Plans:
    """The plans in `rows`; or with none, every plan in the catalog, the last issue changing fastest."""

    def __init__(self, catalog: Catalog, rows: Rows | None = None) -> None:
        self.catalog = catalog
        self._rows = rows

    @classmethod
    def of(cls, catalog: Catalog, *plans: Plan) -> "Plans":
        return cls(catalog, np.array([catalog.row(plan) for plan in plans], np.intp))

    @classmethod
    def around(cls, catalog: Catalog, plan: Plan) -> "Plans":
        """The plan itself, then each that differs from it in one issue."""
        rows = np.tile(np.array(catalog.row(plan), np.intp), (1 + len(catalog.options), 1))
        for column, span in enumerate(catalog.spans):
            rows[1:][span, column] = span
        return cls(catalog, rows)

    def __len__(self) -> int:
        return self.catalog.plan_count if self._rows is None else len(self._rows)

    def __getitem__(self, index: int | np.integer[Any]) -> Plan:
        return self.catalog.plan(self.rows(np.array([index]))[0])

    def rows(self, indices: NDArray[np.intp]) -> Rows:
        if self._rows is not None:
            return self._rows[indices]
        rows = np.empty((len(indices), len(self.catalog.spans)), np.intp)
        for column, span in reversed(list(enumerate(self.catalog.spans))):
            indices, place = np.divmod(indices, len(span))
            rows[:, column] = span.start + place
        return rows

    def total(self, values: Floats) -> Floats:
        """Each plan's sum of a value for each option."""
        return np.round(self._fold(np.add, values), _DECIMALS)

    def include(self, options: Mask) -> Mask:
        """Whether each plan has any of these options."""
        return self._fold(np.logical_or, options) if options.any() else np.zeros(len(self), bool)

    @cached_property
    def cost(self) -> Floats:
        """Of the options that have a price."""
        return self.total(self.catalog.costs)

    @cached_property
    def priced(self) -> Mask:
        return ~self.include(self.catalog.unpriced)

    def _fold(self, operation: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        if self._rows is not None:
            return np.asarray(operation.reduce(values[self._rows], axis=1))
        # An issue with one option is in every plan, so it need not cost a pass over them all.
        settled = [span.start for span in self.catalog.spans if len(span) == 1]
        folded = np.atleast_1d(operation.reduce(values[settled]))
        for span in reversed(self.catalog.spans):
            if len(span) > 1:
                folded = operation.outer(values[span], folded).ravel()
        return folded
