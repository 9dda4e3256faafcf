"""What one person asks of a plan: as they state it, and resolved against the options into their row.

The rules read only the row. In it, options go by number, counted from 0 straight through the agenda's issues.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Flexibility = Literal["rigid", "moderate", "flexible"]
TermKind = Literal["must_have", "reject"]
Period = Literal["day", "week", "month", "year"]
MOST_AMOUNT = 1e15
LONGEST_TERM = 180
Amount = Annotated[float, Meta(ge=0, le=MOST_AMOUNT)]
CheckResult = Literal["met", "violated", "unknown"]
Numbers = tuple[Annotated[int, Meta(ge=0)], ...]
OPTION = "{option}"
"""In a reason, it stands for the option's name."""


class Guess(Struct, frozen=True):
    """What an unparsed clause probably asks. It steers the mediator, and never counts as checked."""

    clause: str
    constraint: Literal["must_have", "reject", "figure"]
    """A `figure` is already in the budget or the limits, and its term only describes it."""
    term: str


class Limit(Struct, frozen=True):
    """A bound on a number in the options' tags, such as bedrooms or minutes of travel."""

    what: Annotated[str, Meta(min_length=1, max_length=LONGEST_TERM)]
    at_least: Amount | None = None
    at_most: Amount | None = None
    unit: Annotated[str, Meta(max_length=40)] | None = None

    def __post_init__(self) -> None:
        if self.at_least is None and self.at_most is None:
            raise ValueError("a limit needs `at_least` or `at_most`")


class Constraints(Struct, frozen=True, kw_only=True):
    """The budget, `must_have`, `reject` and `limits` are hard; `preferences` are soft."""

    budget_min: Amount | None = None
    budget_max: Amount | None = None
    currency: str | None = None
    """An ISO 4217 code, or null if none was named."""
    must_have: tuple[str, ...] = ()
    reject: tuple[str, ...] = ()
    flexibility: Flexibility | None = None
    """How fast this person's delegate concedes, or null if they didn't say."""
    preferences: tuple[str, ...] = ()
    unparsed: tuple[str, ...] = ()
    """The clauses that were not understood, as they were written. They bind no plan."""
    guesses: tuple[Guess, ...] = ()
    """One counts only while its clause is in `unparsed`."""
    allergies: tuple[str, ...] = ()
    """The terms of `reject` that are a matter of health, which no fix asks anyone to put up with."""
    budget_min_is_soft: bool = False
    """It is the low end of a range, as in "20-30 quid", and a cheaper plan will do."""
    corrections: dict[str, dict[str, bool]] = {}
    """By issue and option, the person's word on whether it suits them. It overrules all but the budget."""
    budget_is_total: bool = False
    """As in "£100 total", which may be for several people. A plan within it still needs checking."""
    asides: tuple[str, ...] = ()
    """Remarks that are shown with the plan and bind nothing. The reader puts none here."""
    budget_period: Period | None = None
    """As in "£600 a month". A night is a day."""
    limits: tuple[Limit, ...] = ()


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
