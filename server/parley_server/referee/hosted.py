"""What the host plays for whom: prompts and programs. The referee knows their keys, never their contents."""

from collections.abc import Callable, Iterable
from math import ceil

from msgspec.structs import asdict, replace

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.hosted import Prompt, Trial, Upload
from parley_protocol.names import name_key
from parley_protocol.tournaments import AuditAction
from parley_server.referee.audit import StateOwner, came_late
from parley_server.referee.entrants import Credentials, Entrants
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.schedule import Schedule
from parley_server.referee.state import HostedEntry, PlayedVersion, with_item

# Each change is a line in the audit log, which must not grow without bound.
_SUBMISSIONS_PER_ENTRANT = 100
_DAY = 86_400


class HostedEntries:
    """One entry plays for a name. In a ladder, a new version waits beside it until its trial works.

    A change returns the keys that it leaves unused.
    """

    def __init__(self, owner: StateOwner, rulebook: Rulebook, schedule: Schedule, entrants: Entrants) -> None:
        self._owner = owner
        self._state = owner.state
        self._id = owner.state.settings.id
        self._rulebook = rulebook
        self._is_ladder = rulebook.format.endless
        self._schedule = schedule
        self._entrants = entrants
        self._may_have_next = dict.fromkeys(self._state.other_versions)

    def require_taken(self, kind: str | None = None) -> None:
        """Refuse unless the host allows that kind of entry, or by default either."""
        allowed = {"prompt": self._state.settings.prompts, "upload": self._state.settings.uploads}
        if not (allowed[kind] if kind else any(allowed.values())):
            kinds = f"{kind}s" if kind else "prompts or uploads"
            raise Refusal("forbidden", f"{self._id} takes no {kinds}: its host has not allowed them")

    def is_in_play(self, name: str) -> bool:
        return self._state.status != "open" and name in self._state.entrants

    def shown(self, name: str, entry: HostedEntry) -> Upload:
        is_playing = self.is_in_play(name) and name not in self._state.disqualified
        fields = asdict(replace(entry, sha256=entry.sha256 or ""))
        return Upload(name=name, in_play=is_playing and entry is self._state.hosted.get(name), **fields)

    def upload_of(self, name: str) -> Upload | None:
        entry = self._state.entry_of(name)
        return self.shown(name, entry) if entry and entry.kind == "upload" else None

    def uploads(self) -> list[Upload]:
        self.require_taken("upload")
        return list(filter(None, map(self.upload_of, self.names)))

    def prompts(self) -> dict[str, Prompt]:
        """Each name's latest, by its key. The texts are left for the store to fill in."""
        self.require_taken("prompt")
        state, may_change = self._state, self._is_ladder and self._entrants.is_entry_open
        latest = {name: state.versions_of(name)[-1] for name in self.names}
        return {
            entry.key: Prompt(name, "", 0, self.is_in_play(name) and not may_change, name in state.entrants)
            for name, entry in latest.items()
            if entry.kind == "prompt"
        }

    @property
    def names(self) -> Iterable[str]:
        return {**self._state.hosted, **self._state.other_versions}

    def for_worker(self) -> list[Upload]:
        """Each name's entry, and any newer version."""
        return [
            self.shown(name, entry)
            for name in self.names
            for entry in (self._state.hosted.get(name), self._next_version(name))
            if entry
        ]

    def find(self, key: str) -> Upload:
        for name in self.names:
            for entry in self._state.versions_of(name):
                if key and entry.key == key:
                    return self.shown(name, entry)
        raise Refusal("not_found", f"{self._id} has no such upload; it may have been replaced")

    def may_submit(self, name: str, invited: bool) -> bool:
        """Except in a ladder, what was handed in is frozen once its author's play has begun."""
        state = self._state
        if not (state.settings.prompts or state.settings.uploads) or name in state.disqualified:
            return False
        if name not in state.entrants:
            may_wait = invited and self._entrants.takes_latecomers
            return may_wait or (self._entrants.is_entry_open and not state.settings.closed)
        if state.status == "open" or self._is_ladder:
            return self._entrants.is_entry_open
        is_late = came_late(state.audit, name) and state.status != "finished"
        return is_late and not (state.is_awaited(name) or self._has_played(name))

    def hand_in(self, name: str, entry: HostedEntry, credentials: Credentials) -> list[str]:
        """What a latecomer on the roster hands in is kept until the host admits them."""
        state = self._state
        self._require_unfrozen(name, entry.kind, credentials.invited)
        self._check_rate(name, self._owner.wall())
        if not credentials.invited:
            self._check_room(entry.size)
        if self._entrants.is_entry_open:
            self._entrants.enter(name, None, credentials)
        before = state.keys_of(name)
        action: AuditAction = "prompt" if entry.kind == "prompt" else "upload"
        if self._is_ladder:
            version = 1 + max((each.version for each in state.versions_of(name)), default=0)
            # The files of the other versions that don't play are given up.
            others = [replace(each, key="") for each in state.other_versions.get(name, ())]
            self._record(action, name, state.hosted.get(name), [*others, replace(entry, version=version)])
        else:
            if before and not state.hosted_as(name, entry.kind):
                self._withdraw(name)
            self._record(action, name, entry, [])
        return [key for key in before if key not in state.keys_of(name)]

    def promote_ready(self, is_playing: Callable[[str], bool]) -> None:
        """A version that works takes over between two matches, so that no match is played by both."""
        state = self._state
        for name in [name for name in self._may_have_next if not is_playing(name)]:
            entry = self._next_version(name)
            if entry and entry.works and self._entrants.is_entry_open:
                new = PlayedVersion(entry.version, self._schedule.dealt, entry.sha256)
                played = {**state.played_versions, name: [*state.played_versions.get(name, ()), new]}
                self._record("new version", name, entry, state.versions_of(name)[:-1], played_versions=played)
                self._schedule.start_afresh(name)
            del self._may_have_next[name]

    def withdraw(self, name: str, kind: str, invited: bool) -> list[str]:
        self._require_unfrozen(name, kind, invited)
        if self._is_ladder and self.is_in_play(name):
            raise Refusal("closed", f"{self._id} has started, so an entry can be replaced but not withdrawn")
        entry = self._state.entry_of(name)
        return self._withdraw(name) if entry and entry.kind == kind else []

    def close_to_roster(self, added: int, displaced: list[str]) -> list[str]:
        """Withdraws the entries of `displaced` strangers, or the worker would play them for students."""
        if self._state.kind != "tournament":
            raise Refusal("conflict", f"{self._id} is not a tournament, so it has no roster")
        self._owner.record("roster", f"{added} added")
        keys = set(map(name_key, displaced)) if self._state.status == "open" else set()
        return [key for name in self.names if name_key(name) in keys for key in self._withdraw(name)]

    def record_trial(self, key: str, trial: Trial, role: str | None) -> None:
        """Until the start, a program takes the role that it declares."""
        state, upload, roles = self._state, self.find(key), list(self._rulebook.roles.values())
        name, before = upload.name, state.entrants.get(upload.name)
        role = before if state.status != "open" else role if role in roles else roles[0]

        def tried(entry: HostedEntry) -> HostedEntry:
            return replace(entry, trial=trial) if entry.key == key else entry

        # Each new worker tries the uploads again, which must not fill the audit log.
        if (upload.trial, before) != (trial, role):
            playing = tried(state.hosted[name]) if name in state.hosted else None
            others = list(map(tried, state.other_versions.get(name, ())))
            self._record("trial", name, playing, others, entrants=with_item(state.entrants, name, role))

    def _record(
        self,
        action: AuditAction,
        name: str,
        playing: HostedEntry | None,
        others: list[HostedEntry],
        **more: object,
    ) -> None:
        hosted = with_item(self._state.hosted, name, playing)
        versions = with_item(self._state.other_versions, name, others)
        self._owner.record(action, name, "", hosted=hosted, other_versions=versions, **more)
        self._may_have_next[name] = None

    def _next_version(self, name: str) -> HostedEntry | None:
        versions = self._state.versions_of(name)
        return versions[-1] if versions and versions[-1] is not self._state.hosted.get(name) else None

    def _check_rate(self, name: str, wall: float) -> None:
        state = self._state
        times = [e.at for e in state.audit if e.subject == name and e.action in ("upload", "prompt")]
        recent, most = [at for at in times[1:] if at > wall - _DAY], state.settings.uploads_per_day
        if not self._is_ladder and len(times) >= _SUBMISSIONS_PER_ENTRANT:
            raise Refusal("rate_limited", f"an entrant may submit {_SUBMISSIONS_PER_ENTRANT} times at most")
        if self._is_ladder and times and len(recent) >= most:
            wait = f"; try again in {ceil((recent[0] + _DAY - wall) / 3600)} h" if recent else ""
            raise Refusal("rate_limited", f"{self._id} allows {most} new versions in 24 hours{wait}")

    def _check_room(self, size: int) -> None:
        """Small files always fit, so that nobody can shut the others out by filling the quota."""
        kept = sum(entry.size for name in self.names for entry in self._state.versions_of(name) if entry.key)
        if size > limits.SMALL_UPLOAD_BYTES and kept + size > limits.STRANGERS_UPLOADS_BYTES:
            raise Refusal(
                "too_large",
                f"the uploads of {self._id} fill their {limits.STRANGERS_UPLOADS_BYTES >> 20} MiB, so it "
                f"now takes only those of up to {limits.SMALL_UPLOAD_BYTES >> 10} KiB",
            )

    def _require_unfrozen(self, name: str, kind: str, invited: bool) -> None:
        self.require_taken(kind)
        if self._state.status != "open" and not self.may_submit(name, invited):
            if self._entrants.could_be_admitted(name, invited):
                raise Refusal("closed", f"{self._id} has started; ask its host to admit {name}, then submit")
            if self._is_ladder and self._entrants.is_entry_open:
                raise Refusal("closed", f"{name} was disqualified from {self._id}, or is not on its roster")
            stage = "closed" if self._is_ladder else "started"
            raise Refusal("closed", f"{self._id} has {stage}, so its {kind}s are frozen")

    def _has_played(self, name: str) -> bool:
        return any(slot.dealt for slot in self._schedule.slots.values() if name in slot.lineup)

    def _withdraw(self, name: str) -> list[str]:
        state, keys = self._state, self._state.keys_of(name)
        action: AuditAction = "withdraw prompt" if state.hosted_as(name, "prompt") else "withdraw upload"
        self._owner.record(action, name, "", **state.entries_moved(name, None))
        return keys
