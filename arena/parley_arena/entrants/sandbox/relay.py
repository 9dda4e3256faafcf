"""A runner's connection to the referee. The token stays here, out of the program's reach."""

import asyncio
import logging
from collections.abc import Callable
from math import inf

from parley_arena.entrants.sandbox.direct_link import DirectLink
from parley_arena.entrants.sandbox.messages import Turn
from parley_arena.entrants.sandbox.runner import Runner
from parley_protocol.errors import relayed
from parley_protocol.messages import PROTOCOL, Error, Finished, Hello, Join, Result, Welcome
from parley_protocol.names import parse_match_id
from parley_protocol.tournaments import Settings
from parley_sdk.link import Incoming, Link
from parley_sdk.turns import IncomingTurn
from parley_server.gateway.services import Services

logger = logging.getLogger(__name__)


async def relay(
    runner: Runner,
    settings: Settings,
    *,
    server: str | Services,
    name: str,
    token: str,
    max_matches: int,
    on_result: Callable[[Result], None] | None = None,
) -> None:
    """Play one tournament to its end. `server` is an address, or a server in this process."""
    finished = asyncio.Event()

    def is_ours(match: str) -> bool:
        return parse_match_id(match)[0] == settings.id

    def receive(message: Incoming) -> None:
        match message:
            case IncomingTurn(match, number, game, seat, time_ms, view, bank_ms, seats) if is_ours(match):
                runner.turn(Turn(match, number, game, seat, time_ms, view, bank_ms, seats))
            case Result() if is_ours(message.match):
                runner.result(message)
                if on_result:
                    on_result(message)
            case Welcome():
                link.send(Join(settings.id))
            case Finished(settings.id):
                finished.set()
            case Error("illegal_move", reason, str(match), int(number)):
                runner.refused(match, number, reason)
            case Error("unavailable" | "rate_limited", problem):
                logger.warning("%s: %s", name, problem)
            case Error(code, problem, None):
                raise relayed(code, problem)

    hello = Hello(PROTOCOL, name, token, max_matches, batch=True)
    link = (
        Link(server, hello, receive, inf) if isinstance(server, str) else DirectLink(server, hello, receive)
    )
    work = (runner.play(settings, link.send), link.run(), finished.wait())
    tasks = [asyncio.create_task(each) for each in work]
    try:
        await next(asyncio.as_completed(tasks))
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
