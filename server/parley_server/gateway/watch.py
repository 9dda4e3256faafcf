"""`/watch`: spectators. Each event is encoded once, however many are watching."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec
from starlette.websockets import WebSocket

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.feed import Follow, MatchEvent, SpectatorMessage, TournamentEvent
from parley_protocol.frames import FrameDecoder
from parley_protocol.messages import Error
from parley_protocol.records import MatchRecord
from parley_server.gateway.connection import Connection, array_frames
from parley_server.gateway.feed import Feed
from parley_server.runtime.tournaments import TournamentService
from parley_server.store import StoreError

_decoder = FrameDecoder[SpectatorMessage](SpectatorMessage)
_encode = msgspec.json.Encoder().encode

_LOOK_SECONDS = 0.2
_STANDINGS_SECONDS = 0.5
# A crowd is served less often, which caps the share of the server that it takes.
_SECONDS_PER_SPECTATOR = 0.001


@dataclass(eq=False)
class Spectator:
    connection: Connection
    wants_changes: bool
    followed: set[str] = field(default_factory=set)
    seen: dict[str, MatchRecord] = field(default_factory=dict)
    """The matches that it is being shown, as it last got them."""


class Channel:
    """The spectators of one feed."""

    def __init__(self, tournaments: TournamentService, tournament: str | None) -> None:
        self.spectators: set[Spectator] = set()
        self.visitors = 0
        self._tournaments = tournaments
        self._feed = Feed(tournaments, tournament)
        self._snapshot: tuple[str, list[MatchRecord]] | None = None
        self._opening = asyncio.Lock()
        self._task: asyncio.Task[None] | None = None

    async def enter(self, spectator: Spectator) -> None:
        async with self._opening:
            if self._task is None:
                await self._feed.look(with_standings=True)
                self._task = asyncio.create_task(self._broadcast_forever())
        if not self._snapshot:
            self._snapshot = _encode(snapshot := self._feed.snapshot).decode(), snapshot.matches
        frame, matches = self._snapshot
        spectator.connection.send_frame(frame)
        spectator.seen = {record.id: record for record in matches}
        self.spectators.add(spectator)

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    async def follow(self, spectator: Spectator, match: str) -> None:
        if len(spectator.followed) >= limits.FOLLOWED_MATCHES:
            raise Refusal("rate_limited", f"you can follow {limits.FOLLOWED_MATCHES} live matches at a time")
        record = spectator.seen[match] = await self._tournaments.record_for_anyone(match)
        spectator.connection.send(MatchEvent(record))
        if not record.ending:
            spectator.followed.add(match)

    async def _broadcast_forever(self) -> None:
        since_standings = 0.0
        while True:
            pause = max(_LOOK_SECONDS, len(self.spectators) * _SECONDS_PER_SPECTATOR)
            await asyncio.sleep(pause)
            since_standings += pause
            with_standings = since_standings >= _STANDINGS_SECONDS
            if with_standings:
                since_standings = 0
            # While the store is down there is nothing new to show.
            with suppress(Refusal, StoreError):
                await self._broadcast(with_standings)

    async def _broadcast(self, with_standings: bool) -> None:
        followed: dict[str, MatchRecord] = {}
        for match in {match for spectator in self.spectators for match in spectator.followed}:
            with suppress(Refusal):
                followed[match] = await self._tournaments.record_for_anyone(match)
        # Last, so that nobody enters between the look and the broadcast.
        records, infos = await self._feed.look(with_standings)
        self._snapshot = None
        on_show = {record.id: record for record in records}
        standings = [_encode(TournamentEvent(info)) for info in infos]
        events: dict[tuple[int, int, bool], bytes | None] = {}
        frames: dict[tuple[bytes, ...], list[str]] = {}
        # Kept until all are served, since `events` goes by their identities.
        seen_before = [spectator.seen for spectator in self.spectators]
        for spectator, seen in zip(self.spectators, seen_before, strict=True):
            shown = {match: followed[match] for match in spectator.followed if match in followed} | on_show
            news: list[bytes] = []
            for match, record in shown.items():
                step = id(seen.get(match)), id(record), spectator.wants_changes
                if step not in events:
                    events[step] = _event(record, seen.get(match), spectator.wants_changes)
                news += filter(None, [events[step]])
                if record.ending:
                    spectator.followed.discard(match)
            spectator.seen = shown
            if (key := tuple(news)) not in frames:
                frames[key] = array_frames([*news, *standings])
            for frame in frames[key]:
                spectator.connection.send_frame(frame)


def _event(record: MatchRecord, earlier: MatchRecord | None, wants_changes: bool) -> bytes | None:
    """None if there is nothing new to show. A spectator may forget a match that is over."""
    if earlier and _progress(earlier) == _progress(record):
        return None
    if wants_changes and earlier and not earlier.ending:
        return _encode(MatchEvent.changes(record, earlier))
    return _encode(MatchEvent(record))


def _progress(record: MatchRecord) -> object:
    """It doesn't change merely because a clock ran."""
    running = [left is not None for left in record.waiting.values()]
    return len(record.turns), running, record.ending, record.scores, record.scenario, record.history


class Feeds:
    def __init__(self, tournaments: TournamentService) -> None:
        self.sockets = 0
        self._tournaments = tournaments
        self._channels: dict[str | None, Channel] = {}

    async def serve(self, socket: WebSocket) -> None:
        tournament = socket.query_params.get("tournament") or None
        connection = Connection(socket, limits.SPECTATOR_BACKLOG_BYTES, limits.SPECTATOR_BACKLOG_MESSAGES)
        spectator = Spectator(connection, socket.query_params.get("changes") in ("true", "1"))
        if tournament not in self._channels:
            self._channels[tournament] = Channel(self._tournaments, tournament)
        channel = self._channels[tournament]
        channel.visitors += 1
        self.sockets += 1
        try:
            await connection.serve(lambda: self._converse(spectator, channel))
        finally:
            self.sockets -= 1
            channel.spectators.discard(spectator)
            channel.visitors -= 1
            if not channel.visitors:
                self._channels.pop(tournament).close()

    async def _converse(self, spectator: Spectator, channel: Channel) -> None:
        connection = spectator.connection
        try:
            if self.sockets > limits.CONNECTIONS:
                raise Refusal("rate_limited", f"this server is full, at {limits.CONNECTIONS} spectators")
            await channel.enter(spectator)
            connection.batch = True
            async for frame in connection.frames():
                for message in _decoder.decode(frame):
                    if connection.allows():
                        await _obey(message, spectator, channel)
        except Refusal as refusal:
            connection.refuse(refusal)
        except StoreError:
            connection.refuse(Refusal("unavailable", "the server can't reach its database; try again"))


async def _obey(message: SpectatorMessage | Refusal, spectator: Spectator, channel: Channel) -> None:
    if isinstance(message, Refusal):
        spectator.connection.refuse(message)
    elif isinstance(message, Follow):
        try:
            await channel.follow(spectator, message.match)
        except Refusal as refusal:
            spectator.connection.send(Error(refusal.code, refusal.message, message.match))
    else:
        spectator.followed.discard(message.match)
