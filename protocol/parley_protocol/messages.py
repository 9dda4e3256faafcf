"""The messages on `/play`. docs/protocol.md explains them."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct

from parley_protocol import limits
from parley_protocol.records import Ending, Scores
from parley_protocol.tournaments import DEFAULT_RULE_SET, Standing
from parley_protocol.usage import MoveUsage

PROTOCOL = 1

TurnNumber = Annotated[int, Meta(ge=0, lt=1 << 31)]
Identifier = Annotated[str, Meta(max_length=128)]


class Message(Struct, tag_field="type", tag=str.lower, omit_defaults=True, gc=False):
    pass


class Hello(Message):
    protocol: int
    name: str
    token: str
    max_matches: Annotated[int, Meta(ge=1)] = 32
    batch: bool = False
    changes: bool = False
    """Asks for turns that carry only what is new."""


class Join(Message):
    tournament: Identifier
    role: Identifier | None = None
    wait: bool = False


class Practice(Message):
    game: Identifier = DEFAULT_RULE_SET
    against: Identifier | None = None
    matches: Annotated[int, Meta(ge=1, le=limits.PRACTICE_MATCHES)] = 10
    role: Identifier | None = None
    move_seconds: Annotated[float, Meta(gt=0, le=3_600)] = 60
    seat: Identifier | None = None


class Move(Message):
    match: Identifier
    turn: TurnNumber
    move: Raw
    note: str | None = None
    usage: MoveUsage | None = None
    completion: str | None = None


class Skip(Message):
    """Give up a turn at once, rather than let its clock run out."""

    match: Identifier
    turn: TurnNumber
    fault: Literal["crash", "provider", "timeout"] = "crash"
    note: str | None = None
    usage: MoveUsage | None = None
    completion: str | None = None


class Welcome(Message):
    protocol: int
    name: str


class Joined(Message):
    tournament: str


class Turn(Message):
    match: str
    turn: int
    game: str
    seat: str
    time_ms: int
    view: Any
    bank_ms: int = 0
    seats: dict[str, str] | None = None
    """Who sits where. Absent in a blind tournament."""
    since: int | None = None
    """If set, `view` has only the fields that changed since that turn, and only the new `history`."""


class Result(Message):
    match: str
    seat: str
    ending: Ending
    scores: Scores


class Finished(Message):
    tournament: str
    standings: list[Standing]


class Error(Message):
    code: str
    message: str
    match: str | None = None
    turn: int | None = None


Answer = Move | Skip
BotMessage = Hello | Join | Practice | Move | Skip
RefereeMessage = Welcome | Joined | Turn | Result | Finished | Error
