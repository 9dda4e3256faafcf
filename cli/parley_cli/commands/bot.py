"""`parley bot`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from parley_arena.entrants.entrant import Entrant, running
from parley_arena.entrants.loader import Loader, ProcessOptions, load_entrant
from parley_arena.entrants.models import ModelOptions
from parley_arena.entrants.specs import SPEC_HELP, Spec
from parley_arena.hosting.api import Api, route
from parley_arena.hosting.process import run_async
from parley_arena.results import tables
from parley_arena.results.tables import describe_usage
from parley_arena.runs.settings import rulebook_as_played
from parley_arena.runs.study import Study
from parley_cli import models
from parley_cli.entrant import CodeOption, sign_up
from parley_cli.options import ServerOption, UnsandboxedOption
from parley_cli.output.terminal import Echo, console, print_figures, say, show_warnings, standings_table, warn
from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.messages import Practice
from parley_protocol.tournaments import Settings, Standing, TournamentInfo
from parley_sdk import Client, StopPlaying
from parley_sdk.address import DEFAULT_SERVER, http_url
from parley_server.referee.rulebook import Rulebook


@models.with_model_options
def bot(
    spec: Annotated[str, typer.Argument(help=SPEC_HELP)],
    server: ServerOption = DEFAULT_SERVER,
    name: Annotated[str | None, typer.Option(help="The name to play under.")] = None,
    token: Annotated[str | None, typer.Option(help="From the host; else one is made and remembered.")] = None,
    tournament: Annotated[str | None, typer.Option(help="The tournament to enter.")] = None,
    role: Annotated[str | None, typer.Option(help="The role to enter as, such as mediator.")] = None,
    code: CodeOption = None,
    practice: Annotated[str | None, typer.Option(help="A rule set to practise instead.")] = None,
    against: Annotated[str | None, typer.Option(help="The house bot to practise against.")] = None,
    matches: Annotated[int, typer.Option(min=1, max=limits.PRACTICE_MATCHES, help="Of practice.")] = 10,
    max_matches: Annotated[
        int | None, typer.Option(min=1, help="The most matches at once.  [default: 32; 4 for a prompt]")
    ] = None,
    wait: Annotated[bool, typer.Option(help="If it is late, wait for the host to admit it.")] = True,
    stay: Annotated[bool, typer.Option("--stay", help="Stay after the end, to play latecomers.")] = False,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML file in which SPEC is an [entrants.NAME].")
    ] = None,
    allow_unsandboxed: UnsandboxedOption = False,
    *,
    options: ModelOptions,
) -> None:
    """Connect a bot, and exit when its matches are over."""
    if (tournament is None) == (practice is None):
        raise typer.BadParameter("give either --tournament ID or --practice GAME")
    if against and tournament:
        raise typer.BadParameter("--against goes with --practice")
    if stay and practice:
        raise typer.BadParameter("--stay goes with --tournament")
    show_warnings()
    spec = Study(config).resolved(spec)

    async def play(entrant: Entrant) -> None:
        own_name, own_role = name or entrant.name, role or entrant.traits.role
        if tournament:
            sign_up(server, tournament, own_name, token, code, own_role)
        client = Client(
            entrant.bot,
            server=server,
            name=own_name,
            token=token,
            max_matches=max_matches or entrant.max_matches,
            on_joined=lambda id: say(
                f"{own_name} has joined {id}. Watch at {http_url(server)}/tournaments/{id}"
            ),
            on_waiting=(lambda why: say(f"{why}. Waiting for that; Ctrl-C gives up.")) if wait else None,
        )
        finished = await (
            client.practice(practice, against, matches, own_role)
            if practice
            else client.join(tournament or "", own_role)
        )
        console.print(standings_table(finished.standings, f"{finished.tournament} is over"))
        for row in finished.standings:
            if row.name == own_name:
                print_figures(tables.usage([row]))
                _refuse_if_let_down(row)
        if stay:
            say("Staying to play any latecomer; Ctrl-C leaves.")
            await client.attend()

    async def play_in_a_process(settings: Settings) -> None:
        rulebook = rulebook_as_played(settings)
        processes = ProcessOptions(allow_unsandboxed=allow_unsandboxed)
        with Loader(rulebook, options, processes, warn, Echo(), all_given=[spec]) as loader:
            async with running([loader.load(spec)], settings, rulebook) as (entrant,):
                await play(entrant)

    try:
        if Spec.parse(spec).needs_a_process:
            work = play_in_a_process(_served_settings(server, tournament, practice))
        else:
            work = play(load_entrant(spec, options, served_rulebook(server, tournament, practice)))
        run_async(options.closing_after(work))
    except StopPlaying as stop:
        raise Refusal("unavailable", str(stop)) from None
    finally:
        if options.usage:
            print(describe_usage(options.usage))


def _refuse_if_let_down(row: Standing) -> None:
    if row.usage and 2 * row.faults > row.usage.moves:
        lost = f"{row.name} lost {row.faults:,} turns, of the {row.usage.moves:,} that it put to its model"
        raise Refusal("unavailable", f"This is not a result. {lost}; the warnings above say why.")


def served_rulebook(server: str, tournament: str | None, practice: str | None) -> Rulebook | None:
    """None if it can't be had now. Connecting then waits for the server, or says what is wrong."""
    with suppress(Refusal):
        return rulebook_as_played(_served_settings(server, tournament, practice))
    return None


def _served_settings(server: str, tournament: str | None, practice: str | None) -> Settings:
    if practice:
        return Settings(id="practice", game=practice, move_seconds=Practice().move_seconds)
    return Api(server).get(route("tournaments", tournament or ""), TournamentInfo).settings
