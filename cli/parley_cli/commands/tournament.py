"""`parley tournament`."""

from typing import Annotated

import typer

from parley_cli.api import Api, ServerOption, host_token, route
from parley_cli.terminal import console, standings_table
from parley_protocol.tournaments import TournamentInfo
from parley_sdk.address import DEFAULT_SERVER

app = typer.Typer(no_args_is_help=True, help="Create, control and export tournaments.")


@app.command()
def create(
    id: str,
    game: Annotated[str, typer.Option(help="A rule set.")] = "challenge",
    matches_per_pair: int = 10,
    move_seconds: float = 10,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Create a tournament, open for entrants."""
    body = {"id": id, "game": game, "matches_per_pair": matches_per_pair, "move_seconds": move_seconds}
    Api(server, host_token()).post(route("tournaments"), TournamentInfo, body)
    print(f"{id} is open. Enter with: parley bot SPEC --server {server} --tournament {id}")


@app.command()
def start(id: str, server: ServerOption = DEFAULT_SERVER) -> None:
    """Close entry and start play."""
    info = Api(server, host_token()).post(route("tournaments", id, "start"), TournamentInfo)
    print(f"{id} has started: {info.scheduled:,} matches between {info.entrant_count} entrants.")


@app.command()
def standings(id: str, server: ServerOption = DEFAULT_SERVER) -> None:
    """Print the standings."""
    info = Api(server).get(route("tournaments", id), TournamentInfo)
    console.print(
        standings_table(info.standings, f"{id}: {info.status}, {info.played:,} of {info.scheduled:,}")
    )
