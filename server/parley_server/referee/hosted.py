"""What the host plays for whom: prompts and programs. The referee knows their keys, never their contents."""

from collections.abc import Iterable

from msgspec.structs import asdict

from parley_protocol.errors import Refusal
from parley_protocol.names import name_key
from parley_protocol.tournaments import AuditAction
from parley_protocol.uploads import Trial, Upload
from parley_server.referee.audit import came_late
from parley_server.referee.entrants import Amend, Entrants
from parley_server.referee.scheduling.schedule import Schedule
from parley_server.referee.state import HostedProgram, Rulebook, StoredUpload, TournamentState

# Each change is a line in the audit log, which must not grow without bound.
_SUBMISSIONS_PER_ENTRANT = 100


class HostedEntries:
    """A name has a prompt or a program, never both. A change returns the keys that it leaves unused."""

    def __init__(
        self, state: TournamentState, rulebook: Rulebook, schedule: Schedule, entrants: Entrants, amend: Amend
    ) -> None:
        self._state = state
        self._id = state.settings.id
        self._rulebook = rulebook
        self._schedule = schedule
        self._entrants = entrants
        self._amend = amend

    def keys_of(self, name: str) -> list[str]:
        upload = self._state.upload_of(name)
        return list(filter(None, [self._state.prompted.get(name), upload.key if upload else None]))

    def is_in_play(self, name: str) -> bool:
        return self._state.status != "open" and name in self._state.entrants

    def upload_of(self, name: str) -> Upload | None:
        program = self._state.programs.get(name)
        if not (program and program.upload and program.sha256):
            return None
        in_play = self.is_in_play(name) and name not in self._state.disqualified
        return Upload(name=name, sha256=program.sha256, in_play=in_play, **asdict(program.upload))

    def uploads(self) -> list[Upload]:
        return list(filter(None, map(self.upload_of, self._state.programs)))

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

    def set_prompt(self, name: str, key: str, invited: bool) -> list[str]:
        self._enter(name, "prompt", invited)
        replaced = self.keys_of(name)
        self._withdraw_program(name)
        self._state.prompted[name] = key
        self._amend("prompt", name)
        return replaced

    def set_upload(self, name: str, sha256: str, upload: StoredUpload, invited: bool) -> list[str]:
        self._enter(name, "upload", invited)
        replaced = self.keys_of(name)
        self._withdraw_prompt(name)
        self._state.programs[name] = HostedProgram(sha256, upload)
        self._amend("upload", name)
        return replaced

    def withdraw(self, name: str, action: AuditAction, invited: bool) -> list[str]:
        """`action` is the one that handed it in."""
        self._require_unfrozen(name, action, invited)
        return self._withdraw_prompt(name) if action == "prompt" else self._withdraw_program(name)

    def withdraw_displaced(self, displaced: Iterable[str]) -> list[str]:
        """Otherwise the worker would play a stranger's entry in the name that a roster gave a student."""
        state, keys, unused = self._state, set(map(name_key, displaced)), []
        for name in [*state.prompted, *state.programs]:
            if name_key(name) in keys and state.status == "open":
                unused += self._withdraw_prompt(name) + self._withdraw_program(name)
        return unused

    def record_trial(self, key: str, trial: Trial, role: str | None) -> None:
        """Until the start, a program takes the role that it declares."""
        state, name = self._state, self.find_upload(key).name
        upload, roles = state.upload_of(name), list(self._rulebook.roles.values())
        assert upload
        before = upload.trial, state.entrants.get(name)
        if state.status == "open":
            state.entrants[name] = role if role and role in roles else roles[0]
        # Each new worker tries the uploads again, which must not fill the audit log.
        if before != (trial, state.entrants.get(name)):
            upload.trial = trial
            self._amend("trial", name)

    def find_upload(self, key: str) -> Upload:
        for upload in self.uploads():
            if upload.key == key:
                return upload
        raise Refusal("not_found", f"{self._id} has no such upload; it may have been replaced")

    def _enter(self, name: str, action: AuditAction, invited: bool) -> None:
        """What a latecomer on the roster hands in is kept until the host admits them."""
        self._require_unfrozen(name, action, invited)
        made = sum((entry.action, entry.subject) == (action, name) for entry in self._state.audit)
        if made >= _SUBMISSIONS_PER_ENTRANT:
            raise Refusal("rate_limited", f"an entrant may submit {_SUBMISSIONS_PER_ENTRANT} times at most")
        if self._entrants.is_entry_open:
            self._entrants.enter(name, None, invited)

    def _require_unfrozen(self, name: str, action: AuditAction, invited: bool) -> None:
        if self._state.status != "open" and not self.may_submit(name, invited):
            if self._entrants.could_be_admitted(name, invited):
                raise Refusal("closed", f"{self._id} has started; ask its host to admit {name}, then submit")
            raise Refusal("closed", f"{self._id} has started, so its {action}s are frozen")

    def _has_played(self, name: str) -> bool:
        return any(slot.dealt for slot in self._schedule.slots.values() if name in slot.lineup)

    def _withdraw_prompt(self, name: str) -> list[str]:
        if key := self._state.prompted.pop(name, None):
            self._amend("withdraw prompt", name)
        return [key] if key else []

    def _withdraw_program(self, name: str) -> list[str]:
        upload = self._state.upload_of(name)
        if self._state.programs.pop(name, None):
            self._amend("withdraw upload", name)
        return [upload.key] if upload else []
