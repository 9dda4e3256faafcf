"""`parley demo`."""

import asyncio
import socket
import webbrowser
from typing import Annotated

import typer
from msgspec.structs import replace

from parley_arena.hosting.process import run_async
from parley_arena.hosting.server import throwaway_server
from parley_cli.options import GAME_HELP
from parley_cli.output.terminal import console, show_warnings, standings_table
from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins, rule_set_name
from parley_protocol.tournaments import DEFAULT_RULE_SET, Settings
from parley_server.referee.requests import queries

_USUAL_PORT = 8000


def demo(
    game: Annotated[str, typer.Option(help=GAME_HELP)] = DEFAULT_RULE_SET,
    port: Annotated[
        int | None, typer.Option(min=0, max=65_535, help="Default: 8000, or any free one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the tournament's page.")] = True,
    exit_when_done: Annotated[
        bool, typer.Option("--exit", help="Full speed; print the standings and stop.")
    ] = False,
) -> None:
    """Start a server and have the house bots play a tournament on it."""
    show_warnings()
    game = rule_set_name(game)
    if port is None:
        port = _USUAL_PORT if not exit_when_done and _is_free(_USUAL_PORT) else 0
    settings = Settings(
        id="demo",
        title="The house bots' tournament",
        game=game,
        house=_house_bots(game),
    )
    if not exit_when_done:
        # Few bots make few matches, so they play one at a time to keep the page moving.
        settings = replace(settings, pace_seconds=1.2, concurrency=4 if len(settings.house) > 2 else 1)
    run_async(_demo(settings, port, browser, exit_when_done), stopped_status=130 if exit_when_done else 0)


def _house_bots(game: str) -> list[str]:
    plugins = Plugins()
    rule_set = plugins.games.load(game)
    bots = [
        bot for bot in dict.fromkeys(rule_set.demo or rule_set.house.values()) if bot in plugins.bots.names()
    ]
    if len(bots) < 2 and "random" not in bots:
        bots.append("random")
    if len(bots) < 2:
        raise Refusal(
            "not_found", f"{game} has no house bot of its own; try: parley run random random --game {game}"
        )
    return bots


def _is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


async def _demo(settings: Settings, port: int, browser: bool, exit_when_done: bool) -> None:
    async with throwaway_server(port) as server:
        tournaments, page = server.services.tournaments, f"{server.url}/tournaments/{settings.id}"
        await tournaments.create(tournaments.new_state(settings))
        await tournaments.start(settings.id)
        if not exit_when_done:
            print(f"Watch at {page}")
            print(f"Try your own bot: parley bot SPEC --server {server.url} --practice {settings.game}")
            print(f"The host console is at {server.url}/host, with the token {server.options.host_token}")
            print("Nothing is kept. Ctrl-C stops the server.", flush=True)
            if browser:
                asyncio.get_running_loop().run_in_executor(None, webbrowser.open, page)
        while (info := await tournaments.ask(settings.id, queries.get_info)).status != "finished":
            await asyncio.sleep(0.1)
        console.print(
            standings_table(info.standings, f"Standings after {info.played} matches of {info.game}")
        )
        if not exit_when_done:
            await asyncio.Future()
