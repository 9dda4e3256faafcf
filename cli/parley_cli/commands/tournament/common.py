"""What the host's commands share: calling the server, and saving what it hands out."""

import os
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from parley_arena.hosting.api import Api, host_token, route
from parley_cli.output.terminal import say, write_bytes
from parley_protocol.errors import Refusal
from parley_protocol.helpers.files import require_free, write_whole
from parley_protocol.rosters import Handout
from parley_protocol.tournaments import Summary, TournamentInfo

Id = Annotated[str, typer.Argument(help="The tournament's id.")]
Reason = Annotated[str, typer.Option(help="For the audit log, which only the host sees.")]


def as_host(server: str) -> Api:
    return Api(server, host_token())


def control(server: str, id: str, action: str, **body: Any) -> TournamentInfo:
    return as_host(server).post(route("tournaments", id, action), TournamentInfo, body)


def progress(summary: Summary) -> str:
    return f"{summary.id}: {summary.status}, {summary.played:,} of {summary.scheduled:,} matches played"


def save_tokens(id: str, out: Path | None, issue: Callable[[], Handout]) -> Handout:
    """The file is made first, since tokens that can't be written down are lost."""
    names = (f"{id}-tokens{f'-{number}' if number > 1 else ''}.csv" for number in count(1))
    path = out or next(path for path in map(Path, names) if not path.exists())
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise Refusal("conflict", f"can't create {path}: {error.strerror}; choose another --out") from None
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
            handout = issue()
            if handout.issued:
                file.write(handout.csv)
    finally:
        if not path.stat().st_size:
            path.unlink()
    if handout.issued:
        say(
            f"Tokens issued: {len(handout.issued)}. They are in {path}, and the server can't show them again."
        )
    return handout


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
