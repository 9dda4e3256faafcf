"""Creating, listing and deleting tournaments, and seeing who is in one."""

from collections import Counter
from typing import Annotated, Any

import typer
from msgspec.structs import replace

from parley_arena.entrants.python_bots import literal
from parley_arena.hosting.api import Api, route
from parley_arena.runs.settings import load_settings
from parley_cli.commands.tournament.common import Id, as_host, progress
from parley_cli.options import ConfigOption, ScenarioOption, ServerOption, SkipOption
from parley_cli.output.terminal import print_table, say
from parley_protocol.rosters import Attendance, Attendee, Obstacle
from parley_protocol.tournaments import TournamentInfo, TournamentList
from parley_sdk.address import DEFAULT_SERVER, http_url

app = typer.Typer()


_OBSTACLES: dict[Obstacle, str] = {
    "no worker": "waiting for a worker",
    "no calls left": "waiting for a higher cap on model calls",
    "model failing": "waiting for the model to answer",
    "old token": "connected with a token that no longer works here",
    "on trial": "in its trial",
    "loses turns": "lost turns in its trial",
    "cannot start": "unable to start",
}


@app.command()
def create(
    id: Annotated[str | None, typer.Argument(help="Letters, digits, - and _.")] = None,
    config: ConfigOption = None,
    title: str | None = None,
    game: Annotated[str | None, typer.Option(help="A rule set; challenge by default.")] = None,
    scenario: ScenarioOption = None,
    skip_unreadable: SkipOption = None,
    format: Annotated[
        str | None, typer.Option(help="round_robin (default), gauntlet, ladder or pairs.")
    ] = None,
    matches_per_pair: Annotated[int | None, typer.Option(help="10 by default.")] = None,
    challengers: Annotated[
        list[str] | None, typer.Option("--challenger", help="Of a gauntlet; repeat for more.")
    ] = None,
    finalists: Annotated[int | None, typer.Option(help="Add a final among this many.")] = None,
    min_matches: Annotated[int | None, typer.Option(help="For a rank; 30 in a ladder.")] = None,
    house: Annotated[list[str] | None, typer.Option(help="A house bot to enter; repeat for more.")] = None,
    move_seconds: Annotated[
        float | None, typer.Option(help="For each move; 10, or 600 with --people.")
    ] = None,
    bank_seconds: Annotated[float | None, typer.Option(help="Spare time for each seat of a match.")] = None,
    absent_seconds: Annotated[float | None, typer.Option(help="How long a lost bot is waited for.")] = None,
    pace_seconds: Annotated[float | None, typer.Option(help="A wait before each turn.")] = None,
    concurrency: Annotated[int | None, typer.Option(help="The most matches in play at once.")] = None,
    closed: Annotated[bool | None, typer.Option("--closed", help="Admit only the roster.")] = None,
    blind: Annotated[bool | None, typer.Option("--blind", help="Hide names and live matches.")] = None,
    prompts: Annotated[bool | None, typer.Option("--prompts", help="Accept prompt-only entrants.")] = None,
    prompt_length: Annotated[int | None, typer.Option(help="The most characters in a prompt.")] = None,
    rule: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Change a rule; repeat for more.")
    ] = None,
    uploads: Annotated[bool | None, typer.Option("--uploads", help="Accept uploaded programs.")] = None,
    uploads_per_day: Annotated[int | None, typer.Option(help="New versions in a ladder; 5.")] = None,
    ladder_matches: Annotated[int | None, typer.Option(help="For each version in a ladder; 500.")] = None,
    closes_at: Annotated[str | None, typer.Option(help="Of a ladder, as in 2031-06-30T18:00+02:00.")] = None,
    entry_code: Annotated[str | None, typer.Option(help="What strangers need to sign up.")] = None,
    names_per_token: Annotated[int | None, typer.Option(help="That one stranger may enter; 10.")] = None,
    people: Annotated[bool | None, typer.Option("--people", help="Let people play in a browser.")] = None,
    hold_open: Annotated[
        bool | None, typer.Option("--hold-open", help="For pairs: wait for latecomers and further rounds.")
    ] = None,
    round_minutes: Annotated[float | None, typer.Option(help="For pairs: when time is called.")] = None,
    seed: Annotated[int | None, typer.Option(help="Repeatable, guessable scenarios: for tests.")] = None,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Create a tournament. Flags beat the TOML file."""
    flags = {name: value for name, value in locals().items() if name not in ("config", "rule", "server")}
    settings = load_settings(config, **flags)
    settings = replace(settings, rules=settings.rules | dict(map(_rule, rule or ())))
    info = as_host(server).post(route("tournaments"), TournamentInfo, settings)
    if settings.closed:
        say(f"{info.id} is waiting for its roster: parley tournament roster {info.id} FILE")
    else:
        command = f"parley bot SPEC --server {http_url(server)} --tournament {info.id}"
        say(f"{info.id} is open. Enter with: {command}{' --code CODE' * info.needs_code}")
    if settings.uploads or settings.prompts:
        say(f"Entrants hand theirs in at {http_url(server)}/enter?tournament={info.id}")
    if settings.prompts:
        say(f"No prompt plays until you cap the model calls, at {http_url(server)}/host?tournament={info.id}")
    if settings.people:
        say(f"People take their seats at {http_url(server)}/join/{info.id}")
    say(f"Hash of the secret, to post before the start: {info.secret_hash}")
    for warning in info.warnings:
        say(f"Warning: {warning}")


def _rule(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    if not value:
        raise typer.BadParameter(f"--rule takes NAME=VALUE, such as rounds=10, and not {text}")
    return name.strip(), literal(value.strip())


@app.command("list")
def list_tournaments(server: ServerOption = DEFAULT_SERVER) -> None:
    """List the tournaments, newest first."""
    found = Api(server).get(route("tournaments"), TournamentList).tournaments
    if not found:
        say("There are no tournaments yet.")
        return
    print_table(
        ("Id", "Status", "Game", "Format", "Entrants", "Played", "Title"),
        (
            (
                t.id,
                t.status,
                t.game,
                t.format,
                str(t.entrant_count),
                f"{t.played:,} of {t.scheduled:,}",
                t.title,
            )
            for t in found
        ),
    )


@app.command()
def delete(
    id: Id,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Remove a tournament for good, with its matches, roster, prompts and uploads."""
    if not yes:
        typer.confirm(f"Delete {id} and all its results? This can't be undone.", abort=True)
    as_host(server).call("DELETE", route("tournaments", id), dict)
    say(f"{id} is deleted.")


