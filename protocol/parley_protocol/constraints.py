"""What one person asks of a plan."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Flexibility = Literal["rigid", "moderate", "flexible"]
Period = Literal["day", "week", "month", "year"]
MOST_AMOUNT = 1e15
LONGEST_TERM = 180
Amount = Annotated[float, Meta(ge=0, le=MOST_AMOUNT)]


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
