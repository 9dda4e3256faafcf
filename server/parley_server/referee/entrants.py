"""Who is in a tournament, and who may still come in."""

import hmac
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from difflib import get_close_matches

from msgspec import Struct

from parley_protocol import limits
from parley_protocol.errors import ErrorCode, Refusal
from parley_protocol.names import house_name, name_key
from parley_protocol.tournaments import AuditAction
from parley_server.referee.audit import StateOwner
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.state import EVERYONE, HostedEntry, TournamentState


class Credentials(Struct, frozen=True):
    """What the gateway knows of someone who asks to enter."""

    invited: bool = False
    """The name is on the roster, or the host vouches for it."""
    same_token: frozenset[str] = frozenset()
    """The `name_key` of each name that its token has claimed."""
    code: str | None = None


class Entrants:
    def __init__(self, owner: StateOwner, rulebook: Rulebook, pair: Callable[[str], None]) -> None:
        """`pair` adds the matches of a name that comes in after the start. It may raise `Refusal`."""
        self._owner = owner
        self._state = owner.state
        self._id = owner.state.settings.id
        self._rulebook = rulebook
        self._pair = pair

    @property
    def is_entry_open(self) -> bool:
        status = self._state.status
        stays_open = self._rulebook.format.endless or self._state.settings.hold_open
        return status == "open" or (stays_open and status != "finished" and not self._state.is_ending)

    @property
    def takes_latecomers(self) -> bool:
        return self._why_too_late() is None

    def could_be_admitted(self, name: str, invited: bool) -> bool:
        is_listed = invited or not self._state.settings.closed
        return name not in self._state.entrants and is_listed and self.takes_latecomers

    def check_code(self, given: str | None) -> None:
        """Case and outer spaces don't matter, since a code is copied from a slide."""
        code = self._state.settings.entry_code
        if code and not given:
            raise Refusal("closed", f"{self._id} needs its entry code: sign up at /enter, or give --code")
        if code and not hmac.compare_digest(name_key(code).encode(), name_key(given or "").encode()):
            raise Refusal("closed", f"that is not the entry code of {self._id}")

    def enter(self, name: str, role: str | None, credentials: Credentials, waits: bool = False) -> None:
        """Enter a name at its own request, unless it is in already."""
        state = self._state
        if name in state.disqualified:
            raise Refusal("closed", f"{name} was disqualified from {self._id}")
        if name in state.entrants:
            return
        if not credentials.invited:
            self._check_stranger(name, credentials)
        if not self.is_entry_open:
            code: ErrorCode = "not_admitted" if waits else "closed"
            raise Refusal(code, f"{self._id} has started; its host can still admit {name}")
        self._add(name, role, "join")

    def admit(self, name: str, role: str | None, reason: str) -> None:
        """Use `controls.admit`, which also sees to the standings."""
        state = self._state
        if name not in state.disqualified:
            if why := self._why_too_late():
                raise Refusal("conflict", f"can't admit anyone to {self._id}: {why}")
            self._add(name, role, "admit", reason)
            return
        self._owner.record("admit", name, reason)
        # Other disqualifications may leave it nobody to play yet.
        with suppress(Refusal):
            self._pair_if_late(name)

    def mute(self, name: str | None, reason: str) -> None:
        self._owner.record("mute", EVERYONE if name is None else entered_as(self._state, name), reason)

    def unmute(self, name: str | None, reason: str) -> None:
        self._owner.record("unmute", EVERYONE if name is None else entered_as(self._state, name), reason)

    def remove(self, names: list[str], reason: str) -> list[str]:
        """Take names that have had no seat out, entered or not. Returns the keys of what they handed in."""
        state = self._state
        if not state.rounds or state.status == "finished":
            self._require_not_started()
        if seated := state.entrants.keys() & set(names) - set(state.unseated):
            advice = "leave them out instead"
            raise Refusal("conflict", f"{min(seated)} has had a seat, so the name stays; {advice}")
        keys = [key for name in names for key in state.keys_of(name)]
        for name in names:
            muted = [each for each in state.muted if each != name]
            self._owner.record("remove", name, reason, muted=muted, **state.entries_moved(name, None))
        return keys

    def may_leave(self, name: str) -> bool:
        """Removal forgets the host's rulings on a name, and what it handed in."""
        state = self._state
        has_record = any(name in names for names in (state.disqualified, state.muted, state.hosted))
        return state.settings.people and name in state.unseated and not has_record

    def leave(self, name: str) -> None:
        """A person takes their own name out."""
        if self.may_leave(name):
            self.remove([name], "left")
        elif name in self._state.entrants:
            raise Refusal("conflict", f"only the host can take {name} out of {self._id} now")

    def rename(self, old: str, new: str) -> None:
        """Before the start, move an entry and all that it handed in to another name."""
        self._require_not_started()
        state = self._state
        if new in state.entrants:
            raise Refusal("conflict", f"{new} has already entered {self._id}")
        if old in state.disqualified or old in state.muted:
            raise Refusal("conflict", f"{old} is disqualified or muted; undo that first")
        role = state.entrants.get(old)
        self._owner.record("remove", old, f"renamed to {new}", **state.entries_moved(old, new))
        if role:
            self._add(new, role, "admit", f"renamed from {old}")

    def admit_local(self, name: str, role: str | None, sha256: str | None) -> None:
        """Enter one of a local run's entrants."""
        hosted = {**self._state.hosted, name: HostedEntry("local", sha256=sha256)}
        self._add(name, role, "admit", hosted=hosted)

    def _check_stranger(self, name: str, credentials: Credentials) -> None:
        settings = self._state.settings
        if settings.closed:
            raise Refusal("closed", f"{self._id} is closed to a roster, and {name} is not on it")
        self.check_code(credentials.code)
        most, names = settings.names_per_token, credentials.same_token
        if len(names) > most and len(names.intersection(map(name_key, self._state.entrants))) >= most:
            raise Refusal("closed", f"one token may enter at most {most} of the names in {self._id}")

    def _require_not_started(self) -> None:
        if self._state.status != "open":
            raise Refusal("conflict", f"{self._id} has started, so its names are fixed; revoke or disqualify")

    def _why_too_late(self) -> str | None:
        state = self._state
        if state.status != "finished":
            return "it is ending" if state.is_ending else None
        if state.kind != "tournament" or state.started_at is None or state.rounds:
            return "it is finished"
        if self._rulebook.format.endless:
            return f"it is finished, and a {state.settings.format} has no set matches to catch up on"
        if state.repeats_scenarios:
            return "it is finished, and its fixed scenario has been published"
        return None

    def _add(
        self, name: str, role: str | None, action: AuditAction, reason: str = "", **more: object
    ) -> None:
        state, roles = self._state, list(dict.fromkeys(self._rulebook.roles.values()))
        if role is not None and role not in roles:
            raise Refusal("not_found", f"{state.settings.game} has no role {role!r}, only {', '.join(roles)}")
        if len(state.entrants) >= limits.ENTRANTS:
            raise Refusal("closed", f"{self._id} is full, with {limits.ENTRANTS} entrants")
        entrants = {**state.entrants, name: role or roles[0]}
        with self._owner.all_or_nothing():
            self._owner.record(action, name, reason, entrants=entrants, **more)
            self._pair_if_late(name)

    def _pair_if_late(self, name: str) -> None:
        if self._state.status != "open" and (self.takes_latecomers or self._state.is_ending):
            self._pair(name)


def entered_as(state: TournamentState, name: str) -> str:
    """The name as it was entered. The refusal is for the host."""
    for entrant in state.entrants:
        if name_key(entrant) == name_key(name):
            return entrant
    is_house_bot = house_name(name) in state.entrants
    hint = f"; the house bot is {house_name(name)}" if is_house_bot else suggestion(name, state.entrants)
    raise Refusal("not_found", f"{name!r} has not entered {state.settings.id}{hint}")


def suggestion(typed: str, names: Iterable[str]) -> str:
    """An ending for a refusal, or nothing. Only for the host, since it gives a name away."""
    by_words = {_words(name): name for name in names}
    close = get_close_matches(_words(typed[: limits.NAME_LENGTH]), by_words, n=1, cutoff=0.8)
    return f"; did you mean {by_words[close[0]]!r}?" if close else ""


def _words(name: str) -> str:
    """Equal for `Müller, Jörg` and `jorg muller`."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return " ".join(sorted(re.findall(r"\w+", letters.casefold())))
