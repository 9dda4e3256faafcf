"""The options that `run`, `test` and `compare` share."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

import typer

from parley_arena.entrants.sandbox.program import Limits
from parley_cli.options import (
    GAME_HELP,
    ForceOption,
    MemoryOption,
    PythonOption,
    ScenarioOption,
    SkipOption,
    StartOption,
    UnsandboxedOption,
    with_options,
)


def _path(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


@dataclass(frozen=True)
class RunOptions:
    game: Annotated[
        list[str] | None,
        typer.Option(
            "--game",
            "--rules",
            metavar="NAME",
            help=f"{GAME_HELP} Repeat it for several.  [default: challenge]",
        ),
    ] = None
    scenario: ScenarioOption = None
    skip_unreadable: SkipOption = None
    config: Annotated[Path | None, _path("FILE", "A study's TOML file: settings, games and entrants.")] = None
    matches_per_pair: Annotated[
        int | None,
        typer.Option(
            "-n",
            "--games",
            "--matches-per-pair",
            min=1,
            help="Against each opponent.  [default: 10; compare 20]",
        ),
    ] = None
    seed: Annotated[int | None, typer.Option("-s", "--seed", help="Repeat the same scenarios and luck.")] = (
        None
    )
    move_seconds: Annotated[
        float | None, typer.Option(help="For each move.  [default: 300 with a model; else 10]")
    ] = None
    harness: Annotated[
        bool,
        typer.Option("--harness", help="Play under the conditions of the Negotiation Challenge's harness."),
    ] = False
    verbose: Annotated[bool, typer.Option("-v", "--verbose", help="Show every match, turn by turn.")] = False
    reasoning: Annotated[bool, typer.Option("--reasoning", help="Show the thinking too; implies -v.")] = False
    show_prompt: Annotated[
        bool,
        typer.Option("--show-prompt", help="Print what the first entrant's model would be asked, and stop."),
    ] = False
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON, and nothing else.")] = (
        False
    )
    out: Annotated[Path | None, _path("DIR", "Save the export, grades, matches, report and logs here.")] = (
        None
    )
    save: Annotated[
        Path | None, _path("PATH", "Save each entrant's games as JSON: one file, or a folder of them.")
    ] = None
    matches_csv: Annotated[Path | None, _path("FILE", "Save a row for each match.")] = None
    moves_csv: Annotated[Path | None, _path("FILE", "Save a row for each move.")] = None
    force: ForceOption = False
    resume: Annotated[
        Path | None, _path("FOLDER", "Keep each move here. The same command then carries on.")
    ] = None
    watch: Annotated[bool, typer.Option("--watch", help="Serve the run's pages meanwhile.")] = False
    jobs: Annotated[
        int | None, typer.Option("-j", "--jobs", min=1, help="Processes to play in.  [default: every core]")
    ] = None
    dask: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
    ] = None
    in_process: Annotated[
        bool, typer.Option("--in-process", help="Run your Python files in this process, for a debugger.")
    ] = False
    python: PythonOption = None
    memory_mb: MemoryOption = Limits.memory_mb
    start_seconds: StartOption = None
    allow_unsandboxed: UnsandboxedOption = False


def with_run_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command these options, and hands them to it together, as its keyword argument `given`."""
    return with_options(
        command, "given", RunOptions, {each.name: (each.type, each.default) for each in fields(RunOptions)}
    )
