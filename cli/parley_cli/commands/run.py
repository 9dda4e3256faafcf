"""`parley run`."""

import asyncio
import sys
from contextlib import suppress
from typing import Annotated

import msgspec
import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from parley_cli import models
from parley_cli.local import finished_matches, play_tournament, throwaway_server
from parley_cli.loop import run_async
from parley_cli.settings import ConfigOption, ScenarioOption, load_settings
from parley_cli.specs import SPEC_HELP, Entrant, load_bot, with_distinct_names
from parley_cli.terminal import console, show_warnings, standings_table
from parley_cli.transcript import print_match
from parley_cli.workbench.bench import MODEL_MOVE_SECONDS
from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins
from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import Settings, TournamentInfo
from parley_sdk import StopPlaying
from parley_server.arena import Arena
from parley_server.referee.queries import GetInfo

_PROGRESS_SECONDS = 0.5


def run(
    specs: Annotated[list[str], typer.Argument(metavar="SPEC SPEC...", help=SPEC_HELP)],
    game: Annotated[str | None, typer.Option(help="A rule set. Default: challenge.")] = None,
    scenario: ScenarioOption = None,
    config: ConfigOption = None,
    matches_per_pair: Annotated[int | None, typer.Option(help="Default: 10.")] = None,
    move_seconds: Annotated[float | None, typer.Option(help="Default: 10, and more with a prompt.")] = None,
    seed: Annotated[int | None, typer.Option(help="Repeat the same scenarios and the same luck.")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Print every match.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the tournament and its matches.")] = False,
    provider: models.Provider = None,
    model: models.Name = None,
    thinking: models.Thinking = None,
    base_url: models.BaseUrl = None,
    max_calls: models.MaxCalls = None,
) -> None:
    """Play a tournament between bots on this machine, through the same referee as a hosted one."""
    show_warnings()
    options = models.ModelOptions(provider, model, thinking, base_url, max_calls)
    entrants = with_distinct_names(load_bot(spec, options) for spec in specs)
    settings = load_settings(
        config,
        {"id": "local", "move_seconds": MODEL_MOVE_SECONDS} if options.usage else {"id": "local"},
        game=game,
        scenario=scenario,
        matches_per_pair=matches_per_pair,
        move_seconds=move_seconds,
        seed=seed,
    )
    if Plugins().formats.load(settings.format).endless:
        raise Refusal("bad_message", f"a {settings.format} never ends by itself; host it with parley serve")
    try:
        playing = _play(settings, entrants, with_records=verbose or as_json)
        info, records = run_async(options.closing_after(playing))
    finally:
        if options.usage:
            print(models.describe_usage(options.usage), file=sys.stderr)
    if settings.scenario is not None and info.played > 1:
        print("Warning: every match used the same scenario, so bots could learn it.", file=sys.stderr)
    if as_json:
        sys.stdout.buffer.write(
            msgspec.json.encode({**msgspec.structs.asdict(info), "matches": records}) + b"\n"
        )
    else:
        _print_results(info, records, one_scenario=settings.scenario is not None)


def _print_results(info: TournamentInfo, records: list[MatchRecord], one_scenario: bool) -> None:
    for number, record in enumerate(records, 1):
        print_match(record, f"Match {number} of {len(records)}", setup=number == 1 or not one_scenario)
    played = f"{info.played:,} match{'es' * (info.played != 1)}"
    console.print(standings_table(info.standings, f"Standings after {played} of {info.game}"))


async def _play(
    settings: Settings, entrants: list[Entrant], with_records: bool
) -> tuple[TournamentInfo, list[MatchRecord]]:
    async with throwaway_server() as server:
        playing = asyncio.create_task(play_tournament(server, settings, entrants))
        try:
            await _show_progress(playing, server.services.arena, settings.id)
            info = await playing
        except StopPlaying as error:
            raise Refusal("unavailable", f"a bot stopped the run: {error}") from None
        finally:
            playing.cancel()
            await asyncio.gather(playing, return_exceptions=True)
        return info, await finished_matches(server, settings.id) if with_records else []


async def _show_progress(playing: asyncio.Task[TournamentInfo], arena: Arena, tournament: str) -> None:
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
                info = await arena.ask(tournament, GetInfo())
                progress.update(bar, completed=info.played, total=info.scheduled, refresh=True)
            await asyncio.wait([playing], timeout=_PROGRESS_SECONDS)
