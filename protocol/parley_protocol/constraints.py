"""What one person asks of a plan."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Flexibility = Literal["rigid", "moderate", "flexible"]
Amount = Annotated[float, Meta(ge=0, le=1e15)]


class Constraints(Struct, frozen=True, kw_only=True):
    """The budget, `must_have` and `reject` are hard; `preferences` are soft."""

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
