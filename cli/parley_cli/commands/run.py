"""`parley run`."""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from parley_arena.entrant_tables import specs_from
from parley_arena.entries.specs import SPEC_HELP, Entrant, is_prompt, load_entrant, with_distinct_names
from parley_arena.local_server import play_tournament, results_of, throwaway_server
from parley_arena.loop import run_async
from parley_arena.lost_turns import not_a_result
from parley_arena.models import MODEL_MOVE_SECONDS, ModelOptions
from parley_arena.results import Results, Row
from parley_arena.resuming import keep_progress, plan_of
from parley_arena.settings import load_settings, require_an_end, rulebook_of
from parley_arena.workbench.saved import check_writable
from parley_cli import models
from parley_cli.options import GAME_HELP, ConfigOption, ResumeOption, ScenarioOption
from parley_cli.terminal import console, show_warnings, standings_table
from parley_cli.transcript import print_match
from parley_cli.usage_report import describe_usage, print_usage
from parley_protocol.errors import Refusal
from parley_protocol.helpers.spreadsheets import Cell, write_csv
from parley_protocol.plugins import Plugins
from parley_protocol.records import MatchRecord
from parley_protocol.scenario_sets import describe_set
from parley_protocol.tournaments import Settings, TournamentInfo
from parley_sdk import StopPlaying
from parley_server.referee.queries import GetInfo
from parley_server.runtime.tournaments import TournamentService

_PROGRESS_SECONDS = 0.5


@models.with_model_options
def run(
    specs: Annotated[list[str] | None, typer.Argument(metavar="SPEC SPEC...", help=SPEC_HELP)] = None,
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
    resume: ResumeOption = None,
    *,
    options: ModelOptions,
) -> None:
    """Play a tournament between bots on this machine, through the same referee as a hosted one."""
    show_warnings()
    if not (specs := specs_from(config, specs)):
        raise typer.BadParameter("name the bots, or list them in --config as [entrants.NAME]")
    settings = load_settings(
        config,
        {"id": "local", "move_seconds": MODEL_MOVE_SECONDS}
        if any(map(is_prompt, specs))
        else {"id": "local"},
        game=game,
        scenario=scenario,
        matches_per_pair=matches_per_pair,
        move_seconds=move_seconds,
        seed=seed,
    )
    rulebook = rulebook_of(settings)
    options.prompt_length = options.prompt_length or settings.prompt_length
    entrants = with_distinct_names(load_entrant(spec, options, rulebook) for spec in specs)
    require_an_end(settings, Plugins())
    for path in filter(None, (matches_csv, moves_csv)):
        check_writable(path)
    if resume and keep_progress(resume, plan_of([settings], zip(specs, entrants, strict=True))):
        print(f"Carrying on from {resume}.", file=sys.stderr)
    try:
        results = run_async(options.closing_after(_play(settings, entrants, resume)))
    finally:
        if options.usage:
            print(describe_usage(options.usage, options.cost), file=sys.stderr)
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
        sys.stdout.buffer.write(msgspec.json.encode(results.to_dict()) + b"\n")
    else:
        records = [match.record for match in results.matches] if verbose else []
        _print_results(results, records, one_scenario=fixed == 1)
    if warning := not_a_result(results.let_down):
        raise Refusal("unavailable", warning)


def _save_rows(rows: list[Row], path: Path) -> None:
    table: list[list[Cell]] = [list(rows[0]), *(list(row.values()) for row in rows)] if rows else []
    path.write_text(write_csv(table), encoding="utf-8", newline="")


def _print_results(results: Results, records: list[MatchRecord], one_scenario: bool) -> None:
    info = results.info
    for number, record in enumerate(records, 1):
        print_match(record, f"Match {number} of {len(records)}", setup=number == 1 or not one_scenario)
    played = f"{info.played:,} match{'es' * (info.played != 1)}"
    title = "Not a result. The other entrants" if results.let_down else "Standings"
    if standings := [row for row in info.standings if row.name not in results.let_down]:
        console.print(standings_table(standings, f"{title} after {played} of {info.game}"))
    print_usage({row.name: row.usage for row in info.standings})


async def _play(settings: Settings, entrants: list[Entrant], progress: Path | None) -> Results:
    async with throwaway_server(seed=settings.seed, db=progress and progress / "matches.db") as server:
        playing = asyncio.create_task(play_tournament(server, settings, entrants))
        try:
            await _show_progress(playing, server.services.tournaments, settings.id)
            await playing
        except StopPlaying as error:
            raise Refusal("unavailable", f"a bot stopped the run: {error}") from None
        finally:
            playing.cancel()
            await asyncio.gather(playing, return_exceptions=True)
        return await results_of(server, settings.id, entrants)


async def _show_progress(
    playing: asyncio.Task[TournamentInfo], tournaments: TournamentService, tournament: str
) -> None:
    """Only in a terminal, and only once the run has proved to be a long one."""
    stderr = Console(stderr=True)
    await asyncio.wait([playing], timeout=_PROGRESS_SECONDS if stderr.is_terminal else None)
    if playing.done():
        return
    columns = (BarColumn(), MofNCompleteColumn(), "matches", TimeRemainingColumn())
    with Progress(*columns, console=stderr, transient=True, redirect_stdout=False) as progress:
        bar = progress.add_task("", total=None)
        while not playing.done():
            # On a busy machine the tournament may not exist yet.
            with suppress(Refusal):
                info = await tournaments.ask(tournament, GetInfo())
                progress.update(bar, completed=info.played, total=info.scheduled, refresh=True)
            await asyncio.wait([playing], timeout=_PROGRESS_SECONDS)
