"""A party's row of the grid: its words and the options' tags, resolved before the match.

The rules read only this. Options go by number, counted from 0 straight through the agenda's issues.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from parley_protocol.constraints import Amount, Period

CheckResult = Literal["met", "violated", "unknown"]
Numbers = tuple[Annotated[int, Meta(ge=0)], ...]
OPTION = "{option}"
"""In a reason, it stands for the option's name."""


class Cells(Struct, frozen=True, omit_defaults=True):
    """The options on which one need has the same verdict, for the same reason."""

    verdict: CheckResult
    reason: str
    options: Numbers
    is_risky: bool = False
    """Something suggests a breach without proving one."""
    is_assumed: bool = False
    """Silence met a need of health, which the reply warns of. Only a migration sets this."""


class Way(Struct, frozen=True, omit_defaults=True):
    """A plan takes this way if it has one of `any_of` and none of `none_of`."""

    any_of: Numbers
    none_of: Numbers = ()


class HardNeed(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A plan has the worst verdict of its options. If there are `ways`, it must also take one."""

    kind: Literal["must_have", "reject", "limit"]
    value: str
    text: str
    """What it asks, to follow a name: "must have AC"."""
    cells: tuple[Cells, ...] = ()
    ways: tuple[Way, ...] = ()
    reasons: dict[CheckResult, str] = {}
    """For a plan's verdict that none of its cells explains."""
    remedy: str | None = None
    """What a fix may ask: "do without AC". Null for an allergy, a diet, access or a No given by hand."""
    is_unlisted: bool = False
    """It needs something that no option lists."""


class SpendingLimit(Struct, frozen=True, kw_only=True, omit_defaults=True):
    kind: Literal["budget_min", "budget_max"]
    amount: Amount
    currency: str | None = None
    period: Period | None = None
    costs: tuple[float, ...] = ()
    """Each option's cost as this budget counts it, if that differs from the agenda's."""
    doubt: str | None = None
    """Why a plan within it still needs checking."""


class Doubt(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """It breaks no plan, but one with any of these options needs checking."""

    text: str
    """To follow a name."""
    clause: str | None = None
    """The words that were not read, if that is the cause."""
    options: Numbers | None = None
    """Null for every plan."""
    guesses: tuple[HardNeed, ...] = ()
    """What the words probably ask. The mediator steers by them."""


class Row(Struct, frozen=True, kw_only=True, omit_defaults=True):
    budgets: tuple[SpendingLimit, ...] = ()
    needs: tuple[HardNeed, ...] = ()
    wishes: dict[str, Numbers] = {}
    """The options that grant each."""
    doubts: tuple[Doubt, ...] = ()
    values_savings: bool = False
    """Money left over from the budget adds to utility."""
