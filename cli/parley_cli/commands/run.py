"""`parley run`."""

import asyncio
import sys
from contextlib import redirect_stdout
from os.path import isfile
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from msgspec.structs import replace

from parley_arena.entrants.loader import Loader, ProcessOptions
from parley_arena.entrants.models import MODEL_MOVE_SECONDS, ModelOptions
from parley_arena.entrants.sandbox.program import Limits
from parley_arena.entrants.specs import SPEC_HELP, AnyEntrant
from parley_arena.local_server import play_tournament, results_of, throwaway_server
from parley_arena.results.prompts import prompted_bots
from parley_arena.results.record import Results, Row
from parley_arena.runs.outputs import GRADES, causes_of_lost_turns, write_grades, write_logs
from parley_arena.runs.progress import keep_progress, plan_of
from parley_arena.runs.settings import load_settings, read_toml, require_an_end, rulebook_of
from parley_arena.runs.study import specs_from
from parley_arena.workbench.saved import check_writable
from parley_cli import models
from parley_cli.options import GAME_HELP, ConfigOption, ResumeOption, ScenarioOption
from parley_cli.run_progress import show_progress
from parley_cli.sandbox_options import Echo, InProcessOption, MemoryOption, PythonOption, StartOption
from parley_cli.terminal import console, show_warnings, standings_table, warn
from parley_cli.transcript import print_match
from parley_cli.usage_report import describe_usage, print_usage
from parley_protocol.errors import Refusal
from parley_protocol.helpers.spreadsheets import Cell, write_csv
from parley_protocol.plugins import Plugins
from parley_protocol.records import MatchRecord
from parley_protocol.scenario_sets import describe_set
from parley_protocol.tournaments import Settings
from parley_sdk import StopPlaying
from parley_server.assembly.serving import Server

_SPECS_HELP = f"{SPEC_HELP} A folder or a zip of submissions enters each of them."
_SEED_IS_KNOWN = "Entries know the seed, and can work out the scenarios from it. Leave it out when grading."


@models.with_model_options
def run(
    specs: Annotated[list[str] | None, typer.Argument(metavar="SPEC SPEC...", help=_SPECS_HELP)] = None,
    game: Annotated[str | None, typer.Option(help=f"{GAME_HELP} Default: challenge.")] = None,
    scenario: ScenarioOption = None,
    config: ConfigOption = None,
    matches_per_pair: Annotated[int | None, typer.Option(help="Default: 10.")] = None,
    move_seconds: Annotated[float | None, typer.Option(help="Default: 10, and more with a prompt.")] = None,
    seed: Annotated[int | None, typer.Option(help="Repeat the same scenarios and the same luck.")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Print every match.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the tournament and its matches.")] = False,
    matches_csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save a row for each match.")
    ] = None,
    moves_csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Save a row for each move.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save grades.csv, export.jsonl and entries' logs here.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Serve the tournament's pages meanwhile.")] = False,
    resume: ResumeOption = None,
    in_process: InProcessOption = False,
    python: PythonOption = None,
    memory_mb: MemoryOption = Limits.memory_mb,
    start_seconds: StartOption = None,
    *,
    options: ModelOptions,
) -> None:
    """Play a tournament between bots on this machine, through the same referee as a hosted one."""
    show_warnings()
    if not (specs := specs_from(config, specs)):
        raise typer.BadParameter("name the bots, or list them in --config as [entrants.NAME]")
    settings = load_settings(
        config,
        {"id": "local"},
        game=game,
        scenario=scenario,
        matches_per_pair=matches_per_pair,
        move_seconds=move_seconds,
        seed=seed,
    )
    rulebook = rulebook_of(settings)
    options.prompt_length = options.prompt_length or settings.prompt_length
    require_an_end(settings, Plugins())
    for path in filter(None, (matches_csv, moves_csv, out and out / GRADES)):
        check_writable(path)
    processes = ProcessOptions(in_process, python, memory_mb, start_seconds)
    loader = Loader(options, processes, warn, None if out else Echo(), filter(None, (out, resume)))
    # Whatever a bot in this process prints must stay out of the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout), loader:
        loaded = _load(loader, specs, settings)
        has_clock = move_seconds is not None or (config and "move_seconds" in read_toml(config))
        if prompted_bots(entrant for _, entrant in loaded) and not has_clock:
            settings = replace(settings, move_seconds=MODEL_MOVE_SECONDS)
        results = _play(loader, settings, loaded, out, resume, watch)
    fixed = len(rulebook.fixed_scenarios)
    if fixed > 1:
        print(f"Warning: {describe_set(fixed, settings.matches_per_pair)}", file=sys.stderr)
    elif fixed and results.info.played > 1:
        print("Warning: every match used the same scenario, so bots could learn it.", file=sys.stderr)
    if matches_csv:
        _save_rows(results.match_rows(), matches_csv)
    if moves_csv:
        _save_rows(results.move_rows(), moves_csv)
    if as_json:
        left_out = {"left_out": loader.left_out} if loader.logs else {}
        sys.stdout.buffer.write(msgspec.json.encode(results.to_dict() | left_out) + b"\n")
    else:
        records = [match.record for match in results.matches] if verbose else []
        _print_results(results, records, one_scenario=fixed == 1)
    if results.info.status != "finished":
        raise typer.Exit(130)
    if out:
        warn(f"The grades are in {out / GRADES}.")
    if results.not_a_result:
        raise Refusal("unavailable", results.not_a_result)


