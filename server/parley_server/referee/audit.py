"""What follows from a tournament's audit log. The referee and `verify` read it in the same way."""

from collections.abc import Iterable, Sequence
from itertools import dropwhile

from parley_protocol.tournaments import AuditAction, AuditEntry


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
