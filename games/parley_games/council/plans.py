"""Plans in bulk. Every fact about a plan is a fold over its options, so NumPy can judge millions at once."""

from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache, reduce
from itertools import accumulate, pairwise
from math import prod
from operator import iadd
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from parley_protocol.council import Agenda, Plan

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Counts = NDArray[np.int16]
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
        self.choices = [(issue.name, option.name) for issue in agenda.issues for option in issue.options]
        self.numbers = {choice: number for number, choice in enumerate(self.choices)}
        """By the names of the issue and the option."""
        self.costs = np.array([option.cost or 0 for option in self.options], float)
        # An issue with no prices at all, such as the date, is free; unless nothing has a price.
        missing = {number for number, option in enumerate(self.options) if option.cost is None}
        priced = [number for span in self.spans if not missing.issuperset(span) for number in span]
        self.unpriced = missing.intersection(priced) if priced else missing

    def row(self, plan: Plan) -> list[int]:
        return [self.numbers[issue.name, plan[issue.name]] for issue in self.agenda.issues]

    def plan(self, row: Iterable[int]) -> Plan:
        return dict(self.choices[number] for number in row)

    def only(self, plan: Plan) -> "Plans":
        return Plans(self, np.array([self.row(plan)], np.intp))

    def around(self, plan: Plan) -> "Plans":
        """The plan itself, then each that differs from it in one issue."""
        rows = np.tile(np.array(self.row(plan), np.intp), (1 + len(self.options), 1))
        for column, span in enumerate(self.spans):
            rows[1:][span, column] = span
        return Plans(self, rows)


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

    def include(self, options: Collection[int]) -> Mask:
        """Whether each plan has any of these options."""
        mask = np.zeros(len(self.catalog.options), bool)
        mask[list(options)] = True
        return self._fold(np.logical_or, mask) if options else np.zeros(len(self), bool)

    def count(self, terms: Iterable[Mask | Counts]) -> Counts:
        """Their sum for each plan, taken one term at a time to spare memory."""
        return reduce(iadd, terms, np.zeros(len(self), np.int16))

    @property
    def numbers(self) -> list[int]:
        """The options of the first plan."""
        return list(self.rows(np.array([0]))[0])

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
