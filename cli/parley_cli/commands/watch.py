"""`parley watch`."""

import asyncio
from typing import Annotated
from urllib.parse import urlencode

import typer
from cachetools import LRUCache
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake

from parley_arena.hosting.process import run_async
from parley_arena.results.match import narrator_of
from parley_cli.options import ServerOption
from parley_cli.output.terminal import console, plain, standings_table
from parley_protocol.errors import Refusal, relayed
from parley_protocol.feed import FeedEvent, MatchEvent, Snapshot, TournamentEvent
from parley_protocol.frames import FrameDecoder
from parley_protocol.messages import Error
from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import TournamentInfo
from parley_sdk.address import DEFAULT_SERVER, http_url, socket_proxy, socket_url

_STANDINGS_SECONDS = 10
_REMEMBERED_MATCHES = 1_000
_decoder = FrameDecoder[FeedEvent](FeedEvent)


def watch(
    id: Annotated[str | None, typer.Argument(help="A tournament; without one, all of them.")] = None,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Follow matches and standings live. With an id, it stops when that tournament is over."""
    run_async(_watch(server, id), stopped_status=0)


async def _watch(server: str, tournament: str | None) -> None:
    url = socket_url(server, f"/watch?{urlencode({'tournament': tournament or '', 'changes': 'true'})}")
    commentary, reached = _Commentary(), False
    while True:
        try:
            async with connect(url, max_size=None, proxy=socket_proxy(server)) as socket:
                reached = True
                while tournament not in commentary.finished:
                    for event in _decoder.decode(await socket.recv(decode=False)):
                        commentary.tell(event)
                return
        except (OSError, ConnectionClosed, InvalidHandshake) as error:
            if not reached:
                raise Refusal(
                    "unavailable", f"can't reach a Parley server at {http_url(server)}: {error}"
                ) from None
            if isinstance(error, ConnectionClosed):
                console.print("Lost the server; trying again.")
            await asyncio.sleep(1)


class _Commentary:
    def __init__(self) -> None:
        self.finished: set[str] = set()
        self._lines_told: LRUCache[str, int] = LRUCache(_REMEMBERED_MATCHES)
        """The feed may send a match again."""
        self._live: dict[str, MatchRecord] = {}
        self._standings_told: dict[str, tuple[str, float]] = {}

    def tell(self, event: FeedEvent | Refusal) -> None:
        if isinstance(event, Snapshot):
            self._live.clear()
            if not event.tournaments:
                console.print("No tournaments yet; waiting for one.")
            for record in event.matches:
                self._tell_match(record)
            for info in event.tournaments:
                self._tell_standings(info)
        elif isinstance(event, MatchEvent):
            self._tell_match(event.added_to(self._live.pop(event.match.id, None)))
        elif isinstance(event, TournamentEvent):
            self._tell_standings(event.tournament)
        elif isinstance(event, Error) and event.code != "unavailable":
            raise relayed(event.code, event.message)

    def _tell_standings(self, info: TournamentInfo) -> None:
        now = asyncio.get_running_loop().time()
        status, told_at = self._standings_told.get(info.id, ("", now))
        if info.status != status or now - told_at >= _STANDINGS_SECONDS:
            self._standings_told[info.id] = info.status, now
            title = f"{info.id}: {info.status}, {info.played:,} of {info.scheduled:,} matches played"
            console.print(standings_table(info.standings, title))
        if info.status == "finished":
            self.finished.add(info.id)

    def _tell_match(self, record: MatchRecord) -> None:
        if not record.ending:
            self._live[record.id] = record
        told = self._lines_told.pop(record.id, 0)
        narrator = narrator_of(record)
        lines = [narrator.lineup(), *(f"  {move}" for move in narrator.moves())]
        if record.scores:
            lines.append(f"{narrator.ending()}. Scores: {narrator.by_name(record.scores)}")
        for line in lines[told:]:
            style = "" if line.startswith(" ") else "bold"
            console.print(plain(f"{record.id}  {line}"), style=style)
        self._lines_told[record.id] = max(told, len(lines))