def _save_rows(rows: list[Row], path: Path) -> None:
    table: list[list[Cell]] = [list(rows[0]), *(list(row.values()) for row in rows)] if rows else []
    path.write_text(write_csv(table), encoding="utf-8", newline="")


def _print_results(results: Results, records: list[MatchRecord], one_scenario: bool) -> None:
    info = results.info
    for number, record in enumerate(records, 1):
        print_match(record, f"Match {number} of {len(records)}", setup=number == 1 or not one_scenario)
    played = f"{info.played:,} match{'es' * (info.played != 1)}"
    title = "The other entrants" if results.let_down else "Standings"
    if results.not_a_result:
        title = f"Not a result. {title}"
    if info.status != "finished":
        title, played = f"{title} so far,", f"{info.played:,} of {info.scheduled:,} matches"
    if standings := [row for row in info.standings if row.name not in results.let_down]:
        console.print(standings_table(standings, f"{title} after {played} of {info.game}"))
    print_usage({row.name: row.usage for row in info.standings})


def _load(loader: Loader, specs: list[str], settings: Settings) -> list[tuple[str, AnyEntrant]]:
    try:
        return loader.load_all(specs, settings)
    except Refusal as refusal:
        folder, *others = {Path(spec).parent for spec in specs}
        if refusal.code == "bad_file" and len(specs) > 2 and not others and all(map(isfile, specs)):
            warn(f"To leave out the files that can't play, give their folder instead: parley run {folder}")
        raise


def _play(
    loader: Loader,
    settings: Settings,
    loaded: list[tuple[str, AnyEntrant]],
    out: Path | None,
    resume: Path | None,
    watch: bool,
) -> Results:
    """After Ctrl-C, the results so far."""
    for name, cause in loader.left_out.items():
        warn(f"Left out: {name}: {cause}")
    if loader.logs and settings.seed is not None:
        warn(_SEED_IS_KNOWN)
    entrants = [entrant for _, entrant in loaded]
    if is_resumed := bool(resume and keep_progress(resume, plan_of([settings], loaded))):
        warn(f"Carrying on from {resume}.")

    async def play() -> Results:
        async with throwaway_server(seed=settings.seed, db=resume and resume / "matches.db") as server:
            if watch:
                warn(f"Watch at {server.url}/tournaments/{settings.id}")
            await _play_until_interrupted(server, settings, entrants)
            results = await results_of(server, settings.id, entrants)
            if out and results.info.status == "finished":
                causes = causes_of_lost_turns(entrants) | results.let_down
                await write_grades(out, server, settings.id, loader.left_out, causes)
            elif out:
                warn(f"The run was interrupted, so it wrote no {GRADES}.")
            return results

    try:
        return loader.run(play())
    finally:
        if out:
            write_logs(out, loader.logs, loader.left_out, append=is_resumed)
        if usage := loader.models.usage:
            warn(describe_usage(usage, loader.models.cost))


async def _play_until_interrupted(server: Server, settings: Settings, entrants: list[AnyEntrant]) -> None:
    playing = asyncio.create_task(play_tournament(server, settings, entrants))
    try:
        await show_progress(playing, server.services.tournaments, settings.id)
        await playing
    except StopPlaying as error:
        raise Refusal("unavailable", f"a bot stopped the run: {error}") from None
    except asyncio.CancelledError:
        if not await server.services.store.exists(settings.id):
            raise
    finally:
        playing.cancel()
        await asyncio.gather(playing, return_exceptions=True)
