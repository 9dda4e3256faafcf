"""What a tournament is, apart from its matches. These types are a stored format."""

import hashlib
from collections.abc import Mapping, Sequence
from math import inf
from typing import Any, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from parley_protocol.hosted import Trial
from parley_protocol.names import entry_connection
from parley_protocol.tournaments import AuditEntry, Kind, Settings, Status, Summary
from parley_server.referee.matches.log import Lineup

K = TypeVar("K")
V = TypeVar("V")

EVERYONE = "*"
RANKING_VERSION = 3
"""A tournament keeps the ranking of its start, so no upgrade changes its standings."""


class HostedEntry(Struct, frozen=True, omit_defaults=True):
    """What the host plays for a name. The referee never sees its contents, and never times it out."""

    kind: Literal["prompt", "upload", "local"]
    """A local run has all its entrants at hand. The other two wait in the store for a worker."""
    key: str = ""
    """Of its documents in the store."""
    sha256: str | None = None
    """Of a program that was handed in."""
    filename: str = ""
    size: int = 0
    submitted_at: float = 0
    trial: Trial | None = None
    version: int = 1

    @property
    def works(self) -> bool:
        """A prompt has no trial."""
        return self.kind == "prompt" or (self.trial is not None and self.trial.verdict == "works")


class PlayedVersion(Struct, frozen=True):
    """A version that took its entrant's place in a ladder."""

    version: int
    first_match: int
    """It played the entrant's matches from this number on, until the next version's."""
    sha256: str | None = None


class Round(Struct, frozen=True):
    first_match: int
    lineups: Sequence[Lineup]
    """All that were seated in it, whether or not they got to play."""
    is_swapped: bool = False
    """Everyone has the other role than in the first round."""
    seconds: float | None = None
    """Its time limit, with any that was added."""


class Case(Struct, frozen=True):
    """What all the pairs of one round play, in place of the settings' rules and scenario."""

    first_match: int
    rules: dict[str, Any]
    scenario: Any = None
    """None where it is drawn from the secret."""


