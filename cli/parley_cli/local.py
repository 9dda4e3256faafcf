"""A tournament on a throwaway server, through the same referee and sockets as a hosted one."""

import asyncio
import secrets
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from parley_cli.specs import Entrant
from parley_cli.wiring import full_server
from parley_protocol import limits
from parley_protocol.names import clean_name
from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import Settings, TournamentInfo
from parley_sdk import Client, Result
from parley_server.identities import stand_in_token
from parley_server.referee.controls import Admit
from parley_server.referee.queries import GetInfo
from parley_server.serving import Options, Server
from parley_server.store import MatchFilter


@asynccontextmanager
async def throwaway_server(port: int = 0) -> AsyncIterator[Server]:
    with tempfile.TemporaryDirectory(prefix="parley-") as folder:
        options = Options(db=str(Path(folder, "parley.db")), host_token=secrets.token_hex(24), port=port)
        async with full_server(options) as server:
            yield server


async def play_tournament(
    server: Server,
    settings: Settings,
    entrants: Sequence[Entrant],
    *,
    max_matches: int | None = None,
    on_result: Callable[[str, Result], None] | None = None,
) -> TournamentInfo:
    """If a bot raises `StopPlaying`, so does this; the matches that ended are still on the server."""
    arena = server.services.arena
    charter = arena.draw_up(settings)
    await arena.create(charter)
    roles = {filler.partition(":")[2]: role for role, filler in charter.fillers.items()}
    # Entered in order, so that a seed gives the same seats however the connections race.
    for entrant in entrants:
        role = getattr(entrant.bot, "role", roles.get(entrant.name))
        await arena.ask(settings.id, Admit(clean_name(entrant.name), role))
    await arena.start(settings.id)

    async def play(entrant: Entrant) -> None:
        await Client(
            entrant.bot,
            name=entrant.name,
            server=server.url,
            token=stand_in_token(server.options.host_token, entrant.name),
            max_matches=max_matches or getattr(entrant.bot, "max_matches", 32),
            seed=settings.seed,
            on_result=on_result and (lambda result: on_result(entrant.name, result)),
        ).join(settings.id)

    players = [asyncio.create_task(play(entrant)) for entrant in entrants]
    try:
        await asyncio.gather(*players)
    finally:
        for player in players:
            player.cancel()
        await asyncio.gather(*players, return_exceptions=True)
    return await arena.ask(settings.id, GetInfo())


async def finished_matches(server: Server, tournament: str) -> list[MatchRecord]:
    """With everyone's notes, in an order that doesn't depend on timing."""
    arena = server.services.arena
    entrants = (await arena.ask(tournament, GetInfo())).entrants
    records: list[MatchRecord] = []
    after = None
    while True:
        page = await arena.page(tournament, after, limits.PAGE_SIZE, MatchFilter(), notes_of=entrants)
        records += page.matches
        if page.next is None:
            break
        after = int(page.next)
    place = {name: index for index, name in enumerate(entrants)}
    return sorted(
        records, key=lambda r: (r.stage, r.repeat, [place.get(name, -1) for name in r.seats.values()])
    )
