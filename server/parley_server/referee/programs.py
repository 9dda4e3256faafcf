"""Requests about entrants whose programs the host runs. The referee never sees a program."""

from msgspec import Struct

from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Status
from parley_server.referee.requests import Request
from parley_server.referee.state import HostedProgram
from parley_server.referee.tournament import Tournament


class AdmitProgram(Request[None]):
    """Enter a program that the host already has, as `parley run` does."""

    name: str
    role: str | None
    sha256: str | None

    def apply(self, tournament: Tournament) -> None:
        tournament.entrants.admit_program(self.name, self.role, self.sha256)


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
        return tournament.entrants.set_program(self.name, self.program, self.invited)


class RecordTrial(Request[bool]):
    """Replies whether that upload still stands."""

    name: str
    key: str
    works: bool
    role: str | None
    """The role that the program declares."""

    def apply(self, tournament: Tournament) -> bool:
        return tournament.entrants.record_trial(self.name, self.key, self.works, self.role)


def _require_uploads(tournament: Tournament) -> None:
    settings = tournament.settings
    if not settings.uploads:
        raise Refusal("forbidden", f"{settings.id} takes no uploads: its host has not allowed them")
