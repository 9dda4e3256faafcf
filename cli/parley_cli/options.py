"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

GAME_HELP = "A rule set's name, or file.py:NAME."

ServerOption = Annotated[str, typer.Option("--server", envvar="PARLEY_SERVER", help="The server's address.")]
ConfigOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A TOML file of settings, with overrides of the rules under [rules]."),
]
ResumeOption = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="Keep each match here as it goes. The same command then carries on."),
]
ScenarioOption = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="Play this scenario in every match, or go through a folder of them."),
]
