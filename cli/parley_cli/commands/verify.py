"""`parley verify`."""

from pathlib import Path
from typing import Annotated

import typer

from parley_arena.results.files import files_in
from parley_cli.output.terminal import say
from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins
from parley_server.export.verify import verify_export


def verify(
    file: Annotated[Path, typer.Argument(help="An export, or a folder from --out.")],
    published_hash: Annotated[
        str | None, typer.Option("--hash", help="The hash of the secret, as published at the start.")
    ] = None,
) -> None:
    """Replay an export offline. Exit 1, naming the match, if anything differs."""
    for export in files_in(file):
        _verify(export, published_hash)


def _verify(file: Path, published_hash: str | None) -> None:
    try:
        with file.open("rb") as lines:
            report = verify_export(lines, str(file), Plugins(), published_hash)
    except OSError as error:
        raise Refusal("not_found", f"can't read {file}: {error.strerror}") from None
    info = report.header.tournament
    for problem in report.problems:
        say(problem)
    for subject in report.unchecked:
        say(f"Not checked: {subject}.")
    if report.problems:
        say(f"FAILED: {file} is not a true record of {info.id}.")
        raise typer.Exit(1)
    verdict = "Verified in part" if report.unchecked else "Verified"
    matches = "1 match" if report.matches == 1 else f"{report.matches:,} matches"
    say(f"{verdict}: {matches} of {info.id}, and no differences.")
    if published_hash is None and not report.header.run:
        say(f"Compare the secret's hash with the one published at the start: {info.secret_hash}")
    for later in info.later_secrets:
        say(f"Matches from {info.id}.{later.first_match} on had a new secret, with hash {later.secret_hash}")
