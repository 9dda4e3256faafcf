"""`parley report`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from parley_arena.hosting.api import as_reader, route
from parley_arena.results.files import files_in, load
from parley_arena.results.report import report_of
from parley_cli.commands.tournament.common import save_download
from parley_cli.options import ForceOption
from parley_cli.output.terminal import say
from parley_protocol.errors import Refusal
from parley_protocol.helpers.files import require_free, write_whole


def report(
    source: Annotated[
        str,
        typer.Argument(
            help="A folder from --out, an export, a saved run, or with --server a tournament's id."
        ),
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="The HTML file to write.")] = Path("report.html"),
    force: ForceOption = False,
    notes: Annotated[
        bool | None,
        typer.Option(
            help="Include reasoning and prompts.  [default: only for a local run]", show_default=False
        ),
    ] = None,
    server: Annotated[str | None, typer.Option(help="The server that has the tournament.")] = None,
) -> None:
    """Write results as one HTML file, with figures and replays, that needs no server."""
    if server:
        if notes:
            raise Refusal("bad_setting", "a server's report has no notes; report on `export --notes` instead")
        save_download(as_reader(server), route("tournaments", source, "report"), out, force)
        return
    if not Path(source).exists() and re.fullmatch(r"[\w-]+", source):
        raise Refusal("not_found", f"there is no file or folder {source}; for a tournament, add --server URL")
    require_free(out, force)
    files = files_in(Path(source))
    if any(out.exists() and file.exists() and out.samefile(file) for file in files):
        raise Refusal("conflict", f"{out} is the record itself; choose another name")
    games = {file.parent.name: load(file) for file in files}
    if len(games) == 1:
        games = {results.info.game or "Results": results for results in games.values()}
    write_whole(out, [report_of(games, notes)])
    say(f"Saved {out}.")
