"""A match as spectators, entrants and hosts read it."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from parley_protocol.usage import MoveUsage

Ending = Literal["deal", "no_deal", "forfeit", "void"]
Scores = dict[str, float | None]
"""By seat. Null where the match is left out of that seat's mean."""

Fault = Literal["timeout", "illegal", "crash", "provider"]
"""Why the referee played the default move for a seat."""


class TurnRecord(Struct, omit_defaults=True):
    """How one move came about. Only its owner and the host are shown `note`, `detail` and `completion`."""

    seat: str
    ms: int
    fault: Fault | None = None
    note: str | None = None
    detail: str | None = None
    usage: MoveUsage | None = None
    """As the bot reported it. Others see it once they may see the scenario."""
    completion: str | None = None
    """The model's last answer on this turn, as it wrote it."""


class MatchRecord(Struct, kw_only=True):
    id: str
    tournament: str
    game: str
    seats: dict[str, str]
    setup: Any
    """What the game makes public besides the history."""
    history: Sequence[Any]
    turns: list[TurnRecord]
    ending: Ending | None
    scores: Scores | None
    """While a tournament hides its scores, only those of the reader's own seats."""
    scenario: Any
    stage: int
    """0, or 1 in the final."""
    repeat: int
    """How many earlier matches this lineup had in the stage."""
    dealt_at: float
    forfeited: list[str] = []
    reason: str = ""
    """Why the match was cut short from outside."""
    waiting: dict[str, int | None] = {}
    """The seats that owe a move, with the milliseconds they have left; null while the clock is stopped."""
    versions: dict[str, int] = {}
    """In a ladder, by seat, which version of a handed-in entry played."""


class MyMatch(MatchRecord, kw_only=True):
    left_out: str | None
    """Why it is no part of the reader's mean. Null if it is."""


class MyMatchPage(Struct):
    matches: list[MyMatch]
    next: str | None


class MatchPage(Struct):
    matches: list[MatchRecord]
    next: str | None
