"""What the host's commands share."""

from typing import Annotated, Any

import typer

from parley_arena.hosting.api import Api, host_token, route
from parley_protocol.tournaments import Summary, TournamentInfo

Id = Annotated[str, typer.Argument(help="The tournament's id.")]
Reason = Annotated[str, typer.Option(help="For the audit log, which only the host sees.")]


def as_host(server: str) -> Api:
    return Api(server, host_token())


def control(server: str, id: str, action: str, **body: Any) -> TournamentInfo:
    return as_host(server).post(route("tournaments", id, action), TournamentInfo, body)


def progress(summary: Summary) -> str:
    return f"{summary.id}: {summary.status}, {summary.played:,} of {summary.scheduled:,} matches played"
