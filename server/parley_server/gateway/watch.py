"""`/watch`: spectators. Each event is encoded once, however many are watching."""

import asyncio
from collections import defaultdict
from contextlib import suppress

import msgspec
from starlette.websockets import WebSocket

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.feed import Follow, MatchEvent, SpectatorMessage
from parley_protocol.frames import FrameDecoder
from parley_protocol.messages import Error
from parley_protocol.records import MatchRecord
from parley_server.gateway.connection import Connection, array_frames
from parley_server.gateway.feed import Feed, progress
from parley_server.runtime.tournaments import TournamentService
from parley_server.store import StoreError

_decoder = FrameDecoder[SpectatorMessage](SpectatorMessage)
_encode = msgspec.json.Encoder().encode

_LOOK_SECONDS = 0.2
_STANDINGS_SECONDS = 0.5
# A crowd is served less often, which caps the share of the server that it takes.
_SECONDS_PER_SPECTATOR = 0.001


class Channel:
    """The spectators of one feed, and the matches that some of them follow."""

    def __init__(self, tournaments: TournamentService, tournament: str | None) -> None:
        self.spectators: set[Connection] = set()
        self.visitors = 0
        self._tournaments = tournaments
        self._feed = Feed(tournaments, tournament)
        self._followers: defaultdict[str, dict[Connection, bytes]] = defaultdict(dict)
        self._snapshot: str | None = None
        self._opening = asyncio.Lock()
        self._task: asyncio.Task[None] | None = None

    async def enter(self, spectator: Connection) -> None:
        async with self._opening:
            if self._task is None:
                await self._feed.look(with_standings=True)
                self._task = asyncio.create_task(self._broadcast_forever())
        self._snapshot = self._snapshot or _encode(self._feed.snapshot).decode()
        spectator.send_frame(self._snapshot)
        self.spectators.add(spectator)

    def leave(self, spectator: Connection) -> None:
        self.spectators.discard(spectator)
        for match in list(self._followers):
            self.unfollow(spectator, match)

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    async def follow(self, spectator: Connection, match: str) -> None:
        if sum(spectator in followers for followers in self._followers.values()) >= limits.FOLLOWED_MATCHES:
            raise Refusal("rate_limited", f"you can follow {limits.FOLLOWED_MATCHES} live matches at a time")
        record = await self._tournaments.record_for_anyone(match)
        self._followers[match][spectator] = b""
        self._update_followers(match, record)

    def unfollow(self, spectator: Connection, match: str) -> None:
        self._followers[match].pop(spectator, None)
        if not self._followers[match]:
            del self._followers[match]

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
        events = await self._feed.look(with_standings)
        self._snapshot = None
        for frame in array_frames(map(_encode, events)):
            for spectator in self.spectators:
                spectator.send_frame(frame)
        for match in list(self._followers):
            with suppress(Refusal):
                self._update_followers(match, await self._tournaments.record_for_anyone(match))

    def _update_followers(self, match: str, record: MatchRecord) -> None:
        state, (frame,) = progress(record), array_frames([_encode(MatchEvent(record))])
        followers = self._followers.get(match, {})
        for spectator, seen in followers.items():
            if seen != state:
                followers[spectator] = state
                spectator.send_frame(frame)
        if record.ending:
            self._followers.pop(match, None)


class Feeds:
    def __init__(self, tournaments: TournamentService) -> None:
        self.sockets = 0
        self._tournaments = tournaments
        self._channels: dict[str | None, Channel] = {}

    async def serve(self, socket: WebSocket) -> None:
        tournament = socket.query_params.get("tournament") or None
        spectator = Connection(socket, limits.SPECTATOR_BACKLOG_BYTES, limits.SPECTATOR_BACKLOG_MESSAGES)
        if tournament not in self._channels:
            self._channels[tournament] = Channel(self._tournaments, tournament)
        channel = self._channels[tournament]
        channel.visitors += 1
        self.sockets += 1
        try:
            await spectator.serve(lambda: self._converse(spectator, channel))
        finally:
            self.sockets -= 1
            channel.leave(spectator)
            channel.visitors -= 1
            if not channel.visitors:
                self._channels.pop(tournament).close()

    async def _converse(self, spectator: Connection, channel: Channel) -> None:
        try:
            if self.sockets > limits.CONNECTIONS:
                raise Refusal("rate_limited", f"this server is full, at {limits.CONNECTIONS} spectators")
            await channel.enter(spectator)
            spectator.batch = True
            async for frame in spectator.frames():
                for message in _decoder.decode(frame):
                    if spectator.allows():
                        await _obey(message, spectator, channel)
        except Refusal as refusal:
            spectator.refuse(refusal)
        except StoreError:
            spectator.refuse(Refusal("unavailable", "the server can't reach its database; try again"))


async def _obey(message: SpectatorMessage | Refusal, spectator: Connection, channel: Channel) -> None:
    if isinstance(message, Refusal):
        spectator.refuse(message)
    elif isinstance(message, Follow):
        try:
            await channel.follow(spectator, message.match)
        except Refusal as refusal:
            spectator.send(Error(refusal.code, refusal.message, message.match))
    else:
        channel.unfollow(spectator, message.match)
