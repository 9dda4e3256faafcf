"""Every change that can be made to a tournament's state."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

from msgspec.structs import asdict, force_setattr, replace

from parley_protocol.tournaments import AuditAction, AuditEntry
from parley_protocol.uploads import Trial
from parley_server.referee.matches.log import VOIDED_BY_HOST, Lineup
from parley_server.referee.state import (
    EVERYONE,
    RANKINGS,
    Case,
    HostedEntry,
    PlayedVersion,
    Round,
    TournamentState,
    hash_secret,
)

T = TypeVar("T")

SWAPPED = "roles swapped"
"""The subject of the audit line of a round that swaps them."""


class StateOwner:
    """Each change adds a line to the audit log, and a longer log is what has the tournament saved.

    So no change goes unrecorded or unstored. Whether one is allowed is for the caller to check.
    """

    def __init__(self, state: TournamentState, wall: Callable[[], float]) -> None:
        self.state = state
        self._wall = wall
        self._audit = list(state.audit)
        force_setattr(state, "audit", self._audit)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        before, lines = asdict(self.state), len(self._audit)
        try:
            yield
        except BaseException:
            self._set(before)
            self._audit[lines:] = []
            raise

    def note(self, action: AuditAction, subject: str = "", reason: str = "") -> None:
        """Record something that changes only the schedule, or that happened outside the referee."""
        self._change(action, subject, reason)

    # Entrants

    def enter(self, name: str, role: str, action: AuditAction, reason: str = "") -> None:
        """This also reinstates a name."""
        entrants, disqualified = {**self.state.entrants, name: role}, _without(self.state.disqualified, name)
        self._change(action, name, reason, entrants=entrants, disqualified=disqualified)

    def keep_at_hand(self, name: str, sha256: str | None) -> None:
        """The caller then enters the name, which is what the audit log shows."""
        self._set({"hosted": {**self.state.hosted, name: HostedEntry("local", sha256=sha256)}})

    def disqualify(self, name: str, reason: str = "") -> None:
        self._change("disqualify", name, reason, disqualified=[*self.state.disqualified, name])

    def remove(self, name: str, reason: str = "") -> None:
        state = self.state
        self._change(
            "remove",
            name,
            reason,
            entrants=_without_key(state.entrants, name),
            **self._entries_moved(name, None),
            disqualified=_without(state.disqualified, name),
            muted=_without(state.muted, name),
            sitting_out=_without(state.sitting_out, name),
        )

    def leave_out(self, name: str, reason: str) -> None:
        """As `remove`, but what it handed in is kept for when it is admitted."""
        self._change("remove", name, reason, entrants=_without_key(self.state.entrants, name))

    def move_entries(self, old: str, new: str) -> None:
        """The caller then removes the old name, which is what the audit log shows."""
        self._set(self._entries_moved(old, new))

    def mute(self, name: str, reason: str) -> None:
        self._change("mute", name, reason, muted=[*_without(self.state.muted, name), name])

    def unmute(self, name: str, reason: str) -> None:
        self._change(
            "unmute", name, reason, muted=[] if name == EVERYONE else _without(self.state.muted, name)
        )

    def close_to_roster(self, added: int) -> None:
        self._change("roster", f"{added} added", settings=replace(self.state.settings, closed=True))

    # Hosted entries

    def hand_in(self, name: str, entry: HostedEntry) -> None:
        self._change(_handing_in(entry), name, hosted={**self.state.hosted, name: entry})

    def add_version(self, name: str, entry: HostedEntry) -> None:
        """The files of the other versions that don't play are given up."""
        others = [replace(each, key="") for each in self.state.other_versions.get(name, ())]
        self._change(
            _handing_in(entry), name, other_versions={**self.state.other_versions, name: [*others, entry]}
        )

    def promote(self, name: str, entry: HostedEntry, first_match: int) -> None:
        state, played = self.state, PlayedVersion(entry.version, first_match, entry.sha256)
        others = [each for each in state.versions_of(name) if each.version != entry.version]
        self._change(
            "new version",
            name,
            hosted={**state.hosted, name: entry},
            other_versions={**state.other_versions, name: others},
            played_versions={**state.played_versions, name: [*state.played_versions.get(name, ()), played]},
        )

    def withdraw(self, name: str) -> None:
        action: AuditAction = "withdraw prompt" if self.state.hosted_as(name, "prompt") else "withdraw upload"
        self._change(action, name, "", **self._entries_moved(name, None))

    def record_trial(self, name: str, key: str, trial: Trial, role: str | None) -> None:
        def tried(entry: HostedEntry) -> HostedEntry:
            return replace(entry, trial=trial) if entry.key == key else entry

        state = self.state
        if name in state.other_versions:
            others = list(map(tried, state.other_versions[name]))
            self._set({"other_versions": {**state.other_versions, name: others}})
        if name in state.hosted:
            self._set({"hosted": {**state.hosted, name: tried(state.hosted[name])}})
        self._change("trial", name, entrants={**state.entrants, name: role} if role else state.entrants)

    def _entries_moved(self, old: str, new: str | None) -> dict[str, object]:
        """The tables of what was handed in, with one name changed, or with None taken out."""
        tables = {each: getattr(self.state, each) for each in ("hosted", "other_versions", "played_versions")}
        return {
            field: _without_key(table, old) | ({new: table[old]} if new and old in table else {})
            for field, table in tables.items()
        }

    # The course of play

    def start(self, first_round: Sequence[Lineup] | None) -> None:
        rounds = [] if first_round is None else [Round(0, first_round, seconds=self._round_seconds)]
        self._change(
            "start", status="running", started_at=self._wall(), ranking_version=max(RANKINGS), rounds=rounds
        )

    def pause(self, reason: str) -> None:
        self._change("pause", reason=reason, status="paused")

    def resume(self, reason: str) -> None:
        self._change("resume", reason=reason, status="running")

    def end(self, reason: str) -> None:
        self._change("end", reason=reason, is_ending=True)

    def close(self, reason: str) -> None:
        """A ladder's time is up. Unlike `end`, this leaves its final to be played."""
        self._change("close", reason=reason, is_ending=True)

    def move_close(self, closes_at: str | None) -> None:
        self._change(
            "move close", closes_at or "", settings=replace(self.state.settings, closes_at=closes_at)
        )

    def finish(self, reason: str) -> None:
        self._change("finish", reason=reason, status="finished", finished_at=self._wall(), is_ending=False)

    def publish(self) -> None:
        self._change("publish", is_published=True)

    def void(self, match: str, number: int, reason: str) -> None:
        self._change("void", match, reason, voided={**self.state.voided, number: VOIDED_BY_HOST})

    def unvoid(self, match: str, number: int, reason: str) -> None:
        voided = {each: why for each, why in self.state.voided.items() if each != number}
        self._change("unvoid", match, reason, voided=voided)

    def set_finalists(self, names: Sequence[str]) -> None:
        self._change("final", finalists=names)

    def reopen(self, name: str, first_match: int) -> None:
        self._change(
            "reopen",
            name,
            status="running",
            finished_at=None,
            secrets_published=1 + len(self.state.later_secrets),
            later_secrets=self._with_new_secret(first_match),
        )

    def note_restore(self, first_match: int) -> None:
        state = self.state
        is_seeded = state.settings.seed is not None
        self._change(
            "restore", later_secrets=state.later_secrets if is_seeded else self._with_new_secret(first_match)
        )

    # Rounds

    def begin_round(self, first_match: int, lineups: Sequence[Lineup], swap: bool, case: Case | None) -> None:
        state = self.state
        rounds = [*state.rounds, Round(first_match, lineups, state.is_swapped != swap, self._round_seconds)]
        cases = [*state.cases, case] if case else state.cases
        self._change("pair again", SWAPPED if swap else "", rounds=rounds, cases=cases)

    def add_to_round(self, action: AuditAction, subject: str, lineups: Sequence[Lineup]) -> None:
        *earlier, current = self.state.rounds
        self._change(
            action, subject, rounds=[*earlier, replace(current, lineups=[*current.lineups, *lineups])]
        )

    def add_time(self, minutes: float, limit: float) -> None:
        *earlier, current = self.state.rounds
        self._change("add time", f"{minutes:g} min", rounds=[*earlier, replace(current, seconds=limit)])

    def open_debrief(self) -> None:
        self._change("open debrief", debriefed_rounds=len(self.state.rounds))

    @property
    def _round_seconds(self) -> float | None:
        minutes = self.state.settings.round_minutes
        return minutes and 60 * minutes

    def sit_out(self, name: str, reason: str = "") -> None:
        self._change("replace", name, reason, sitting_out=[*self.state.sitting_out, name])

    def bring_back(self, name: str, reason: str = "") -> None:
        self._change("bring back", name, reason, sitting_out=_without(self.state.sitting_out, name))

    def _with_new_secret(self, first_match: int) -> list[tuple[int, str]]:
        seed, earlier = self.state.settings.seed, self.state.later_secrets
        seeded = hash_secret(f"seed {seed}, secret {len(earlier) + 1}")
        return [*earlier, (first_match, secrets.token_hex(32) if seed is None else seeded)]

    def _change(self, action: AuditAction, subject: str = "", reason: str = "", **fields: object) -> None:
        self._set(fields)
        self._audit.append(AuditEntry(self._wall(), action, subject, reason))

    def _set(self, fields: Mapping[str, object]) -> None:
        for name, value in fields.items():
            force_setattr(self.state, name, value)


def _handing_in(entry: HostedEntry) -> AuditAction:
    return "prompt" if entry.kind == "prompt" else "upload"


def _without(names: Iterable[str], name: str) -> list[str]:
    return [each for each in names if each != name]


def _without_key(by_name: Mapping[str, T], name: str) -> dict[str, T]:
    return {each: value for each, value in by_name.items() if each != name}
