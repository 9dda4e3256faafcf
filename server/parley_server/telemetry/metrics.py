"""Prometheus metrics, and what they and the log say of play. None is updated once a move."""

import collections
from collections.abc import Sequence
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from parley_protocol.tournaments import AuditEntry
from parley_server.referee.state import TournamentState
from parley_server.referee.storage.snapshots import Write
from parley_server.telemetry.logs import log_event

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    """The metrics of one server. No label holds a name or an id: those may be private, and are unbounded."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        gauge = partial(Gauge, namespace="parley", registry=self.registry)
        counter = partial(Counter, namespace="parley", registry=self.registry)
        histogram = partial(Histogram, namespace="parley", registry=self.registry, buckets=_SECONDS)
        self.bots = gauge("bots_connected", "Bots signed in to this node")
        self.spectators = gauge("spectators_connected", "Spectators on this node")
        self.tournaments = gauge("tournaments", "Tournaments that this node holds", ["kind", "status"])
        self.live_matches = gauge("matches_live", "Matches in play")
        self.stalled = gauge("stalled", "1 while play has stopped for the database or the bus")
        self.nodes = gauge("nodes", "Nodes that this one hears from, itself included")
        self.matches = counter("matches_finished", "Matches that ended and are stored", ["ending"])
        self.answers = counter("moves_received", "Moves that reached the referee, legal or not")
        self.requests = counter("http_requests", "Requests answered", ["method", "route", "status"])
        self.commit_seconds = histogram("commit_seconds", "Time to store one batch of play")
        self.lag_seconds = histogram("tick_lag_seconds", "How late the referee's timer fires")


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
        for ending, matches in collections.Counter([match.ending for match in write.archived]).items():
            self._metrics.matches.labels(ending).inc(matches)
        # The id of a practice or a mediation is all that keeps it private.
        if self._state.kind == "tournament":
            for entry in self._unstored:
                log_event(
                    entry.action, tournament=write.tournament, subject=entry.subject, reason=entry.reason
                )
