"""The log is the match. These types are a stored format: add fields at the end, with defaults."""

from typing import Literal

from msgspec import Raw, Struct

from parley_protocol.records import Ending, Fault, Scores
from parley_protocol.usage import MoveUsage

Lineup = tuple[str, ...]
MatchKey = tuple[int, Lineup, int]
"""A stage, a lineup and a repeat. Unlike its number, it is the same in whatever order matches are played."""
Cause = Literal["absent", "disqualified", "replaced", "time called", "ended early", "game failed", "voided"]
"""Why a match was cut short."""

VOIDED_BY_HOST = "voided by the host"


class Ticket(Struct, array_like=True, frozen=True, gc=False):
    """All that it takes to deal a match, beside the tournament's settings and its secret."""

    number: int
    stage: int
    lineup: Lineup
    repeat: int

    @property
    def key(self) -> MatchKey:
        return self.stage, self.lineup, self.repeat


class _Stored(Struct, array_like=True, omit_defaults=True, frozen=True, gc=False):
    pass


class Deal(_Stored, tag="d", frozen=True):
    stage: int
    lineup: Lineup
    repeat: int
    scenario: Raw
    at: float

    @property
    def key(self) -> MatchKey:
        return self.stage, self.lineup, self.repeat


class Play(_Stored, tag="p", frozen=True):
    seat: str
    move: Raw
    ms: int
    note: str | None = None
    fault: Fault | None = None
    detail: str | None = None
    """Why the seat's last illegal try was refused."""
    muted: bool = False
    usage: MoveUsage | None = None
    completion: str | None = None


class Stop(_Stored, tag="s", frozen=True):
    """The match was cut short from outside: forfeited by the absent `seats`, voided, or out of time."""

    ending: Literal["forfeit", "void", "no_deal"]
    reason: str
    """Only for display."""
    seats: tuple[str, ...] = ()
    cause: Cause | None = None
    """None only until its migration has filled it in."""


Entry = Deal | Play | Stop
JournalLine = tuple[int, Entry]
"""An entry, with the number of its match."""


class MatchLog(_Stored, frozen=True):
    number: int
    deal: Deal
    plays: list[Play]
    stop: Stop | None
    ending: Ending | None
    scores: Scores | None
