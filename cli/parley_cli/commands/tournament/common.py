"""What the host's commands share: calling the server, and saving what it hands out."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from parley_arena.hosting.api import Api, as_host, route
from parley_cli.output.terminal import say, write_bytes
from parley_protocol.helpers.files import require_free, write_whole
from parley_protocol.rosters import Attendance, Attendee
from parley_protocol.tournaments import Summary, TournamentInfo

T = TypeVar("T")

Id = Annotated[str, typer.Argument(help="The tournament's id.")]
Reason = Annotated[str, typer.Option(help="For the audit log, which only the host sees.")]


class Tournament:
    """One tournament's routes, called with the host's token."""

    def __init__(self, server: str, id: str) -> None:
        self.api = as_host(server)
        self.route = partial(route, "tournaments", id)

    def get(self, part: str, into: type[T]) -> T:
        return self.api.get(self.route(part), into)

    def info(self) -> TournamentInfo:
        return self.api.get(self.route(), TournamentInfo)

    def attendees(self) -> list[Attendee]:
        return self.get("roster", Attendance).entrants

    def control(self, action: str, **body: Any) -> TournamentInfo:
        return self.api.post(self.route(action), TournamentInfo, body)


def progress(summary: Summary) -> str:
    return f"{summary.id}: {summary.status}, {summary.played:,} of {summary.scheduled:,} matches played"


def say_names(remark: str, names: Iterable[str]) -> None:
    if listed := "; ".join(names):
        say(f"{remark}: {listed}")


def save_download(api: Api, path: str, out: Path | None, force: bool) -> None:
    if out:
        require_free(out, force)
    with api.open("GET", path) as response:
        if out is None:
            for chunk in response.iter_bytes():
                write_bytes(chunk)
            return
        write_whole(out, response.iter_bytes())
    say(f"Saved {out}.")
