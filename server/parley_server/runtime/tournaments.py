"""The gateway's way to tournaments, wherever they are owned."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable, Container, Sequence
from contextlib import suppress
from typing import cast

import msgspec

from parley_protocol.errors import Refusal
from parley_protocol.names import is_tournament_id, parse_match_id
from parley_protocol.plugins import Plugins
from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import Kind, Settings, Summary, Timeline
from parley_server.bus import Bus, NoResponder, topics
from parley_server.referee import controls
from parley_server.referee.creation import new_state, with_house_bot
from parley_server.referee.matches.log import MatchLog
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.requests import Arguments, Question, Reply, Request, Slow, queries
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.stages import Stages
from parley_server.referee.state import TournamentState
from parley_server.referee.storage.snapshots import StoredTournament, decode_log
from parley_server.runtime.derived import Derived
from parley_server.runtime.house import HouseBots
from parley_server.runtime.node import Node
from parley_server.store import BACKED_UP, Store
from parley_server.telemetry.logs import log_event

_TAKEOVER_SECONDS = 10.0
_RETRY_SECONDS = 0.2
_RESTORED = "restored from a backup, so entrants may have seen the scenarios of the matches in play"


class TournamentService:
    def __init__(self, store: Store, bus: Bus, node: Node, plugins: Plugins, house: HouseBots) -> None:
        self.place: Callable[[str], Awaitable[object]] = node.adopt
        """Finds a new tournament its owner."""
        self._store = store
        self._bus = bus
        self._node = node
        self._plugins = plugins
        self._house = house
        self.derived = Derived(store)

    def new_state(self, settings: Settings, kind: Kind = "tournament") -> TournamentState:
        self._plugins.formats.require(settings.format)
        return new_state(settings, kind, self._plugins, secrets.token_hex(32), time.time())

    async def create(self, state: TournamentState) -> None:
        for bot in state.settings.house:
            if role := (await self._house.require(bot, state.settings.game)).role:
                state = with_house_bot(state, bot, role)
        identifier, snapshot = state.settings.id, msgspec.json.encode(StoredTournament(state))
        summary = msgspec.json.encode(state.summary(played=0, scheduled=0))
        if not await self._store.create(identifier, summary, snapshot, listed=state.kind == "tournament"):
            raise Refusal("conflict", f"there is already a tournament {identifier!r}; choose another id")
        if state.kind == "tournament":
            log_event("create", tournament=identifier, game=state.settings.game)
            await self.place(identifier)
        else:
            await self._node.adopt(identifier)
        self._node.start_house_bots()

    async def start(self, tournament: str, revoked: Sequence[str] = ()) -> None:
        await self.ask_slow(tournament, Stages.drafting)
        await self.ask(tournament, controls.start, revoked)
        self._node.start_house_bots()

    async def state_of(self, tournament: str) -> TournamentState | None:
        """None for one that is unknown or set aside."""
        try:
            return await self.ask(tournament, queries.get_state)
        except Refusal as refusal:
            if refusal.code == "unavailable":
                raise
            return None

    async def delete(self, tournament: str) -> None:
        """End it, and remove all that is stored of it, with the documents in `KIND/{tournament}`."""
        # Its bots hear of the end. One that is over already, or can't be loaded, is refused.
        with suppress(Refusal):
            await self.ask(tournament, controls.end, "", now=True)
        if not (is_tournament_id(tournament) and await self._store.delete(tournament)):
            raise _unknown(tournament)
        # Any request makes its owner commit, and so find that it is gone.
        with suppress(Refusal):
            await self.ask(tournament, queries.get_info)

    async def notice_restore(self) -> None:
        """Call before anyone can connect. The original of a backup may have published what it dealt."""
        for tournament in await self._store.documents(BACKED_UP):
            with suppress(Refusal):
                await self.ask(tournament, controls.note_restore)
                await self._store.put_documents({(BACKED_UP, tournament): None})
                log_event(_RESTORED, logging.WARNING, tournament=tournament)

    async def ask(
        self,
        tournament: str,
        request: Request[Arguments, Reply],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Reply:
        """The reply comes once all that it shows is stored."""
        question = Question.of(request, args, kwargs)
        reply: Reply = question.reply_in(await self._reach_owner(tournament, msgspec.json.encode(question)))
        return reply

    async def ask_slow(self, tournament: str, request: Request[[], Slow[Reply]]) -> Reply:
        """The owner works the reply out on a thread."""
        return cast(Reply, await self.ask(tournament, request))

    async def summaries(self) -> list[Summary]:
        """A damaged one is left out."""
        readable = []
        for stored in await self._store.summaries():
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                readable.append(msgspec.json.decode(stored, type=Summary))
        return readable

    async def recorder(self, tournament: str, with_reasons: bool = False) -> Recorder:
        state = await self.ask(tournament, queries.get_state)
        return Recorder(state, Rulebook(state, self._plugins), with_reasons)

    async def stored_log(self, tournament: str, number: int) -> MatchLog | None:
        log = await self._store.match(tournament, number)
        return None if log is None else decode_log(log)

    async def record(self, match: str, notes_of: Container[str] = ()) -> MatchRecord:
        """Live or finished. Notes come only with a finished match."""
        tournament, number = parse_match_id(match)
        if live := await self.ask(tournament, queries.get_live_match, number):
            return live
        if log := await self.stored_log(tournament, number):
            return (await self.recorder(tournament)).of_log(log, notes_of)
        raise Refusal("not_found", f"there is no match {match!r}")

    async def record_for_anyone(self, match: str) -> MatchRecord:
        record = await self.record(match)
        if record.ending and not await self.ask(record.tournament, queries.may_read, {}):
            raise unpublished(record.tournament)
        return record

    async def record_for_host(self, match: str) -> MatchRecord:
        """With every seat's notes, and the host's own reason for a void."""
        tournament, number = parse_match_id(match)
        if log := await self.stored_log(tournament, number):
            return (await self.recorder(tournament, with_reasons=True)).of_log(log, log.deal.lineup)
        return await self.record(match)

    async def timeline(self, tournament: str) -> Timeline:
        kept = await self.ask(tournament, queries.get_timeline)
        return kept or await self.derived.timeline(await self.ask(tournament, queries.get_state))

    async def _reach_owner(self, tournament: str, question: bytes) -> bytes:
        deadline = time.monotonic() + _TAKEOVER_SECONDS
        while is_tournament_id(tournament):
            with suppress(NoResponder):
                return await self._bus.request(topics.requests(tournament), question)
            if time.monotonic() > deadline:
                raise Refusal("unavailable", "the tournament is moving to another node; try again")
            if not await self._node.adopt(tournament):
                if not await self._store.exists(tournament):
                    break
                # Its owner has gone, but still has the lease.
                await asyncio.sleep(_RETRY_SECONDS)
        raise _unknown(tournament)


def unpublished(tournament: str) -> Refusal:
    return Refusal(
        "unpublished", f"only its students and its host can see {tournament}, until the host publishes it"
    )


def _unknown(tournament: str) -> Refusal:
    return Refusal("not_found", f"there is no tournament {tournament[:80]!r}")
