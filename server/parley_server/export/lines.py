"""The export: a `Header` line, then a `MatchLine` for each finished match. A stored format."""

import hashlib
from collections.abc import Iterator
from typing import Any, BinaryIO, Literal

import msgspec
from msgspec import Struct

from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import AuditEntry, TournamentInfo

VERSION = 1
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class Header(Struct, kw_only=True, tag_field="type", tag="tournament"):
    version: int
    tournament: TournamentInfo
    roles: dict[str, str]
    """Each entrant's role. `tournament.entrants` has the order of entry."""
    fillers: dict[str, str]
    finalists: list[str]
    fixed_scenario: bool
    scenario: Any
    """The fixed scenario, once the tournament is over."""
    in_play: list[int]
    """The numbers of the matches that had been dealt and had not ended."""
    audit: list[AuditEntry]
    entrant: str | None = None
    """Set if the file holds only this entrant's matches. `audit` then lists only voids."""


class Interruption(Struct):
    """How a match was cut short from outside: forfeited by the absent `seats`, or voided."""

    ending: Literal["forfeit", "void"]
    reason: str
    seats: list[str]


class MatchLine(MatchRecord, kw_only=True, tag_field="type", tag="match"):
    moves: list[Any] | None
    """One for each of `turns`. Null while the scenario is hidden, since a move may quote it."""
    interruption: Interruption | None
    checksum: str = ""


def checksum(line: MatchLine) -> str:
    """Covers what no replay can derive, such as timings. It exposes a careless edit, and is no signature."""
    turns = [(turn.seat, turn.ms, turn.fault) for turn in line.turns]
    facts = (line.id, line.seats, line.dealt_at, turns, line.moves, line.ending, line.scores, line.reason)
    return hashlib.sha256(msgspec.json.encode(facts, order="sorted")).hexdigest()[:16]


class _Versioned(Struct):
    type: Literal["tournament"]
    version: int


def version_of(first_line: bytes) -> int | None:
    """None if no export starts like this."""
    try:
        return msgspec.json.decode(first_line.removeprefix(_BYTE_ORDER_MARK), type=_Versioned).version
    except UNREADABLE:
        return None


def read_export(file: BinaryIO, source: str) -> tuple[Header, Iterator[tuple[int, bytes]]]:
    """The header, and the other lines with their numbers, unparsed. Raises `ValueError`."""
    lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
    first = next(lines, (0, b""))[1].removeprefix(_BYTE_ORDER_MARK)
    if first.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise ValueError(f"{source} was saved as UTF-16, as PowerShell's > does; export it again with --out")
    if (version := version_of(first)) is None:
        raise ValueError(f"{source} is not a Parley export: its first line describes no tournament")
    if version > VERSION:
        raise ValueError(f"{source} has version {version}, and this Parley reads up to {VERSION}; upgrade it")
    try:
        return msgspec.json.decode(first, type=Header), lines
    except UNREADABLE as error:
        raise ValueError(f"{source} has a damaged first line: {error}") from None


decode_match = msgspec.json.Decoder(MatchLine).decode
