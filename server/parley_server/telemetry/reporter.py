"""What the log and the metrics say of play, once it is stored."""

from collections import Counter
from collections.abc import Sequence

from parley_protocol.tournaments import AuditEntry
from parley_server.referee.state import TournamentState
from parley_server.referee.storage.snapshots import Write
from parley_server.telemetry.logs import log_event
from parley_server.telemetry.metrics import Metrics


class PlayReporter:
    """Reports one tournament's finished matches and audit entries, once they are stored."""

    def __init__(self, state: TournamentState, metrics: Metrics) -> None:
        self._state = state
        self._metrics = metrics
        self._entries_seen = len(state.audit)
        self._unstored: Sequence[AuditEntry] = ()

    def before_commit(self) -> None:
        audit = self._state.audit
        self._unstored, self._entries_seen = audit[self._entries_seen :], len(audit)

    def after_commit(self, write: Write) -> None:
        for ending, matches in Counter([match.ending for match in write.archived]).items():
            self._metrics.matches.labels(ending).inc(matches)
        # The id of a practice or a mediation is all that keeps it private.
        if self._state.kind == "tournament":
            for entry in self._unstored:
                log_event(
                    entry.action, tournament=write.tournament, subject=entry.subject, reason=entry.reason
                )
