"""Requests that change a tournament."""

from contextlib import suppress

from parley_protocol.errors import Refusal
from parley_protocol.tournaments import AuditAction
from parley_server.referee.entrants import Credentials
from parley_server.referee.matches.log import MatchLog
from parley_server.referee.requests import InThread, Request
from parley_server.referee.tournament import Tournament

_SMALL_FIELD = 50


class Enter(Request[None]):
    """A bot's own `join`."""

    name: str
    role: str | None = None
    credentials: Credentials = Credentials()
    waits: bool = False
    """If it is late, it will wait to be admitted."""

    def apply(self, tournament: Tournament) -> None:
        tournament.join(self.name, self.role, self.credentials, self.waits)


class RemindOfEnd(Request[None]):
    """Repeat `finished` for a bot that may have missed it."""

    name: str

    def apply(self, tournament: Tournament) -> None:
        tournament.remind_of_end(self.name)


class Admit(Request[None]):
    name: str
    role: str | None = None
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        tournament.admit(self.name, self.role, self.reason)


class Start(Request[None]):
    revoked: tuple[str, ...] = ()
    """They are left out, until the host admits them."""

    def apply(self, tournament: Tournament) -> None:
        tournament.start(self.revoked)

    async def answer(self, tournament: Tournament, in_thread: InThread) -> None:
        is_large = len(tournament.state.entrants) > _SMALL_FIELD and not tournament.rulebook.format.in_rounds
        if is_large and tournament.state.status == "open":
            # The start itself gives any refusal.
            with suppress(Refusal):
                tournament.stages.offer(await in_thread(tournament.stages.drafting()))
        self.apply(tournament)


class Pause(Request[None]):
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        tournament.pause(self.reason)


class Resume(Request[None]):
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        tournament.resume(self.reason)


class End(Request[None]):
    reason: str = ""
    now: bool = False

    def apply(self, tournament: Tournament) -> None:
        tournament.end(self.reason, self.now)


class MoveClose(Request[None]):
    closes_at: str | None

    def apply(self, tournament: Tournament) -> None:
        tournament.move_close(self.closes_at)


class Publish(Request[None]):
    def apply(self, tournament: Tournament) -> None:
        tournament.publish()


class Disqualify(Request[None]):
    name: str
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        tournament.disqualify(self.name, self.reason)


class Void(Request[None]):
    number: int
    stored: MatchLog | None
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        tournament.void(self.number, self.stored, self.reason)


class Unvoid(Void):
    def apply(self, tournament: Tournament) -> None:
        tournament.unvoid(self.number, self.stored, self.reason)


class Mute(Request[None]):
    """Hide one entrant's messages, or everyone's, from opponents and spectators."""

    name: str | None = None
    muted: bool = True
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        tournament.entrants.mute(self.name, self.muted, self.reason)


class NoteRestore(Request[None]):
    def apply(self, tournament: Tournament) -> None:
        tournament.note_restore()


class Note(Request[None]):
    """An audit line for something that the host did outside the referee, such as issuing tokens."""

    action: AuditAction
    subject: str = ""
    reason: str = ""

    def apply(self, tournament: Tournament) -> None:
        tournament.note(self.action, self.subject, self.reason)
