"""`/watch`: spectators. A feed looks at play at a fixed rate, and encodes each event once for them all."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

import msgspec
from msgspec.structs import asdict
from starlette.websockets import WebSocket

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.feed import Follow, MatchEvent, Snapshot, SpectatorMessage, TournamentEvent
from parley_protocol.frames import FrameDecoder
from parley_protocol.messages import Error
from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import Summary, TournamentInfo
from parley_server.gateway.connection import Connection, array_frames
from parley_server.gateway.services import Services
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


class Spectator(Connection):
    kind = "spectators"

    def __init__(self, socket: WebSocket, services: Services) -> None:
        super().__init__(socket, services, limits.SPECTATOR_BACKLOG_BYTES, limits.SPECTATOR_BACKLOG_MESSAGES)
        self.wants_changes = socket.query_params.get("changes") in ("true", "1")
        self.followed: set[str] = set()
        self.seen: dict[str, MatchRecord] = {}
        """The matches that it is being shown, as it last got them."""

    async def converse(self) -> None:
        feeds, tournament = self._services.feeds, self._socket.query_params.get("tournament") or None
        feed = feeds.setdefault(tournament, Feed(self._services.tournaments, tournament))
        feed.visitors += 1
        try:
            await feed.enter(self)
            self.batch = True
            async for frame in self.frames():
                for message in _decoder.decode(frame):
                    if self.allows():
                        await self._obey(message)
        finally:
            feed.spectators.discard(self)
            feed.visitors -= 1
            if not feed.visitors:
                feeds.pop(tournament).close()

    async def _obey(self, message: SpectatorMessage | Refusal) -> None:
        if isinstance(message, Refusal):
            self.refuse(message)
        elif isinstance(message, Follow):
            try:
                await self._follow(message.match)
            except Refusal as refusal:
                self.send(Error(refusal.code, refusal.message, message.match))
        else:
            self.followed.discard(message.match)

    async def _follow(self, match: str) -> None:
        if len(self.followed) >= limits.FOLLOWED_MATCHES:
            raise Refusal("rate_limited", f"you can follow {limits.FOLLOWED_MATCHES} live matches at a time")
        record = self.seen[match] = await self._services.tournaments.record_for_anyone(match)
        self.send(MatchEvent(record))
        if not record.ending:
            self.followed.add(match)


class Feed:
    """One tournament's feed, or with none the lobby's: the few most active tournaments."""

    def __init__(self, tournaments: TournamentService, tournament: str | None) -> None:
        self._tournaments = tournaments
        self.spectators: set[Spectator] = set()
        self.visitors = 0
        """The spectators, and those still on their way in."""
        self._tournament = tournament
        self._infos: dict[str, TournamentInfo] = {}
        self._on_show: dict[str, MatchRecord] = {}
        self._snapshot: str | None = None
        self._opening = asyncio.Lock()
        self._task: asyncio.Task[None] | None = None

    async def enter(self, spectator: Spectator) -> None:
        async with self._opening:
            if self._task is None:
                await self._look(with_standings=True)
                self._task = asyncio.create_task(self._broadcast_forever())
        if not self._snapshot:
            self._snapshot = _encode(Snapshot([*self._infos.values()], [*self._on_show.values()])).decode()
        spectator.send_frame(self._snapshot)
        spectator.seen = dict(self._on_show)
        self.spectators.add(spectator)

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    async def _broadcast_forever(self) -> None:
        since_standings = 0.0
        while True:
            pause = max(_LOOK_SECONDS, len(self.spectators) * _SECONDS_PER_SPECTATOR)
            await asyncio.sleep(pause)
            since_standings += pause
            if with_standings := since_standings >= _STANDINGS_SECONDS:
                since_standings = 0
            # While the store is down there is nothing new to show.
            with suppress(Refusal, StoreError):
                followed = await self._records({match for each in self.spectators for match in each.followed})
                # Last, so that nobody enters between the look and the broadcast.
                self._broadcast(followed, await self._look(with_standings))

    def _broadcast(self, followed: dict[str, MatchRecord], changed: list[TournamentInfo]) -> None:
        standings = [_encode(TournamentEvent(info)) for info in changed]
        events: dict[tuple[int, int, bool], bytes | None] = {}
        frames: dict[tuple[bytes, ...], list[str]] = {}
        # Kept until all are served, since `events` goes by their identities.
        seen_before = [spectator.seen for spectator in self.spectators]
        for spectator, seen in zip(self.spectators, seen_before, strict=True):
            own = {match: followed[match] for match in spectator.followed if match in followed}
            spectator.seen = own | self._on_show
            news: list[bytes] = []
            for match, record in spectator.seen.items():
                step = id(seen.get(match)), id(record), spectator.wants_changes
                if step not in events:
                    events[step] = _event(record, seen.get(match), spectator.wants_changes)
                news += filter(None, [events[step]])
                if record.ending:
                    spectator.followed.discard(match)
            if (key := tuple(news)) not in frames:
                frames[key] = array_frames([*news, *standings])
            for frame in frames[key]:
                spectator.send_frame(frame)

    async def _look(self, with_standings: bool) -> list[TournamentInfo]:
        """Choose the matches on show. Returns the tournaments that have changed since the last look."""
        infos = await self._look_at_tournaments() if with_standings else self._infos
        changed = {id: info for id, info in infos.items() if info != self._infos.get(id)}
        active = [id for id in infos if self._tournament or infos[id].status != "finished" or id in changed]
        on_show: dict[str, MatchRecord] = {}
        for tournament in active:
            share = max(1, _MATCHES_ON_SHOW // len(active))
            records = await self._tournaments.ask(tournament, queries.get_matches_on_show, share)
            on_show |= {record.id: record for record in records}
        # Whoever saw a match begin sees it end.
        begun = [id for id, record in self._on_show.items() if not record.ending and id not in on_show]
        on_show |= await self._records(begun)
        self._infos, self._on_show, self._snapshot = infos, on_show, None
        return list(changed.values())

    async def _look_at_tournaments(self) -> dict[str, TournamentInfo]:
        if self._tournament is not None:
            return {self._tournament: await self._info(self._tournament)}
        summaries = await self._tournaments.summaries()
        running = {id for id, info in self._infos.items() if info.status == "running"}
        summaries.sort(key=lambda each: _URGENCY["running" if each.id in running else each.status])
        infos = {}
        for each in summaries[:_LOBBY_TOURNAMENTS]:
            known = self._infos.get(each.id)
            # A tournament whose plugin is gone must not take the lobby down.
            with suppress(Refusal):
                infos[each.id] = known if known and _is_settled(known, each) else await self._info(each.id)
        return infos

    async def _info(self, tournament: str) -> TournamentInfo:
        return await self._tournaments.ask(tournament, queries.get_info, for_outsider=True)

    async def _records(self, matches: Iterable[str]) -> dict[str, MatchRecord]:
        records = {}
        for match in matches:
            with suppress(Refusal):
                records[match] = await self._tournaments.record_for_anyone(match)
        return records


def _is_settled(known: TournamentInfo, stored: Summary) -> bool:
    """Asking about a finished tournament would load it again, so that waits until its summary changes."""
    return known.status == "finished" and asdict(stored).items() <= asdict(known).items()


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