class TournamentState(Struct, kw_only=True, frozen=True):
    """Everyone reads it, and only its `StateOwner` changes it."""

    settings: Settings
    """With every rule filled in, so that a later change of defaults can't alter this tournament."""
    kind: Kind
    secret: str
    created_at: float
    fillers: Mapping[str, str]
    guest_seat: str | None = None
    """In practice, the one seat that the guest asked for."""
    status: Status = "open"
    is_ending: bool = False
    """A ladder has closed, and its last matches or its final are still in play."""
    entrants: Mapping[str, str] = {}
    """Each entrant's role, in order of entry."""
    disqualified: Sequence[str] = []
    finalists: Sequence[str] = []
    muted: Sequence[str] = []
    hosted: Mapping[str, HostedEntry] = {}
    other_versions: Mapping[str, Sequence[HostedEntry]] = {}
    """In a ladder, those that are not in `hosted`: replaced, failed, or waiting to take over."""
    played_versions: Mapping[str, Sequence[PlayedVersion]] = {}
    voided: Mapping[int, str] = {}
    """The matches that the host voided after they ended. The audit log has the host's reasons."""
    audit: Sequence[AuditEntry] = []
    started_at: float | None = None
    finished_at: float | None = None
    later_secrets: Sequence[tuple[int, str]] = []
    """Each with the number of its first match. Play that goes on once a secret is out needs a new one."""
    secrets_published: int = 0
    """How many were out when play last reopened."""
    ranking_version: int = RANKING_VERSION
    rounds: Sequence[Round] = []
    """Of a format that plays in rounds."""
    cases: Sequence[Case] = []
    debriefed_rounds: int = 0
    """The class may see this many before the end."""
    sitting_out: Sequence[str] = []
    """Entrants that the host has left out of the rounds to come."""
    is_published: bool = False

    @property
    def secret_hash(self) -> str:
        return hash_secret(self.secret)

    @property
    def active_entrants(self) -> dict[str, str]:
        return {name: role for name, role in self.entrants.items() if name not in self.disqualified}

    @property
    def present(self) -> list[str]:
        """Who is due a seat in each round."""
        return [name for name in self.active_entrants if name not in self.sitting_out]

    @property
    def latecomers(self) -> list[str]:
        """Who has had no seat in the current round."""
        seated = _seated_in(self.rounds[-1:])
        return [name for name in self.present if name not in seated] if self.rounds else []

    @property
    def repeats_scenarios(self) -> bool:
        """A scenario is still in play after one match of it has ended."""
        return self.settings.scenario is not None or bool(self.cases)

    @property
    def is_swapped(self) -> bool:
        return bool(self.rounds) and self.rounds[-1].is_swapped

    @property
    def unseated(self) -> list[str]:
        """The entrants that no match depends on yet, which can therefore be removed."""
        if self.status == "finished" or (self.status != "open" and not self.rounds):
            return []
        seated = _seated_in(self.rounds)
        return [name for name in self.entrants if name not in seated]

    def rounds_with(self, lineups: Sequence[Lineup]) -> list[Round]:
        """The rounds, with these added to the current one."""
        *earlier, current = self.rounds
        return [*earlier, replace(current, lineups=[*current.lineups, *lineups])]

    def is_student(self, name: str) -> bool:
        """Without a roster anyone can join between rounds, so it takes a seat to be one of the class."""
        needs_seat = self.rounds and not self.settings.closed
        return name in self.entrants and (not needs_seat or name in _seated_in(self.rounds))

    @property
    def hides_scores(self) -> bool:
        """A deal and its scores give away values that classmates are still playing with."""
        return self.settings.people and self.repeats_scenarios and self.status != "finished"

    @property
    def is_private(self) -> bool:
        """A finished lesson is shown only to its own students and its host, until the host publishes it."""
        is_lesson = self.settings.people and (self.repeats_scenarios or bool(self.rounds))
        return is_lesson and self.status == "finished" and not self.is_published

    def summary(self, played: int, scheduled: int) -> Summary:
        untried = (each.kind == "upload" and not each.trial for each in self.hosted.values())
        return Summary(
            id=self.settings.id,
            title=self.settings.title,
            kind=self.kind,
            game=self.settings.game,
            format=self.settings.format,
            status=self.status,
            entrant_count=len(self.entrants),
            played=played,
            scheduled=scheduled,
            created_at=self.created_at,
            has_late_upload=self.status == "finished" and any(untried),
        )

    def hosted_as(self, name: str, kind: str) -> HostedEntry | None:
        entry = self.hosted.get(name)
        return entry if entry and entry.kind == kind else None

    def versions_of(self, name: str) -> list[HostedEntry]:
        """Oldest first."""
        current = [self.hosted[name]] if name in self.hosted else []
        return sorted([*self.other_versions.get(name, ()), *current], key=lambda entry: entry.version)

    def keys_of(self, name: str) -> list[str]:
        return [entry.key for entry in self.versions_of(name) if entry.key]

    def entry_of(self, name: str) -> HostedEntry | None:
        """The version that plays, or else the latest."""
        return self.hosted.get(name) or next(reversed(self.other_versions.get(name, ())), None)

    def entries_moved(self, old: str, new: str | None) -> dict[str, object]:
        """The tables of what was handed in, with one name changed, or with None taken out."""
        tables = {each: getattr(self, each) for each in ("hosted", "other_versions", "played_versions")}
        return {
            field: with_item(table, old, None) | ({new: table[old]} if new and old in table else {})
            for field, table in tables.items()
        }

    def connection_of(self, name: str) -> str:
        """The name of the connection that plays for an entrant."""
        entry = self.hosted.get(name)
        return entry_connection(entry.key) if entry and entry.key else name

    def version_in(self, name: str, match: float = inf) -> PlayedVersion | None:
        """The one that played that match, or by default the latest."""
        played = self.played_versions.get(name, ())
        return next((each for each in reversed(played) if each.first_match <= match), None)

    def player_in(self, name: str, match: float = inf) -> str:
        return player_key(name, self.version_in(name, match)) if name in self.played_versions else name

    def is_awaited(self, name: str) -> bool:
        """Its matches wait for the host, however long. An upload that cannot start is absent instead."""
        entry = self.hosted.get(name)
        return entry is not None and not (entry.trial and entry.trial.verdict == "cannot start")

    def is_muted(self, name: str) -> bool:
        return name in self.muted or EVERYONE in self.muted


def _seated_in(rounds: Sequence[Round]) -> set[str]:
    return {name for each in rounds for lineup in each.lineups for name in lineup}


def with_item(table: Mapping[K, V], key: K, value: V | None) -> dict[K, V]:
    """A copy with this value, or without the key if the value is None or empty."""
    return {**table, key: value} if value else {each: kept for each, kept in table.items() if each != key}


def player_key(name: str, played: PlayedVersion | None) -> str:
    """What scores are kept under, so that each version has a record of its own. No name has a line break."""
    if played is None or (played.version, played.first_match) == (1, 0):
        return name
    return f"{name}\n{played.version}"


def name_of_player(key: str) -> str:
    return key.partition("\n")[0]


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
