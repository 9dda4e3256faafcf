"""A council match's record as a message trace, with its timings."""

from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import groupby, islice
from typing import Any

from parley_protocol.council import MEDIATOR_SEAT, CouncilEntry
from parley_protocol.mediation import Headers, TraceMessage
from parley_protocol.records import MatchRecord, TurnRecord


class Trace:
    def __init__(self, record: MatchRecord, history: list[CouncilEntry], names: Mapping[str, str]) -> None:
        self._match = record.id
        mediator = "mediator"
        while mediator in names.values():
            mediator = f"the {mediator}"
        self._names = {**names, MEDIATOR_SEAT: mediator}
        self.messages: list[TraceMessage] = []
        round_ms: dict[int, int] = {}
        elapsed_ms = 0
        turns = iter(record.turns)
        for _, group in groupby(history, lambda entry: (entry.round, entry.phase)):
            # The turns are in the order that they came in, and the history in seat order.
            entries = {entry.seat: entry for entry in group}
            phase = [(entries[turn.seat], turn) for turn in islice(turns, len(entries))]
            for entry, turn in phase:
                self._add(entry, turn, record.dealt_at + (elapsed_ms + turn.ms) / 1000)
            # The moves of a phase are made side by side, so it lasts as long as the slowest.
            slowest_ms = max(turn.ms for _, turn in phase)
            elapsed_ms += slowest_ms
            if entry.phase not in ("synthesis", "ratification"):
                round_ms[entry.round] = round_ms.get(entry.round, 0) + slowest_ms
        self.round_seconds = [ms / 1000 for ms in round_ms.values()]
        self.total_seconds = elapsed_ms / 1000

    def _add(self, entry: CouncilEntry, turn: TurnRecord, at: float) -> None:
        sequence = len(self.messages) + 1
        timestamp = datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")
        lost = f"The turn was lost ({turn.fault}), so the referee played its default move."
        self.messages.append(
            TraceMessage(
                headers=Headers(timestamp, f"{self._match}.{sequence}", entry.round, sequence),
                sender=self._names[entry.seat],
                to="all",
                type=entry.phase,
                content=self._content(entry),
                reasoning_trace=lost if turn.fault else turn.note or "",
                fault=turn.fault,
            )
        )

    def _content(self, entry: CouncilEntry) -> dict[str, Any]:
        if entry.critiques is not None:
            critiques = {self._names[seat]: critique for seat, critique in entry.critiques.items()}
            return {"critiques": critiques, "message": entry.message}
        if entry.accept is not None:
            return {"accept": entry.accept, "message": entry.message}
        return {"plan": entry.plan, "message": entry.message}
