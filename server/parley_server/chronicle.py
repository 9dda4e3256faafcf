"""What the log and the metrics say of play, once it is stored."""

from collections import Counter
from collections.abc import Sequence

from parley_protocol.tournaments import AuditEntry
from parley_server.logs import log_event
from parley_server.metrics import Metrics
from parley_server.referee.charter import Charter
from parley_server.referee.saving import Write


class Chronicle:
    """One tournament's."""

    def __init__(self, charter: Charter, metrics: Metrics) -> None:
        self._charter = charter
        self._metrics = metrics
        self._entries_seen = len(charter.audit)
        self._unstored: Sequence[AuditEntry] = ()

    def before_commit(self) -> None:
        audit = self._charter.audit
        self._unstored, self._entries_seen = audit[self._entries_seen :], len(audit)

    def after_commit(self, write: Write) -> None:
        for ending, matches in Counter([match.ending for match in write.archived]).items():
            self._metrics.matches.labels(ending).inc(matches)
        # The id of a practice or a mediation is all that keeps it private.
        if self._charter.kind == "tournament":
            for entry in self._unstored:
                log_event(
                    entry.action, tournament=write.tournament, subject=entry.subject, reason=entry.reason
                )
