"""A lesson as its people and its host read it."""

from typing import Any

from msgspec import Struct

from parley_protocol.records import Ending, MatchRecord

AWAY_SECONDS = 60
"""After this long with no connection, a student's partner and the host are told."""


class SeatInMatch(Struct):
    """One instant of a match, as one of its seats knows it."""

    match: MatchRecord
    """While a blind match is in play, the other seats' names are empty."""
    seat: str
    view: Any
    """Once the match is over, the last view before it ended."""
    turn: int | None
    """The number of the turn that the seat can answer now."""


class MySeat(Struct):
    playing: SeatInMatch | None
    """The match in play, or else the last one."""
    sitting_out: bool
    lost_partner: bool
    """The match in play takes the place of one whose other side was replaced."""
    partner_is_away: bool = False
    """The other side of the match in play has had no connection for a minute."""
    may_leave: bool = False
    """They have had no seat yet, so they can take their name out and join under another."""


class PairProgress(Struct):
    match: str
    seats: dict[str, str]
    moves: int
    ending: Ending | None
    waiting: dict[str, int]
    """The seats that owe a move, with the milliseconds that they have taken over it."""
    away: list[str] = []
    """The seats of a match in play that have had no connection for a minute."""


class CurrentRound(Struct):
    number: int
    """From 1, or 0 before the start."""
    pairs: list[PairProgress]
    sitting_out: list[str]
    """Who was replaced or left out."""
    latecomers: list[str]
    """Who has had no seat in this round."""
    unseated: list[str] = []
    """Who has had no seat in any round, and so can still be removed."""
    is_drawn: bool = False
    """Its case was drawn, so the next round draws another unless it is given one."""


class Invitation(Struct):
    url: str
    qr: list[str]
    """The rows of its QR code, with 1 for a dark square and 0 for a light one."""
