"""The export: a `Header` line, then a `MatchLine` for each finished match. A stored format."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO, Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import AuditEntry, TournamentInfo
from parley_server.export.migrations import upgraded_header, upgraded_match
from parley_server.referee.matches.log import Cause
from parley_server.referee.state import RANKING_VERSION, Case, PlayedVersion, TournamentState

VERSION = 3
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_LARGEST_EXACT_INTEGER = 2**53
UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class ModelPlayer(Struct, kw_only=True):
    """A prompt, and the model that played it."""

    strategy: str
    provider: str
    model: str
    thinking: str | None
    temperature: float | None
    max_tokens: int
    price: tuple[float, ...] | None
    """Of a million tokens: read, written and, if it was given, read from the cache."""
    as_harness: bool
    top_p: float | None = None
    seed: int | None = None


class Origin(Struct, kw_only=True, omit_defaults=True):
    """What one of a local run's entrants was."""

    spec: str | None = None
    """Null for an object that was given to the library."""
    sha256: str | None = None
    """Of its code or its prompt, with the modules of its own folder that it imports."""
    is_handed_in: bool = False
    """The file then has neither its notes nor its prompt."""
    seed: int | None = None
    """Of its own luck, where that is not the run's."""
    model: ModelPlayer | None = None


class LocalRun(Struct, kw_only=True):
    """What it takes to make a local run again, beside the settings."""

    entrants: dict[str, Origin]
    left_out: dict[str, str] = {}
    """The cause for each handed-in entry that could not play."""
    unsandboxed: bool = False
    """Handed-in code ran with no sandbox."""
    stopped: str | None = None
    """Why the run is unfinished."""
    elapsed: float = 0
    retries: int = 0
    """Of model calls."""
    luck_varies: bool = True
    """On fixed scenarios, each repeat gave the bots other luck."""


class Asked(Struct, omit_defaults=True):
    """What a model was first asked on one turn."""

    turn: int
    question: str
    system: str | None = None
    """Left out where it is the same as on that seat's turn before."""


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
    ranking_version: int
    programs: dict[str, str] = {}
    """The SHA-256 of each program that was handed in, by its entrant."""
    versions: dict[str, list[PlayedVersion]] = {}
    """In a ladder, each entrant's versions that played."""
    cases: list[Case] = []
    """Of a lesson's rounds that don't play `scenario`. Their own scenarios are null until the end."""
    parley: str | None = None
    """The version that wrote the file."""
    run: LocalRun | None = None
    """Null for a hosted tournament."""
    checksum: str | None = None


class Interruption(Struct):
    """How a match was cut short from outside: forfeited by the absent `seats`, voided, or out of time."""

    ending: Literal["forfeit", "void", "no_deal"]
    reason: str
    seats: list[str]
    cause: Cause


class MatchLine(MatchRecord, kw_only=True, tag_field="type", tag="match"):
    moves: list[Any] | None
    """One for each of `turns`. Null while the scenario is hidden, since a move may quote it."""
    interruption: Interruption | None
    prompts: list[Asked] = msgspec.field(default_factory=list)
    checksum: str = ""


def checksum(line: MatchLine) -> str:
    """Covers what no replay can derive, such as timings. It exposes a careless edit, and is no signature."""
    turns = [(turn.seat, turn.ms, turn.fault, *filter(None, [turn.usage])) for turn in line.turns]
    # Adding 0.0 gives one spelling to 1 and 1.0, and to 0.0 and -0.0.
    scores = line.scores and {
        seat: None if each is None else each + 0.0 for seat, each in line.scores.items()
    }
    return _digest((line.id, line.seats, line.dealt_at, turns, line.moves, line.ending, scores, line.reason))


def encoded(line: Header | MatchLine) -> bytes:
    """With its checksum, and its line break."""
    if isinstance(line, Header):
        line = replace(line, checksum=_header_checksum(msgspec.json.encode(line)))
    else:
        line = replace(line, checksum=checksum(line))
    return msgspec.json.encode(line) + b"\n"


def _header_checksum(first_line: bytes) -> str:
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
    return msgspec.convert(upgraded_match(decode_json(line)), MatchLine)


def version_of(first_line: bytes) -> int | None:
    """None if no export starts like this."""
    with suppress(*UNREADABLE):
        match decode_json(first_line.removeprefix(_BYTE_ORDER_MARK)):
            case {"type": "tournament", "version": int(version)}:
                return version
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
        fitting = _header_checksum(first)
        header = msgspec.convert(upgraded_header(decode_json(first), fitting), Header)
        if not 1 <= header.ranking_version <= RANKING_VERSION:
            raise ValueError(f"{source} was ranked by rules that this Parley doesn't know; upgrade it")
        return ExportFile(header, header.checksum != fitting, lines)
    except UNREADABLE as error:
        raise ValueError(f"{source} has a damaged first line: {error}") from None


def state_of(header: Header) -> TournamentState:
    """As much of the referee's state as an export holds."""
    info = header.tournament
    return TournamentState(
        settings=replace(info.settings, scenario=header.scenario),
        kind=info.kind,
        secret=info.secret or "",
        later_secrets=[(later.first_match, later.secret or "") for later in info.later_secrets],
        ranking_version=header.ranking_version,
        created_at=info.created_at,
        fillers=header.fillers,
        status=info.status,
        entrants=header.roles,
        disqualified=info.disqualified,
        finalists=header.finalists,
        muted=info.muted,
        audit=header.audit,
        played_versions=header.versions,
        cases=header.cases,
    )
