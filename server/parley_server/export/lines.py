"""The export: a `Header` line, then a `MatchLine` for each finished match. A stored format."""

import hashlib
from collections.abc import Iterator
from typing import Any, BinaryIO, Literal, NamedTuple

import msgspec
from msgspec import Struct

from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import AuditEntry, TournamentInfo

VERSION = 2
"""The newest that can be read. A file says 1 unless a reader of that version would misjudge it."""
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_LARGEST_EXACT_INTEGER = 2**53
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
    seed: int | None = None
    """If the tournament had one, once it is over."""
    ranking_version: int = 1
    programs: dict[str, str] = {}
    """The SHA-256 of each program that was handed in, by its entrant."""
    checksum: str | None = None


class Interruption(Struct):
    """How a match was cut short from outside: forfeited by the absent `seats`, voided, or out of time."""

    ending: Literal["forfeit", "void", "no_deal"]
    reason: str
    seats: list[str]


class MatchLine(MatchRecord, kw_only=True, tag_field="type", tag="match"):
    moves: list[Any] | None
    """One for each of `turns`. Null while the scenario is hidden, since a move may quote it."""
    interruption: Interruption | None
    checksum: str = ""


def checksum(line: MatchLine) -> str:
    """Covers what no replay can derive, such as timings. It exposes a careless edit, and is no signature."""
    turns = [(turn.seat, turn.ms, turn.fault, *filter(None, [turn.usage])) for turn in line.turns]
    # Adding 0.0 gives one spelling to 1 and 1.0, and to 0.0 and -0.0.
    scores = line.scores and {
        seat: None if each is None else each + 0.0 for seat, each in line.scores.items()
    }
    return _digest((line.id, line.seats, line.dealt_at, turns, line.moves, line.ending, scores, line.reason))


def header_checksum(first_line: bytes) -> str:
    """Of the line as written, since a `Header` that was read has the fields of a later Parley too."""
    return _digest(decode_json(first_line) | {"checksum": None})


def _digest(facts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(facts, order="sorted")).hexdigest()[:16]


def _number(text: str) -> int | float:
    number = float(text)
    return int(number) if number.is_integer() and abs(number) <= _LARGEST_EXACT_INTEGER else number


decode_json = msgspec.json.Decoder(float_hook=_number).decode
"""Reads 3.0 as 3. JSON has one kind of number, and libraries that save it again differ in spelling it."""


def decode_match(line: bytes) -> MatchLine:
    return msgspec.convert(decode_json(line), MatchLine)


class _Versioned(Struct):
    type: Literal["tournament"]
    version: int


def version_of(first_line: bytes) -> int | None:
    """None if no export starts like this."""
    try:
        return msgspec.convert(decode_json(first_line.removeprefix(_BYTE_ORDER_MARK)), _Versioned).version
    except UNREADABLE:
        return None


class ExportFile(NamedTuple):
    header: Header
    header_was_edited: bool
    lines: Iterator[tuple[int, bytes]]
    """The others, unparsed, with their numbers."""


def read_export(file: BinaryIO, source: str) -> ExportFile:
    """Raises `ValueError`."""
    lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
    first = next(lines, (0, b""))[1].removeprefix(_BYTE_ORDER_MARK)
    if first.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise ValueError(f"{source} was saved as UTF-16, as PowerShell's > does; export it again with --out")
    if first.strip() == b"{":
        raise ValueError(
            f"{source} is indented, and an export has one object a line; `jq -c .` restores that"
        )
    if (version := version_of(first)) is None:
        raise ValueError(f"{source} is not a Parley export: its first line describes no tournament")
    if version > VERSION:
        raise ValueError(f"{source} has version {version}, and this Parley reads up to {VERSION}; upgrade it")
    try:
        header = msgspec.convert(decode_json(first), Header)
        return ExportFile(header, header.checksum not in (None, header_checksum(first)), lines)
    except UNREADABLE as error:
        raise ValueError(f"{source} has a damaged first line: {error}") from None
