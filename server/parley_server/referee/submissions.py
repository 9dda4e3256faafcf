"""Requests that are the same for a prompt and an upload, and those of the worker that plays both."""

from typing import Literal

from parley_protocol.errors import Refusal
from parley_protocol.rosters import Obstacle
from parley_protocol.tournaments import Status
from parley_server.referee.requests import Request
from parley_server.referee.tournament import Tournament

SubmissionKind = Literal["prompt", "upload"]


class MaySubmit(Request[bool]):
    name: str
    invited: bool

    def apply(self, tournament: Tournament) -> bool:
        return tournament.hosted.may_submit(self.name, self.invited)


class Withdraw(Request[list[str]]):
    """Replies with the keys that it leaves unused."""

    name: str
    kind: SubmissionKind
    invited: bool

    def apply(self, tournament: Tournament) -> list[str]:
        require_taken(tournament, self.kind)
        return tournament.hosted.withdraw(self.name, self.kind, self.invited)


class CheckNeedsWorker(Request[None]):
    def apply(self, tournament: Tournament) -> None:
        require_taken(tournament, "prompt", "upload")


class HearFromWorker(Request[Status]):
    obstacle: Obstacle | None
    """What holds its prompts up."""

    def apply(self, tournament: Tournament) -> Status:
        tournament.availability.hear_from_worker(self.obstacle)
        return tournament.state.status


def require_taken(tournament: Tournament, *any_of: SubmissionKind) -> None:
    settings = tournament.settings
    if not any(settings.prompts if kind == "prompt" else settings.uploads for kind in any_of):
        kinds = " or ".join(f"{kind}s" for kind in any_of)
        raise Refusal("forbidden", f"{settings.id} takes no {kinds}: its host has not allowed them")
