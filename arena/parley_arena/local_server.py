"""A tournament on a throwaway server, through the same referee and sockets as a hosted one."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from parley_arena.entrants.sandbox.relay import relay
from parley_arena.entrants.sandbox.runner import Runner
from parley_arena.entrants.sandbox.scratch import scratch_folder
from parley_arena.entrants.specs import AnyEntrant, with_roles
from parley_arena.hosting.server import full_server
from parley_arena.results.record import Results
from parley_protocol.names import clean_name
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings, TournamentInfo
from parley_sdk import Client, Result
from parley_server.accounts.identities import stand_in_token
from parley_server.assembly.serving import Options, Server
from parley_server.referee.requests.controls import Admit
from parley_server.referee.requests.entries import AdmitProgram
from parley_server.referee.requests.queries import GetInfo, GetStateAndInfo
from parley_server.store import MatchFilter


@asynccontextmanager
async def throwaway_server(
    port: int = 0, seed: int | None = None, *, db: Path | None = None, plugins: Plugins | None = None
) -> AsyncIterator[Server]:
    """With `db`, its tournaments outlast it, and `play_tournament` carries on one that is there."""
    with scratch_folder() as folder:
        options = Options(
            db=str(db or Path(folder, "parley.db")),
            host_token=secrets.token_hex(24),
            port=port,
            plugins=plugins or Plugins(),
        )
        async with full_server(options, seed) as server:
            yield server


async def play_tournament(
    server: Server,
    settings: Settings,
    entrants: Sequence[AnyEntrant],
    *,
    max_matches: int | None = None,
    on_result: Callable[[str, Result], None] | None = None,
) -> TournamentInfo:
    """If a bot raises `StopPlaying`, so does this; the matches that ended are still on the server."""
    tournaments = server.services.tournaments
    state = tournaments.new_state(settings)
    if not await server.services.store.exists(settings.id):
        await tournaments.create(state)
    info = await tournaments.ask(settings.id, GetInfo())
    if info.status == "finished":
        return info
    if info.status == "open":
        # Entered in order, so that a seed gives the same seats however the connections race.
        for entrant, role in with_roles(entrants, state.fillers):
            await tournaments.ask(settings.id, _admission(entrant, role))
        await tournaments.start(settings.id)

    async def play(entrant: AnyEntrant) -> None:
        bot, name = entrant.bot, entrant.name
        connection: dict[str, Any] = {
            "name": name,
            "token": stand_in_token(server.options.host_token, name),
            "on_result": on_result and partial(on_result, name),
        }
        at_once = getattr(bot, "max_matches", 32)
        if isinstance(bot, Runner):
            at_once = min(max_matches or at_once, at_once)
            await relay(bot, settings, server=server.services, max_matches=at_once, **connection)
        else:
            client = Client(
                bot, server=server.url, max_matches=max_matches or at_once, seed=settings.seed, **connection
            )
            await client.join(settings.id)

    players = [asyncio.create_task(play(entrant)) for entrant in entrants]
    try:
        await asyncio.gather(*players)
    finally:
        for player in players:
            player.cancel()
        await asyncio.gather(*players, return_exceptions=True)
    return await tournaments.ask(settings.id, GetInfo())


def _admission(entrant: AnyEntrant, role: str | None) -> Admit | AdmitProgram:
    name, bot = clean_name(entrant.name), entrant.bot
    return AdmitProgram(name, role, bot.program.sha256) if isinstance(bot, Runner) else Admit(name, role)


async def results_of(server: Server, tournament: str, entrants: Sequence[AnyEntrant] = ()) -> Results:
    """The matches that have ended so far."""
    current = await server.services.tournaments.ask(tournament, GetStateAndInfo())
    rows = await server.services.store.matches(tournament, None, current.info.played, MatchFilter())
    return Results(current.state, current.info, [log for _, log in rows], server.options.plugins, entrants)
