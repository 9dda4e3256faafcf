"""Requests about entrants whose programs the host runs. The referee never sees a program."""

from parley_protocol.uploads import Trial, Upload
from parley_server.referee.requests import Request
from parley_server.referee.state import StoredUpload
from parley_server.referee.submissions import require_taken
from parley_server.referee.tournament import Tournament


class AdmitProgram(Request[None]):
    """Enter a program that the host already has, as `parley run` does."""

    name: str
    role: str | None
    sha256: str | None

    def apply(self, tournament: Tournament) -> None:
        tournament.entrants.admit_program(self.name, self.role, self.sha256)


class GetUploads(Request[list[Upload]]):
    def apply(self, tournament: Tournament) -> list[Upload]:
        require_taken(tournament, "upload")
        return tournament.hosted.uploads()


class GetUpload(Request[Upload]):
    key: str

    def apply(self, tournament: Tournament) -> Upload:
        return tournament.hosted.find_upload(self.key)


class SetUpload(Request[list[str]]):
    """Enter a name with a stored upload. Replies with the keys that it leaves unused."""

    name: str
    invited: bool
    filename: str
    size: int
    sha256: str
    submitted_at: float
    key: str

    def apply(self, tournament: Tournament) -> list[str]:
        require_taken(tournament, "upload")
        upload = StoredUpload(self.key, self.filename, self.size, self.submitted_at)
        return tournament.hosted.set_upload(self.name, self.sha256, upload, self.invited)


class RecordTrial(Request[None]):
    key: str
    trial: Trial
    role: str | None

    def apply(self, tournament: Tournament) -> None:
        tournament.hosted.record_trial(self.key, self.trial, self.role)
