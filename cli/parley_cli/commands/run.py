"""`parley run`, `test` and `compare`. Each makes a plan, has it carried out, and prints the results."""

import json
import sys
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout
from dataclasses import dataclass, fields, replace
from os.path import isfile
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from parley_arena.entrants.loader import ProcessOptions
from parley_arena.entrants.models import ModelOptions
from parley_arena.entrants.sandbox.program import Limits
from parley_arena.entrants.specs import SPEC_HELP
from parley_arena.results.tables import describe_usage
from parley_arena.runs.batches.pools import dask_executor, usable_cores
from parley_arena.runs.execution import INTERRUPTED, Command, carry_out, opening_prompt
from parley_arena.runs.outputs import Outputs
from parley_arena.runs.plan import USUAL_GAMES_TO_COMPARE, USUAL_MATCHES, Plan
from parley_cli.models import with_model_options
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
from parley_cli.output.results import print_results, progress_bar, warn_about
from parley_cli.output.terminal import Echo, plain, show_warnings, warn, write_bytes
from parley_protocol.errors import Refusal

_CLASS_HELP = f"{SPEC_HELP} A folder or a zip of submissions enters each of them."
Against = Annotated[
    list[str] | None,
    typer.Option(help="Any SPEC; repeat it for several.  [default: a prompt's baseline, or the house bot]"),
]


def _path(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


@dataclass(frozen=True)
class RunOptions:
    """The options that the three commands share."""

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


def _with_run_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets these as `given`, and those of models as `options`."""
    shared = {each.name: (each.type, each.default) for each in fields(RunOptions)}
    return with_model_options(with_options(command, "given", RunOptions, shared))


@_with_run_options
def run(
    specs: Annotated[list[str] | None, typer.Argument(metavar="SPEC SPEC...", help=_CLASS_HELP)] = None,
    *,
    given: RunOptions,
    options: ModelOptions,
) -> None:
    """Play everyone against everyone on this machine, through the same referee as a hosted tournament."""
    try:
        _play(_plan(specs, None, USUAL_MATCHES, given, options), given)
    except Refusal as refusal:
        folders = {Path(spec).parent for spec in specs or ()}
        are_a_class = specs and len(specs) > 2 and len(folders) == 1 and all(map(isfile, specs))
        if refusal.code == "bad_file" and are_a_class:
            warn(f"To leave out the files that can't play, give their folder: parley run {folders.pop()}")
        raise


@_with_run_options
def test(
    spec: Annotated[str, typer.Argument(help=SPEC_HELP)],
    against: Against = None,
    *,
    given: RunOptions,
    options: ModelOptions,
) -> None:
    """Play one bot or prompt in each seat in turn, and sum up its scores."""
    _play(_plan([spec], against or [], USUAL_MATCHES, given, options), given)


@_with_run_options
def compare(
    specs: Annotated[list[str] | None, typer.Argument(metavar="SPEC SPEC...", help=SPEC_HELP)] = None,
    against: Against = None,
    *,
    given: RunOptions,
    options: ModelOptions,
) -> None:
    """Play each against the same opponents on the same scenarios, and tell real differences from noise."""
    plan = _plan(specs, against or [], USUAL_GAMES_TO_COMPARE, given, options)
    if len(plan.entrants) < 2:
        raise typer.BadParameter("it takes two SPECs or more; `parley test` tries one")
    _play(plan, given)


def _plan(
    specs: list[str] | None,
    against: list[str] | None,
    usual_matches: int,
    given: RunOptions,
    models: ModelOptions,
) -> Plan:
    show_warnings()
    models.harness, models.only_shown = given.harness, given.show_prompt
    jobs = given.jobs or (None if given.in_process or given.dask else usable_cores())
    return Plan(
        [(None, spec) for spec in specs or ()],
        against,
        config=given.config,
        games=given.game or [],
        flags={
            name: getattr(given, name)
            for name in ("scenario", "skip_unreadable", "matches_per_pair", "seed", "move_seconds")
        },
        usual_matches=usual_matches,
        models=models,
        processes=ProcessOptions(
            given.in_process,
            given.python,
            given.memory_mb,
            given.start_seconds,
            given.allow_unsandboxed,
            jobs=jobs,
        ),
    )


def _play(plan: Plan, given: RunOptions) -> None:
    if given.show_prompt:
        system, question, schema = opening_prompt(plan)
        parts = {"System instruction": system, "First turn": question, "Schema": json.dumps(schema)}
        print(plain("\n\n".join(f"=== {title}\n{text}" for title, text in parts.items()), keep_lines=True))
        return
    outputs = Outputs(given.out, given.save, given.matches_csv, given.moves_csv, given.resume, given.force)
    # Whatever a bot in this process prints must stay out of the JSON.
    with (
        redirect_stdout(sys.stderr if given.as_json else sys.stdout),
        dask_executor(given.dask) if given.dask else nullcontext() as executor,
        progress_bar(len(plan.games) > 1) as show,
    ):
        plan.processes = replace(plan.processes, executor=executor)
        played = carry_out(plan, Command(outputs, warn, None if given.out else Echo(), show, given.watch))
    if given.as_json:
        by_game = {name: results.to_dict() for name, results in played.items()}
        whole = {"games": by_game} if len(plan.games) > 1 else next(iter(by_game.values()))
        write_bytes(msgspec.json.encode(whole) + b"\n")
    for name, results in played.items():
        if not given.as_json and results.info.played:
            print_results(
                results, name, given.verbose or given.reasoning, given.reasoning or not results.is_comparison
            )
        warn_about(results)
    if (usage := plan.models.usage) and usage.calls:
        to_stderr = given.as_json or plan.against is None
        print(describe_usage(usage), file=sys.stderr if to_stderr else sys.stdout)
    for results in played.values():
        if results.stopped == INTERRUPTED:
            raise typer.Exit(130)
    for failure in filter(None, (results.stopped or results.not_a_result for results in played.values())):
        raise Refusal("unavailable", failure)
