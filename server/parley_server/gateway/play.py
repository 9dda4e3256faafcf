"""`/play`: a bot's connection."""

import asyncio
import logging
import secrets
import time
from collections import defaultdict
from collections.abc import Set
from contextlib import suppress

import msgspec
from msgspec.structs import replace
from starlette.websockets import WebSocket

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.frames import FrameDecoder
from parley_protocol.messages import PROTOCOL, Answer, BotMessage, Error, Hello, Join, Practice, Welcome
from parley_protocol.names import is_house, is_tournament_id
from parley_server.accounts.identities import Caller, Revocation
from parley_server.bus import Unsubscribe, topics
from parley_server.gateway.connection import NO_DATABASE, Connection
from parley_server.gateway.services import Services
from parley_server.referee.scheduling.presence import Presence
from parley_server.referee.tournament import Tournament
from parley_server.runtime.clock import TimeSlice
from parley_server.store import StoreError
from parley_server.telemetry.logs import log_event

_decoder = FrameDecoder[BotMessage](BotMessage)
_encode = msgspec.json.Encoder().encode

_NOBODY = Caller("")
_PENDING_JOINS = 16
_MESSAGES_AT_ONCE = 256
_RETRY_SECONDS = 0.5


class BotSession(Connection):
    kind = "bots"

    def __init__(self, socket: WebSocket, services: Services) -> None:
        super().__init__(socket, services, limits.BOT_BACKLOG_BYTES, limits.BOT_BACKLOG_MESSAGES)
        self.presence = Presence("", secrets.token_hex(8), opened_at=time.time())
        self._address = socket.client and socket.client.host
        self._is_outsider = services.is_outsider(socket)
        self._caller = _NOBODY
        self._token = ""
        self._unsubscribe: Unsubscribe | None = None
        self._tournaments: set[str] = set()
        self._unfinished: set[str] = set()
        """Tournaments whose `finished` this connection is waiting for."""
        self._joins: set[asyncio.Task[None]] = set()
        self._excused_stale_answers = 0

    def on_revocation(self, revocation: Revocation) -> None:
        if self._caller.token_hash == revocation.token_hash:
            self.close(Refusal("unauthorized", revocation.message))
        elif revocation.tournament and revocation.tournament != self._caller.roster:
            self._bar_from({revocation.tournament})

    async def catch_up(self) -> None:
        """Make up for what the bus may have lost: a revocation, or a tournament's end."""
        try:
            caller = await self._services.identities.sign_in(self._caller.name, self._token)
            self._bar_from(caller.barred)
            for tournament in list(self._unfinished):
                await self._services.tournaments.ask(tournament, Tournament.remind_of_end, self._caller.name)
        except Refusal as refusal:
            if refusal.code == "unavailable":
                raise
            if refusal.code == "unauthorized":
                self.close(refusal)

    def _bar_from(self, tournaments: Set[str]) -> None:
        """A bot that plays in one of them is cut off. Any other plays on where it may."""
        if tournaments <= self.presence.barred or self.closing:
            return
        barred = self.presence.barred | tournaments
        self._caller = replace(self._caller, barred=barred)
        self.presence = replace(self.presence, barred=barred)
        try:
            for tournament in self._tournaments:
                self._caller.require_access(tournament)
        except Refusal as refusal:
            self.close(refusal)
        else:
            self._services.bots.on_presence(self.presence)

    async def converse(self) -> None:
        if refusal := self._services.bots.turning_away:
            return self.refuse(refusal)
        impatience = asyncio.get_running_loop().call_later(limits.HELLO_SECONDS, self._require_hello)
        try:
            async for frame in self.frames():
                messages, time_slice = _decoder.decode(frame), TimeSlice()
                for start in range(0, len(messages), _MESSAGES_AT_ONCE):
                    await time_slice.give_way_if_due()
                    if self.closing:
                        break
                    await self._handle(messages[start : start + _MESSAGES_AT_ONCE])
        finally:
            impatience.cancel()
            for join in self._joins:
                join.cancel()
            if self._unsubscribe:
                self._unsubscribe()
                self._services.bots.leave(self.presence)
                log_event("bot disconnected", bot=self._caller.name, reason=self.close_reason)

    async def _handle(self, messages: list[BotMessage | Refusal]) -> None:
        answers: defaultdict[str, list[Answer]] = defaultdict(list)
        for message in messages:
            if isinstance(message, Answer):
                tournament = message.match.rpartition(".")[0]
                if tournament in self._tournaments:
                    answers[tournament].append(message)
                    continue
            if self.closing:
                return
            try:
                if not isinstance(message, Answer) or self._caller is _NOBODY:
                    await self._obey(message)
                elif await self._may_answer_in(tournament, message):
                    answers[tournament].append(message)
            except StoreError:
                self.close(Refusal("unavailable", NO_DATABASE))
            except Refusal as refusal:
                if refusal.code in ("unauthorized", "unsupported_protocol", "unavailable"):
                    self.close(refusal)
                elif isinstance(message, Answer):
                    self.send(Error(refusal.code, refusal.message, message.match, message.turn))
                else:
                    self.refuse(refusal)
        for tournament, batch in answers.items():
            payload = _encode(topics.Answers(self._caller.name, batch))
            self._services.bus.publish(topics.answers(tournament), payload)

    async def _may_answer_in(self, tournament: str, answer: Answer) -> bool:
        """For the first move in a tournament that this connection has not joined."""
        self._caller.require_access(tournament)
        if is_tournament_id(tournament) and await self._services.store.exists(tournament):
            self._tournaments.add(tournament)
            self._unfinished.add(tournament)
            return True
        if self.allows():
            raise Refusal("not_found", f"there is no match {answer.match!r}")
        return False

    async def _obey(self, message: BotMessage | Refusal) -> None:
        if not self.allows():
            return
        if isinstance(message, Refusal):
            raise message
        if isinstance(message, Hello):
            await self._sign_in(message)
        elif self._caller is _NOBODY:
            raise Refusal("unauthorized", 'the first message must be a "hello"')
        elif isinstance(message, Join) and self._services.cluster and len(self._joins) < _PENDING_JOINS:
            self._joins.add(join := asyncio.create_task(self._keep_joining(message)))
            join.add_done_callback(self._joins.discard)
        elif isinstance(message, Join):
            await self._join(message)
        elif isinstance(message, Practice):
            name, session = self._caller.name, self.presence.session
            may_spend_key = is_house(name) or not self._is_outsider
            self._unfinished.add(await self._services.practices.start(name, session, message, may_spend_key))

    async def _join(self, join: Join) -> None:
        caller = self._caller
        caller.require_access(join.tournament)
        credentials = await self._services.identities.credentials(join.tournament, caller)
        # First, since `finished` may arrive before the reply does.
        self._unfinished.add(join.tournament)
        try:
            await self._services.tournaments.ask(
                join.tournament, Tournament.join, caller.name, join.role, credentials, join.wait
            )
        except Refusal as refusal:
            self._unfinished.discard(join.tournament)
            if refusal.code not in ("unavailable", "not_admitted"):
                log_event("join refused", bot=caller.name, reason=refusal.message)
            raise
        self._tournaments.add(join.tournament)

    async def _keep_joining(self, join: Join) -> None:
        """Aside, since the owner may be frozen or gone, and the bot's moves must not wait behind that."""
        while True:
            try:
                with suppress(StoreError):
                    return await self._join(join)
            except Refusal as refusal:
                if refusal.code != "unavailable":
                    return self.refuse(refusal)
            await asyncio.sleep(_RETRY_SECONDS)

    async def _sign_in(self, hello: Hello) -> None:
        if self._caller is not _NOBODY:
            raise Refusal("bad_message", f"you have already said hello, as {self._caller.name}")
        if hello.protocol != PROTOCOL:
            raise Refusal(
                "unsupported_protocol", f"this server speaks protocol {PROTOCOL}, not {hello.protocol}"
            )
        self._token = hello.token
        try:
            caller = await self._services.identities.sign_in(hello.name, hello.token)
            self._services.bots.check_may_replace(caller)
        except Refusal as refusal:
            self._token = ""
            bot = hello.name[: limits.NAME_LENGTH]
            log_event("sign-in refused", logging.WARNING, bot=bot, at=self._address, reason=refusal.message)
            raise
        self._caller, self.batch, name = caller, hello.batch, caller.name
        session, opened_at = self.presence.session, self.presence.opened_at
        max_matches = min(hello.max_matches, limits.MATCHES_PER_BOT)
        self.presence = Presence(name, session, max_matches, opened_at, caller.barred, hello.changes)
        self.send(Welcome(PROTOCOL, name))
        self._unsubscribe = self._services.bus.subscribe(topics.to_bot(name), self._deliver)
        self._services.bots.enter(self)
        log_event("bot connected", bot=name, at=self._address)

    def _require_hello(self) -> None:
        if self._caller is _NOBODY and self._token:
            # It did say hello, and `unauthorized` would make it give up.
            self.close(Refusal("unavailable", "the server's database is slow; try again"))
        elif self._caller is _NOBODY:
            self.close(Refusal("unauthorized", f"say hello within {limits.HELLO_SECONDS:g} seconds"))

    def _deliver(self, payload: bytes) -> None:
        tournament, is_finished, credit, array = topics.unpack_delivery(payload)
        if tournament in self.presence.barred:
            return
        self.send_array(array if self.presence.wants_changes else topics.without_changes(array))
        if is_finished:
            self._unfinished.discard(tournament)
        # Each turn excuses one late or repeated answer.
        excused = self._excused_stale_answers + credit
        self._excused_stale_answers = min(max(excused, 0), 2 * limits.MATCHES_PER_BOT)
        if excused < 0:
            self.allows(-excused)
