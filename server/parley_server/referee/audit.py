"""A tournament's audit log: the one way to change its state, and what the referee and `verify` read in it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import dropwhile

from msgspec.structs import asdict, force_setattr, replace

from parley_protocol.tournaments import AuditAction, AuditEntry
from parley_server.referee.state import EVERYONE, TournamentState, with_item


class StateOwner:
    """Each change adds a line to the audit log, and a longer log is what has the tournament saved.

    So no change goes unrecorded or unstored. Whether one is allowed is for the caller to check.
    """

    def __init__(self, state: TournamentState, wall: Callable[[], float]) -> None:
        self.state = state
        self.wall = wall
        self._audit = list(state.audit)
        force_setattr(state, "audit", self._audit)

    def record(self, action: AuditAction, subject: str = "", reason: str = "", **details: object) -> None:
        """Add a line, and do what it says. `details` are the changed fields that it does not spell out."""
        entry = AuditEntry(self.wall(), action, subject, reason)
        self._set(_changes_by(entry, self.state) | details)
        self._audit.append(entry)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        before, lines = asdict(self.state), len(self._audit)
        try:
            yield
        except BaseException:
            self._set(before)
            self._audit[lines:] = []
            raise

    def _set(self, fields: Mapping[str, object]) -> None:
        for name, value in fields.items():
            force_setattr(self.state, name, value)


def _changes_by(entry: AuditEntry, state: TournamentState) -> dict[str, object]:
    name = entry.subject

    def without(names: Iterable[str]) -> list[str]:
        return [each for each in names if each != name]

    match entry.action:
        case "admit":
            return {"disqualified": without(state.disqualified)}
        case "disqualify":
            return {"disqualified": [*state.disqualified, name]}
        case "remove":
            return {
                "entrants": with_item(state.entrants, name, None),
                "disqualified": without(state.disqualified),
                "sitting_out": without(state.sitting_out),
            }
        case "mute":
            return {"muted": [*without(state.muted), name]}
        case "unmute":
            return {"muted": [] if name == EVERYONE else without(state.muted)}
        case "replace":
            return {"sitting_out": [*state.sitting_out, name]}
        case "bring back":
            return {"sitting_out": without(state.sitting_out)}
        case "roster":
            return {"settings": replace(state.settings, closed=True)}
        case "start":
            return {"status": "running", "started_at": entry.at}
        case "pause":
            return {"status": "paused"}
        case "resume" | "reopen":
            return {"status": "running", "finished_at": None}
        case "end" | "close":
            return {"is_ending": True}
        case "finish":
            return {"status": "finished", "finished_at": entry.at, "is_ending": False}
        case "open debrief":
            return {"debriefed_rounds": len(state.rounds)}
        case "publish":
            return {"is_published": True}
    return {}


def has_happened(audit: Iterable[AuditEntry], action: AuditAction, subject: str | None = None) -> bool:
    return any(entry.action == action and subject in (None, entry.subject) for entry in audit)


def disqualified_after(audit: Iterable[AuditEntry]) -> list[str]:
    names: dict[str, None] = {}
    for entry in audit:
        if entry.action == "disqualify":
            names[entry.subject] = None
        elif entry.action in ("admit", "remove"):
            names.pop(entry.subject, None)
    return list(names)


def voided_after(audit: Iterable[AuditEntry]) -> dict[str, str]:
    """The host's reason for each void that stands, by the match's id."""
    reasons = {}
    for entry in audit:
        if entry.action == "void":
            reasons[entry.subject] = entry.reason
        elif entry.action == "unvoid":
            reasons.pop(entry.subject, None)
    return reasons


def since_start(audit: Iterable[AuditEntry]) -> Iterable[AuditEntry]:
    return dropwhile(lambda entry: entry.action != "start", audit)


def admitted_since(audit: Sequence[AuditEntry], action: AuditAction) -> set[str] | None:
    """Who has been let in since the latest such action, and was not in at the time. None without one."""
    latest = next((at for at in reversed(range(len(audit))) if audit[at].action == action), None)
    if latest is None:
        return None
    rulings = [entry for entry in audit[latest:] if entry.action in ("admit", "disqualify")]
    first = {entry.subject: entry.action for entry in reversed(rulings)}
    return {name for name, ruling in first.items() if ruling == "admit"}


def came_late(audit: Sequence[AuditEntry], name: str) -> bool:
    """It was admitted after the start, or joined a format whose entry stays open."""
    return has_happened(since_start(audit), "join", name) or name in (admitted_since(audit, "start") or ())
