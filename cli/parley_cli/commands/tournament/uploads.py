"""Listing and saving a tournament's uploads."""

from pathlib import Path
from typing import Annotated

import typer

from parley_arena.hosting.api import Api, route
from parley_arena.runs.outputs import filename_for
from parley_cli.commands.tournament.common import Id, as_host
from parley_cli.options import ServerOption
from parley_cli.output.terminal import print_table, say
from parley_protocol.errors import Refusal
from parley_protocol.uploads import Upload, Uploads
from parley_sdk.address import DEFAULT_SERVER

app = typer.Typer()


@app.command()
def uploads(
    id: Id,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Save them in this new folder.")] = None,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """List the uploads, with how each trial went."""
    api = as_host(server)
    found = api.get(route("tournaments", id, "uploads"), Uploads).uploads
    if not found:
        say(f"{id} has no uploads yet.")
        return
    print_table(("Name", "File", "Trial", "Cause"), map(_row, found))
    if out:
        _save(api, id, found, out)
        say(f"Saved them in {out}, each in a folder with its author's name.")


def _row(upload: Upload) -> tuple[str, ...]:
    trial = (upload.trial.verdict, upload.trial.cause) if upload.trial else ("not yet", "")
    return upload.name, upload.filename, *trial


def _save(api: Api, tournament: str, found: list[Upload], out: Path) -> None:
    try:
        if out.exists() and any(out.iterdir()):
            raise Refusal("conflict", f"{out} is not empty, and old versions would mix with these")
        for upload in found:
            content = api.download(route("tournaments", tournament, "uploads", upload.key, "file"))
            (folder := out / filename_for(upload.name)).mkdir(parents=True)
            (folder / filename_for(upload.filename)).write_bytes(content)
    except OSError as error:
        raise Refusal("bad_file", f"can't save to {error.filename}: {error.strerror}") from None
