"""What the host plays for whom: prompts and programs. The referee knows their keys, never their contents."""

from collections.abc import Iterable

from msgspec.structs import asdict

from parley_protocol.errors import Refusal
from parley_protocol.names import name_key
from parley_protocol.uploads import Trial, Upload
from parley_server.referee.audit import came_late
from parley_server.referee.entrants import Entrants
from parley_server.referee.owner import StateOwner
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.schedule import Schedule
from parley_server.referee.state import HostedEntry

# Each change is a line in the audit log, which must not grow without bound.
_SUBMISSIONS_PER_ENTRANT = 100


class HostedEntries:
    """A name has one entry at most. A change returns the keys that it leaves unused."""

    def __init__(self, owner: StateOwner, rulebook: Rulebook, schedule: Schedule, entrants: Entrants) -> None:
        self._owner = owner
        self._state = owner.state
        self._id = owner.state.settings.id
        self._rulebook = rulebook
        self._schedule = schedule
        self._entrants = entrants

    def keys_of(self, name: str) -> list[str]:
        entry = self._state.hosted.get(name)
        return [entry.key] if entry else []

    def is_in_play(self, name: str) -> bool:
        return self._state.status != "open" and name in self._state.entrants

    def upload_of(self, name: str) -> Upload | None:
        if not (entry := self._state.hosted_as(name, "upload")):
            return None
        fields = asdict(entry)
        del fields["kind"]
        return Upload(
            name=name, in_play=self.is_in_play(name) and name not in self._state.disqualified, **fields
        )

    def uploads(self) -> list[Upload]:
        return list(filter(None, map(self.upload_of, self._state.hosted)))

    def may_submit(self, name: str, invited: bool) -> bool:
        """What was handed in is frozen once its author is in a tournament that has started."""
        state = self._state
        if not (state.settings.prompts or state.settings.uploads) or name in state.disqualified:
            return False
        if name not in state.entrants:
            may_wait = invited and self._entrants.takes_latecomers
            return may_wait or (self._entrants.is_entry_open and not state.settings.closed)
        if state.status == "open":
            return True
        is_late = came_late(state.audit, name) and state.status != "finished"
        return is_late and not (state.is_awaited(name) or self._has_played(name))

    def hand_in(self, name: str, entry: HostedEntry, invited: bool) -> list[str]:
        """What a latecomer on the roster hands in is kept until the host admits them."""
        self._require_unfrozen(name, entry.kind, invited)
        made = sum((line.action, line.subject) == (entry.kind, name) for line in self._state.audit)
        if made >= _SUBMISSIONS_PER_ENTRANT:
            raise Refusal("rate_limited", f"an entrant may submit {_SUBMISSIONS_PER_ENTRANT} times at most")
        if self._entrants.is_entry_open:
            self._entrants.enter(name, None, invited)
        replaced = self.keys_of(name)
        if replaced and not self._state.hosted_as(name, entry.kind):
            self._owner.withdraw(name)
        self._owner.hand_in(name, entry)
        return replaced

    def withdraw(self, name: str, kind: str, invited: bool) -> list[str]:
        self._require_unfrozen(name, kind, invited)
        return self._withdraw(name) if self._state.hosted_as(name, kind) else []

    def withdraw_displaced(self, displaced: Iterable[str]) -> list[str]:
        """Otherwise the worker would play a stranger's entry in the name that a roster gave a student."""
        state, keys, unused = self._state, set(map(name_key, displaced)), []
        for name in list(state.hosted):
            if name_key(name) in keys and state.status == "open":
                unused += self._withdraw(name)
        return unused

    def record_trial(self, key: str, trial: Trial, role: str | None) -> None:
        """Until the start, a program takes the role that it declares."""
        upload, roles = self.find_upload(key), list(self._rulebook.roles.values())
        before = self._state.entrants.get(upload.name)
        role = before if self._state.status != "open" else role if role in roles else roles[0]
        # Each new worker tries the uploads again, which must not fill the audit log.
        if (upload.trial, before) != (trial, role):
            self._owner.record_trial(upload.name, trial, role)

    def find_upload(self, key: str) -> Upload:
        for upload in self.uploads():
            if upload.key == key:
                return upload
        raise Refusal("not_found", f"{self._id} has no such upload; it may have been replaced")

    def _require_unfrozen(self, name: str, kind: str, invited: bool) -> None:
        if self._state.status != "open" and not self.may_submit(name, invited):
            if self._entrants.could_be_admitted(name, invited):
                raise Refusal("closed", f"{self._id} has started; ask its host to admit {name}, then submit")
            raise Refusal("closed", f"{self._id} has started, so its {kind}s are frozen")

    def _has_played(self, name: str) -> bool:
        return any(slot.dealt for slot in self._schedule.slots.values() if name in slot.lineup)

    def _withdraw(self, name: str) -> list[str]:
        keys = self.keys_of(name)
        self._owner.withdraw(name)
        return keys
