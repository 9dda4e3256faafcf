"""`/watch`: spectators. A feed looks at play at a fixed rate, and encodes each event once for them all."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec
from starlette.websockets import WebSocket

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.feed import Follow, MatchEvent, Snapshot, SpectatorMessage, TournamentEvent
from parley_protocol.frames import FrameDecoder
from parley_protocol.messages import Error
from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import Summary, TournamentInfo
from parley_server.gateway.connection import Connection, array_frames
from parley_server.referee.requests import queries
from parley_server.runtime.tournaments import TournamentService
from parley_server.store import StoreError

_MATCHES_ON_SHOW = 4
_LOBBY_TOURNAMENTS = 8
_URGENCY = {"running": 0, "paused": 1, "open": 1, "finished": 2}
_decoder = FrameDecoder[SpectatorMessage](SpectatorMessage)
_encode = msgspec.json.Encoder().encode

_LOOK_SECONDS = 0.2
_STANDINGS_SECONDS = 0.5
# A crowd is served less often, which caps the share of the server that it takes.
_SECONDS_PER_SPECTATOR = 0.001


def _is_settled(known: TournamentInfo, stored: Summary) -> bool:
    """Asking about a finished tournament would load it again, so that waits until its summary changes."""
    fields = Summary.__struct_fields__
    return known.status == "finished" and all(
        getattr(known, name) == getattr(stored, name) for name in fields
    )


class Feed:
    """One tournament's feed, or with none the lobby's: the few most active tournaments."""

    def __init__(self, tournaments: TournamentService, tournament: str | None) -> None:
        self._tournaments = tournaments
        self._tournament = tournament
        self._infos: dict[str, TournamentInfo] = {}
        self._on_show: dict[str, MatchRecord] = {}

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(list(self._infos.values()), list(self._on_show.values()))

    async def look(self, with_standings: bool) -> tuple[list[MatchRecord], list[TournamentInfo]]:
        """The matches on show, and the tournaments that have changed since the last look."""
        infos = await self._look_at_tournaments() if with_standings else self._infos
        on_show = {record.id: record for record in await self._look_at_matches(infos.values())}
        changed = [info for info in infos.values() if info != self._infos.get(info.id)]
        self._infos, self._on_show = infos, on_show
        return list(on_show.values()), changed

    async def _look_at_tournaments(self) -> dict[str, TournamentInfo]:
        if self._tournament is not None:
            return {
                self._tournament: await self._tournaments.ask(
                    self._tournament, queries.get_info, for_outsider=True
                )
            }
        summaries = await self._tournaments.summaries()
        running = self._running()
        summaries.sort(key=lambda each: _URGENCY["running" if each.id in running else each.status])
        infos = {}
        for summary in summaries[:_LOBBY_TOURNAMENTS]:
            known = self._infos.get(summary.id)
            # A tournament whose plugin is gone must not take the lobby down.
            with suppress(Refusal):
                settled = known if known and _is_settled(known, summary) else None
                infos[summary.id] = settled or await self._tournaments.ask(
                    summary.id, queries.get_info, for_outsider=True
                )
        return infos

    def _running(self) -> set[str]:
        return {info.id for info in self._infos.values() if info.status == "running"}

    async def _look_at_matches(self, infos: Iterable[TournamentInfo]) -> list[MatchRecord]:
        active = [
            info.id
            for info in infos
            if self._tournament or info.status != "finished" or info != self._infos.get(info.id, None)
        ]
        share = max(1, _MATCHES_ON_SHOW // max(len(active), 1))
        records: list[MatchRecord] = []
        for tournament in active:
            records += await self._tournaments.ask(tournament, queries.get_matches_on_show, share)
        # Whoever saw a match begin sees it end.
        shown = {record.id for record in records}
        for record in self._on_show.values():
            if record.ending is None and record.id not in shown:
                with suppress(Refusal):
                    records.append(await self._tournaments.record_for_anyone(record.id))
        return records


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
