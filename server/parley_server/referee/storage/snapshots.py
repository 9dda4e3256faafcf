"""How a tournament is kept: a snapshot now and then, and a journal of every entry since."""

import zlib
from collections.abc import Callable, Sequence

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Summary, Timeline
from parley_server.referee.matches.log import JournalLine, MatchLog, Stop
from parley_server.referee.scheduling.schedule import Slot
from parley_server.referee.state import TournamentState
from parley_server.referee.storage.migrations import snapshot_from_version_1, with_cause

VERSION = 2


class StoredTournament(Struct):
    """A stored format."""

    state: TournamentState
    slots: list[Slot] = []
    cells: list[Raw] = []
    """Each is a `Cell`."""
    live: list[MatchLog] = []
    timeline: Timeline = msgspec.field(default_factory=Timeline)
    played: int = 0
    round_seconds: float = 0
    """How long the current round has been played."""
    version: int = VERSION


class _Outline(Struct):
    played: int = 0
    version: int = 1


class Saved(Struct):
    """All that a store needs to hand back for a tournament to go on."""

    snapshot: bytes
    journal: Sequence[bytes] = ()
    sequence: int = 0
    """Of the last write."""
    results: Sequence[bytes] | None = None
    """The logs of the latest finished matches, with all that ended in the journal. They overrule the game."""

    @property
    def played_before_journal(self) -> int:
        return msgspec.json.decode(self.snapshot, type=_Outline).played

    def decode(self) -> tuple[StoredTournament, list[JournalLine]]:
        snapshot, version = self.snapshot, msgspec.json.decode(self.snapshot, type=_Outline).version
        if version > VERSION:
            raise Refusal("conflict", f"a newer Parley stored it, in version {version}")
        if version == 1:
            snapshot = snapshot_from_version_1(snapshot)
        pages = (msgspec.json.decode(page, type=list[JournalLine]) for page in self.journal)
        return msgspec.json.decode(snapshot, type=StoredTournament), [
            (number, with_cause(entry) if isinstance(entry, Stop) else entry)
            for page in pages
            for number, entry in page
        ]


class Archived(Struct, gc=False):
    """A finished match's log, with the columns that lists are filtered by."""

    number: int
    position: int
    """Counts from 1 in the order that matches ended."""
    lineup: str
    """The names, each between line breaks, which no name holds."""
    ending: str
    log: bytes


class Write(Struct):
    """One tournament's share of a commit. A snapshot replaces the journal; a page extends it."""

    tournament: str
    sequence: int
    summary: bytes
    finished: bool
    snapshot: bytes | None
    page: bytes | None
    archived: Sequence[Archived]


def lineup_column(names: Sequence[str]) -> str:
    return "\n" + "\n".join(names) + "\n"


def encode_log(log: MatchLog) -> bytes:
    """Deflated JSON. With a small window, setting up costs little and a log still shrinks to a third."""
    deflater = zlib.compressobj(level=1, wbits=-10, memLevel=2)
    return deflater.compress(msgspec.json.encode(log)) + deflater.flush()


def decode_log(stored: bytes) -> MatchLog:
    log = msgspec.json.decode(zlib.decompress(stored, wbits=-zlib.MAX_WBITS), type=MatchLog)
    return replace(log, stop=with_cause(log.stop)) if log.stop else log


_encode = msgspec.json.Encoder().encode

# Bounds what a restart must replay.
_JOURNAL_BYTES = 512_000


class Writer:
    def __init__(self, saved: Saved, state: TournamentState) -> None:
        self._state = state
        self._saved_lines = len(state.audit)
        self.archived_bytes = 0
        """Of the matches that have ended since the tournament was loaded."""
        self._sequence = saved.sequence
        self._archived: list[Archived] = []
        self._snapshot_bytes = len(saved.snapshot)
        self._journal_bytes = sum(map(len, saved.journal))

    @property
    def needs_snapshot(self) -> bool:
        """The state has changed, which no journal line can express."""
        return len(self._state.audit) != self._saved_lines

    def ask_for_snapshot(self) -> None:
        self._saved_lines = -1

    def archive(self, log: MatchLog, position: int) -> None:
        lineup = lineup_column(log.deal.lineup)
        encoded = encode_log(log)
        self.archived_bytes += len(encoded)
        self._archived.append(Archived(log.number, position, lineup, str(log.ending), encoded))

    def write(
        self, summary: Summary, journal: Sequence[JournalLine], whole: Callable[[], StoredTournament]
    ) -> Write:
        snapshot = page = None
        if self.needs_snapshot or self._journal_bytes > max(_JOURNAL_BYTES, 2 * self._snapshot_bytes):
            snapshot = _encode(whole())
            self._snapshot_bytes, self._journal_bytes = len(snapshot), 0
        else:
            page = _encode(journal)
            self._journal_bytes += len(page)
        archived, self._archived, self._saved_lines = self._archived, [], len(self._state.audit)
        self._sequence += 1
        finished = summary.status == "finished"
        return Write(summary.id, self._sequence, _encode(summary), finished, snapshot, page, archived)
