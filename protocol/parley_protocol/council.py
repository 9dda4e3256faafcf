"""The game `council` on the wire: its rules, its scenario, a seat's view and a move."""

from typing import Annotated, Final, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from parley_protocol import limits
from parley_protocol.constraints import Amount, Constraints, Row

MEDIATOR = "mediator"
"""The mediator's role."""
MEDIATOR_SEAT = "M"
MOST_PARTIES = 12
MOST_OPTIONS = 500
MOST_CHANGES = 3
RULES_VERSION: Final = 3

Label = Annotated[str, Meta(min_length=1, max_length=200)]
Prose = Annotated[str, Meta(max_length=4_000)]
Points = Annotated[float, Meta(ge=-1e12, le=1e12)]
Rounds = Annotated[int, Meta(ge=1, le=10)]
Quorum = Annotated[int, Meta(ge=1, le=MOST_PARTIES)]
Disclosure = Literal["full", "debate"]
Phase = Literal["proposal", "critique", "revision", "synthesis", "ratification"]
Stance = Literal["support", "accept", "object"]

Plan = dict[str, str]
"""An option's name for each issue's name."""
Aliases = dict[Label, tuple[Label, ...]]
"""Other names for each term."""


class CouncilRules(Struct, frozen=True, kw_only=True):
    """A fixed scenario brings its own parties, issues, options, quorum and vetoes."""

    rounds: Rounds = 2
    disclosure: Disclosure = "debate"
    parties: Annotated[int, Meta(ge=1, le=MOST_PARTIES)] = 4
    issues: Annotated[int, Meta(ge=1, le=6)] = 4
    options: Annotated[int, Meta(ge=2, le=5)] = 4
    """For each issue."""
    quorum: Quorum | None = None
    """Everyone, if null."""
    vetoes: Annotated[int, Meta(ge=0, le=MOST_PARTIES)] = 0
    """How many of the first seats hold one."""


class Option(Struct, frozen=True):
    name: Label
    cost: Amount | None = None
    """For each person."""
    tags: tuple[Label, ...] = ()


class Issue(Struct, frozen=True):
    name: Label
    options: Annotated[tuple[Option, ...], Meta(min_length=1)]
    estimated: bool = False
    """A model suggested these options, so their prices and tags are guesses."""


class Party(Struct, frozen=True, kw_only=True):
    """All but `name` and `veto` is secret."""

    name: Label
    description: Prose = ""
    constraints: Constraints | None = None
    scores: dict[str, dict[str, Points]] | None = None
    """By issue and option. One that is left out scores 0."""
    threshold: Points | None = None
    """The least score that satisfies; without `scores`, the least utility."""
    veto: bool = False
    row: Row | UnsetType = UNSET
    """The constraints as the rules read them. Left out, the party has none."""


class Agenda(Struct, frozen=True, kw_only=True):
    """What there is to decide."""

    context: Prose = ""
    issues: tuple[Issue, ...]
    currency: str | None = None
    """Of the costs."""
    aliases: Aliases = {}
    brief: bool = False
    """The issues were made from the parties' own words, for want of real options."""
    version: Literal[2, 3] | UnsetType = UNSET
    """Of the stored form. Left out, it is 1. Before 3 no rows were stored, and a migration makes them."""


class CouncilScenario(Struct, frozen=True, kw_only=True):
    agenda: Agenda
    parties: tuple[Party, ...]
    """In seats P1, P2 and so on."""
    quorum: Quorum


class Member(Struct, frozen=True):
    """What everyone knows of a party."""

    name: str
    veto: bool


class CouncilSetup(Struct, frozen=True, kw_only=True):
    agenda: Agenda
    members: dict[str, Member]
    """By seat."""
    quorum: int
    rounds: int
    disclosure: Disclosure


class Critique(Struct, frozen=True, omit_defaults=True):
    stance: Stance
    """I am for it; I could live with it; I would not ratify it."""
    changes: Annotated[Plan, Meta(max_length=MOST_CHANGES)] = {}
    """The options that I would rather have."""


class CouncilMove(Struct, frozen=True, kw_only=True, omit_defaults=True):
    plan: Plan | None = None
    """For a proposal, a revision or the synthesis."""
    critiques: dict[str, Critique] | None = None
    """By the proposer's seat."""
    accept: bool | None = None
    """For the ratification."""
    message: Annotated[str, Meta(max_length=limits.MESSAGE_LENGTH)] | None = None


class CouncilEntry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A move in the history. The synthesis and the ratification have the last round's number."""

    seat: str
    round: int
    phase: Phase
    plan: Plan | None = None
    critiques: dict[str, Critique] | None = None
    accept: bool | None = None
    message: str


class CouncilView(Struct, frozen=True, kw_only=True):
    """All that one seat knows."""

    seat: str
    round: int
    phase: Phase
    setup: CouncilSetup
    parties: dict[str, Party]
    """By seat: a party's own secrets, or for the mediator everyone's under `full` and none under `debate`."""
    table: dict[str, Plan]
    """Each party's latest plan; at the ratification, the mediator's alone."""
    history: tuple[CouncilEntry, ...]

    @property
    def me(self) -> Party:
        """Not for the mediator."""
        return self.parties[self.seat]


def party_seats(count: int) -> tuple[str, ...]:
    return tuple(f"P{number}" for number in range(1, count + 1))