@app.command()
def status(id: Id, server: ServerOption = DEFAULT_SERVER) -> None:
    """Show the progress, and who is connected and ready."""
    api = as_host(server)
    info = api.get(route("tournaments", id), TournamentInfo)
    entrants = api.get(route("tournaments", id, "roster"), Attendance).entrants
    say(progress(info) + (f", about {info.seconds_left:,.0f} s left" if info.seconds_left else ""))
    if entrants:
        print_table(
            ("Name", "State", "Roster", "In play"),
            (
                (each.name, _state(each), each.roster, str(each.playing))
                for each in sorted(entrants, key=lambda each: each.ready, reverse=True)
            ),
        )
    states = Counter(map(_state, entrants))
    say("; ".join(f"{number} {state}" for state, number in states.most_common()) or "Nobody has joined.")
    if info.muted:
        say(f"Muted: {'everyone' if '*' in info.muted else '; '.join(info.muted)}")
    say(f"Hash of the secret: {info.secret_hash}")
    if info.secret:
        say(f"Secret: {info.secret}")
    for later in info.later_secrets:
        say(f"Hash of the secret from {id}.{later.first_match} on: {later.secret_hash}")
    for warning in info.warnings:
        say(f"Warning: {warning}")


def _state(attendee: Attendee) -> str:
    if attendee.disqualified:
        return "disqualified"
    if attendee.ready:
        return "ready"
    if (attendee.prompted or attendee.uploaded) and not attendee.joined:
        return "waiting to be admitted"
    if attendee.obstacle:
        return _OBSTACLES[attendee.obstacle]
    if attendee.joined:
        return "not answering" if attendee.connected else "disconnected"
    return "connected but not joined" if attendee.connected else "not joined"
