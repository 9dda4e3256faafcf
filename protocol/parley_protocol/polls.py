"""A poll on the wire: the organiser lists the choices, and each person answers for themselves."""

from typing import Annotated

from msgspec import Meta, Struct

from parley_protocol.constraints import CheckResult, Constraints
from parley_protocol.council import MOST_OPTIONS, Issue, Label, Option, Plan, Prose
from parley_protocol.mediation import Decision, Status

Key = Annotated[str, Meta(max_length=40)]


class PollOption(Option, frozen=True):
    key: Key = ""
    """The server gives each new option one. With it, the option keeps its answers under a new name."""


class PollIssue(Issue, frozen=True):
    options: Annotated[tuple[PollOption, ...], Meta(min_length=1)]


class Choices(Decision, frozen=True, kw_only=True):
    issues: tuple[PollIssue, ...] = ()
    """With none, only the organiser may answer."""


class Tap(Struct, frozen=True):
    suits: bool
    basis: Key
    """That of the cell as it was shown. A Yes lapses when it changes."""


class Answer(Struct, frozen=True, kw_only=True):
    name: Label
    words: Prose = ""
    small_talk: Annotated[tuple[Prose, ...], Meta(max_length=50)] = ()
    """Unread clauses that ask nothing. The words are read as if without them."""
    taps: Annotated[dict[Key, Tap], Meta(max_length=2 * MOST_OPTIONS)] = {}
    """By the option's key."""
    confirmed: Annotated[dict[Key, Key], Meta(max_length=MOST_OPTIONS + 1)] = {}
    """The row's `basis`, as it was shown."""
    is_shared: bool = False
    """The others may see these words and needs."""
    description: Prose = ""
    veto: bool = False
    """Only the organiser's own answers may hold one."""


class PollCell(Struct, frozen=True, kw_only=True):
    key: str
    verdict: CheckResult
    reason: str
    can_correct: bool
    is_asked_again: bool
    """The words or the option have changed since it was tapped or confirmed."""


class OwnRow(Struct, frozen=True, kw_only=True):
    answer: Answer
    constraints: Constraints
    notice: str | None
    question: str | None
    cells: list[PollCell]
    basis: dict[str, str]
    """A digest of what each cell rests on, by the option's key; and of the words, under the empty key."""
    is_confirmed: bool


class Person(Struct, frozen=True):
    name: str
    is_confirmed: bool
    words: str | None
    """Null unless they are shared."""


class PollResult(Struct, frozen=True, kw_only=True):
    """As much as one person may know. Of someone who shares nothing, it tells only the name."""

    status: Status
    choices: Plan
    cost: float | None
    currency: str | None
    explanation: str
    to_check: list[str]
    conflict: list[str]
    fixes: list[str]
    debate: list[tuple[str, str]]
    """Who spoke, and what they said."""


class PollView(Struct, frozen=True, kw_only=True):
    id: str
    choices: Choices
    url: str
    qr: list[str]
    provider: str | None
    """Where words are sent to be read, if there is a model."""
    expires_at: float | None
    is_organiser: bool
    people: list[Person]
    rows: list[OwnRow]
    """Those that were given with the caller's token."""
    result: PollResult | None
    """Null until the organiser starts, and again once an answer or a choice changes."""
    mediation: str | None
    """Its id opens everyone's words, so it is given only to someone who may read them all."""
