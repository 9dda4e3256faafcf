"""The mediation service on the wire."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from parley_protocol.constraints import CheckResult, Constraints
from parley_protocol.council import (
    MOST_PARTIES,
    Aliases,
    Disclosure,
    Issue,
    Label,
    Phase,
    Plan,
    Points,
    Prose,
    Quorum,
    Rounds,
)
from parley_protocol.records import Fault

Extractor = Literal["rules", "gemini", "model"]
"""`model` is any provider but Gemini."""
OptionsSource = Literal["request", "estimated", "brief"]
Status = Literal["agreed", "needs_checking", "no_agreement"]
Requirement = Literal["budget_min", "budget_max", "must_have", "reject", "limit", "threshold"]


class Stakeholder(Struct, frozen=True, kw_only=True):
    name: Label
    description: Prose = ""
    constraints: Prose | Constraints | None = None
    words: Prose = ""
    """The text that structured constraints came from. It is kept to be shown, and never read."""
    scores: dict[str, dict[str, Points]] | None = None
    threshold: Points | None = None
    veto: bool = False
    confirmed: bool = False
    """They have checked their row: its guesses hold, and their other unread words ask nothing."""


class Decision(Struct, frozen=True, kw_only=True):
    """What a group has to decide, and by which rules."""

    context: Prose
    issues: tuple[Issue, ...] | None = None
    currency: Annotated[str, Meta(pattern="^[A-Za-z]{3}$")] | None = None
    """Of the costs. Default: that of the budgets, if they agree."""
    aliases: Aliases = {}
    quorum: Quorum | None = None
    """Everyone, if null."""
    rounds: Rounds = 2
    disclosure: Disclosure = "full"


class MediationRequest(Decision, frozen=True, kw_only=True):
    stakeholders: Annotated[tuple[Stakeholder, ...], Meta(min_length=1, max_length=MOST_PARTIES)]
    origin: Label | None = None
    """The mediation whose reply this came from. What is simulated on it is deleted with that."""


class Change(Constraints, frozen=True, kw_only=True):
    """All of a stakeholder's new constraints."""

    threshold: Points | None = None
    """Stays as it was, if null."""


class SimulationRequest(MediationRequest, frozen=True, kw_only=True):
    changes: dict[str, Prose | Change]
    """By stakeholder."""


class Check(Struct, frozen=True):
    """The validator's word on one hard constraint, or on a threshold."""

    stakeholder: str
    constraint: Requirement
    value: str | float
    verdict: CheckResult
    reason: str


class Cell(Struct, frozen=True):
    """Whether one option, taken alone, suits one person."""

    stakeholder: str
    issue: str
    option: str
    verdict: CheckResult
    reason: str
    is_corrected: bool
    can_correct: bool
    """False if the option alone is over their budget, which only another budget changes."""


class Need(Struct, frozen=True):
    stakeholder: str
    constraint: Requirement
    value: str | float
    text: str


class Question(Struct, frozen=True):
    name: str
    question: str


class Conflict(Struct, frozen=True):
    """No plan passes these demands together, and without any one of them some plan does."""

    constraints: list[Need]
    smallest: bool
    """False if the search for a smaller set was cut short."""
    summary: str


class Fix(Struct, frozen=True):
    summary: str
    changes: dict[str, Change]
    """Ready for `/api/simulate`."""
    choices: Plan
    """A plan that then passes."""


class Window(Struct, frozen=True):
    """The spending that suits every budget in one currency."""

    min: float | None
    max: float | None
    currency: str | None


class FinalPlan(Struct, frozen=True, kw_only=True):
    choices: Plan
    cost: float | None
    """Null if a price is missing, and in a group brief."""
    currency: str | None
    budget: list[Window]
    summary: str
    explanation: str
    """The mediator's own words."""
    brief: dict[str, list[str]] | None = None
    """In a group brief, by heading: `budget`, `days`, `limits`, `must have`, `must avoid`, `allergies` and
    `would like`."""


class Swap(Struct, frozen=True):
    issue: str
    wanted: str
    got: str


class Step(Struct, frozen=True):
    """Where a party stood after a round, and what it gave up in that round."""

    round: int
    utility: float
    concession: float
    gave_up: list[Swap]


class Concession(Struct, frozen=True, kw_only=True):
    best_utility: float
    final_utility: float
    concession: float
    gave_up: list[Swap]
    rounds: list[Step]


class Agent(Struct, frozen=True, kw_only=True):
    name: str
    description: str
    seat: str
    bot: str
    constraints: Constraints
    extractor: Extractor | None
    """Null unless the constraints came as text."""
    utility: float
    score: float | None
    threshold: float | None
    veto: bool
    satisfied: bool
    accepted: bool
    checks: list[Check]
    preferences_met: list[str]
    unread: list[str]
    """Their unparsed clauses, unless they confirmed each option of the plan."""


class Headers(Struct, frozen=True):
    timestamp: str
    message_id: str
    round_number: int
    sequence: int


class TraceMessage(Struct, frozen=True, kw_only=True):
    headers: Headers
    sender: str = field(name="from")
    to: str
    type: Phase
    content: dict[str, Any]
    reasoning_trace: str
    fault: Fault | None
    """If set, this is the referee's default move, and not the sender's own."""


class Metrics(Struct, frozen=True, kw_only=True):
    rounds: int
    round_seconds: list[float]
    total_seconds: float
    """The rounds, the synthesis and the ratification."""
    messages: int
    lost_turns: int
    plans: int
    passing_plans: int


class MediationReply(Struct, kw_only=True):
    id: str
    final_plan: FinalPlan
    """If it is not valid, the plan that came nearest."""
    harmony_score: float
    is_valid: bool
    """The plan passed the vote."""
    status: Status
    """`agreed` only if it passed, every hard need of everyone is met, and nothing went unread."""
    to_check: list[str]
    """What keeps a plan that passed from being `agreed`."""
    questions: list[Question]
    """At most one for each person, about whatever of theirs was not read or could not be checked."""
    is_what_if: bool
    expires_at: float | None = None
    """When the mediation will be deleted, in Unix time. Null if never."""
    violations: list[Check]
    unknowns: list[Check]
    """What could not be checked, and someone should."""
    warnings: list[str]
    conflict: Conflict | None
    fixes: list[Fix]
    concessions: dict[str, Concession]
    agents: list[Agent]
    options_source: OptionsSource
    issues: tuple[Issue, ...]
    request: MediationRequest
    """As it was understood, with any suggested options frozen. Add `changes` to simulate on it."""
    messages: list[TraceMessage]
    metrics: Metrics


class Difference(Struct, frozen=True):
    what: str
    """`is_valid`, `status`, `harmony_score`, `cost`, `choice`, `utility`, `threshold` or a constraint."""
    of: str | None
    """The issue or the stakeholder."""
    before: Any
    after: Any


class SimulationReply(MediationReply, kw_only=True):
    baseline: MediationReply
    differences: list[Difference]
