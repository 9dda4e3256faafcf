"""Requests about entrants whose programs the host runs. The referee never sees a program."""

from msgspec import Struct

from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Status
from parley_server.referee.controls import Admit, enter
from parley_server.referee.requests import Request
from parley_server.referee.state import HostedProgram
from parley_server.referee.tournament import Tournament

# Each upload adds lines to the audit log, which must not grow without bound.
_UPLOADS_PER_ENTRANT = 100


class AdmitProgram(Request[None]):
    """Enter a program that the host already has, as `parley run` does."""

    name: str
    role: str | None
    sha256: str | None

    def apply(self, tournament: Tournament) -> None:
        Admit(self.name, self.role).apply(tournament)
        tournament.state.programs[self.name] = HostedProgram(self.sha256)


class Uploaded(Struct):
    status: Status
    programs: dict[str, HostedProgram]


class GetUploaded(Request[Uploaded]):
    def apply(self, tournament: Tournament) -> Uploaded:
        _require_uploads(tournament)
        return Uploaded(tournament.state.status, tournament.state.programs)


class SetUpload(Request[str | None]):
    """Enter a name with a stored upload, or withdraw its upload. Replies with the key that it replaces."""

    name: str
    program: HostedProgram | None
    invited: bool = False

    def apply(self, tournament: Tournament) -> str | None:
        _require_uploads(tournament)
        state = tournament.state
        if state.status != "open":
            raise Refusal("closed", f"{tournament.settings.id} has started, so its uploads are frozen")
        replaced = state.programs.get(self.name)
        if self.program:
            uploads = sum((entry.action, entry.subject) == ("upload", self.name) for entry in state.audit)
            if uploads >= _UPLOADS_PER_ENTRANT:
                raise Refusal("rate_limited", f"an entrant may upload {_UPLOADS_PER_ENTRANT} times at most")
            enter(tournament, self.name, None, self.invited)
            if state.prompted.pop(self.name, None):
                tournament.amend("withdraw prompt", self.name)
            state.programs[self.name] = self.program
            tournament.amend("upload", self.name)
        elif state.programs.pop(self.name, None):
            tournament.amend("withdraw upload", self.name)
        return replaced.key if replaced else None


class RecordTrial(Request[bool]):
    """Replies whether that upload still stands."""

    name: str
    key: str
    works: bool
    role: str | None
    """The role that the program declares."""

    def apply(self, tournament: Tournament) -> bool:
        state = tournament.state
        program = state.programs.get(self.name)
        if program is None or program.key != self.key:
            return False
        if state.status == "open":
            roles = list(tournament.rulebook.roles.values())
            state.entrants[self.name] = self.role if self.role and self.role in roles else roles[0]
        program.works = self.works
        tournament.amend("trial", self.name)
        return True


def _require_uploads(tournament: Tournament) -> None:
    settings = tournament.settings
    if not settings.uploads:
        raise Refusal("forbidden", f"{settings.id} takes no uploads: its host has not allowed them")
