"""Deciding what each commit stores of a tournament: a snapshot, or a page of its journal."""

from collections.abc import Callable, Sequence

import msgspec

from parley_protocol.tournaments import Summary
from parley_server.referee.log import JournalLine, MatchLog
from parley_server.referee.saving import Archived, Saved, StoredTournament, Write, encode_log, lineup_column

_encode = msgspec.json.Encoder().encode

# Bounds what a restart must replay.
_JOURNAL_BYTES = 512_000


class Writer:
    def __init__(self, saved: Saved) -> None:
        self.needs_snapshot = False
        """The state or the schedule has changed, which no journal line can express."""
        self.archived_bytes = 0
        """Of the matches that have ended since the tournament was loaded."""
        self._sequence = saved.sequence
        self._archived: list[Archived] = []
        self._snapshot_bytes = len(saved.snapshot)
        self._journal_bytes = sum(map(len, saved.journal))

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
        archived, self._archived, self.needs_snapshot = self._archived, [], False
        self._sequence += 1
        finished = summary.status == "finished"
        return Write(summary.id, self._sequence, _encode(summary), finished, snapshot, page, archived)
