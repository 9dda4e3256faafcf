"""One node's part in a cluster. Its rule: clocks run only while there is fresh proof that all is well."""

import asyncio
import hmac
import logging
import secrets
import time

from parley_protocol.errors import Refusal
from parley_server.accounts.sessions import BotSessions
from parley_server.bus import Bus, topics
from parley_server.bus.nats import NatsBus
from parley_server.cluster.ownership import Ownership
from parley_server.cluster.peers import BEAT_SECONDS, Directory, Peers
from parley_server.referee.scheduling.presence import Presence
from parley_server.referee.tournament import Tournament
from parley_server.runtime.clock import PlayClock
from parley_server.runtime.node import Node
from parley_server.runtime.tournaments import TournamentService
from parley_server.store import Store, StoreError
from parley_server.store.postgres import PostgresStore
from parley_server.telemetry.logs import log_event

# The SDK takes up to 21 s to notice that its node has frozen.
STRANDED_SECONDS = 30.0
CUT_OFF_SECONDS = 10.0
_CLOCK_CREDIT_SECONDS = 3 * BEAT_SECONDS
_BUS_OVERDUE_SECONDS = 2.0
_CALM_BEATS = 5
_RETRY_SECONDS = 1.0


class ClusterMembership:
    def __init__(
        self,
        store: Store,
        bus: Bus,
        node: Node,
        tournaments: TournamentService,
        bots: BotSessions,
        clock: PlayClock,
        host_token: str,
    ) -> None:
        assert isinstance(store, PostgresStore) and isinstance(bus, NatsBus)
        self._bus = bus
        self._node = node
        self._bots = bots
        self._clock = clock
        self._directory = Directory(self._on_newest_connection)
        fingerprint = hmac.new(host_token.encode(), b"cluster", "sha256").hexdigest()
        self._peers = Peers(secrets.token_hex(4), fingerprint, self._directory, self._on_death)
        self._ownership = Ownership(store, bus, self._node, self._peers)
        self._echoed_at = time.monotonic()
        self._losses_seen = self._losses_mended = self._calm_beats = 0
        self._stranded: dict[str, float] = {}
        """Bots that lost their node, and until when the clocks wait for each."""
        self._bots_are_behind = asyncio.Event()
        self._has_left = False
        clock.stop_after(0, "cluster")
        bus.on_loss = self._peers.note_loss
        bus.subscribe(topics.HEARTBEATS, self._on_beat)
        bots.on_presence = self._on_local_presence
        tournaments.place = self._ownership.place

    @property
    def trouble(self) -> str | None:
        if not self._reaches_bus():
            return "this node can't reach NATS"
        return None if self._ownership.reaches_store else "this node has not renewed its leases in PostgreSQL"

    @property
    def size(self) -> int:
        return 1 + len(self._peers.loads)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._beat_forever())
            tasks.create_task(self._ownership.renew_forever(self._reaches_bus))
            tasks.create_task(self._catch_up_forever())
            await self._hear_the_others()
            if not self._peers.heard_another_token:
                tasks.create_task(self._ownership.take_over_forever())

    async def settle_in(self) -> None:
        await self._hear_the_others()
        if self._peers.heard_another_token:
            advice = "give every node the same PARLEY_HOST_TOKEN"
            raise Refusal("conflict", f"the other nodes have a different host token; {advice}")
        log_event("joined the cluster", node=self._peers.me, nodes=self.size)

    def leave(self) -> None:
        self._beat(leaving=True)
        self._has_left = True

    async def _hear_the_others(self) -> None:
        while self._peers.echoes < _CALM_BEATS:
            await asyncio.sleep(BEAT_SECONDS)

    def _reaches_bus(self) -> bool:
        return time.monotonic() - self._echoed_at < _BUS_OVERDUE_SECONDS

    def _beat(self, *, timed: bool = False, leaving: bool = False) -> None:
        if not self._has_left:
            beat = self._peers.next_beat(self._ownership.load, timed=timed, leaving=leaving)
            self._bus.publish(topics.HEARTBEATS, beat)

    async def _beat_forever(self) -> None:
        logged, beats_unanswered = None, 0
        while True:
            self._beat(timed=True)
            await asyncio.sleep(BEAT_SECONDS)
            # Counted, not timed: a node that was only frozen has no cause to send its bots away.
            beats_unanswered = 0 if self._reaches_bus() else beats_unanswered + 1
            self._turn_bots_away(beats_unanswered * BEAT_SECONDS >= CUT_OFF_SECONDS)
            if (trouble := self.trouble) != logged:
                log_event(trouble or "this node is back in touch", logging.WARNING)
                logged = trouble

    def _turn_bots_away(self, is_cut_off: bool) -> None:
        self._bots.turning_away = None
        if is_cut_off:
            self._bots.turning_away = Refusal("unavailable", "this node can't reach NATS; connect again")
            for session in self._bots.by_name.values():
                session.close(self._bots.turning_away)
            self._strand([*self._stranded, *self._bots.by_name])

    def _on_local_presence(self, presence: Presence) -> None:
        self._peers.note_presence(presence)
        self._enforce_newest(presence.name)
        self._beat()

    def _on_newest_connection(self, presence: Presence) -> None:
        self._node.on_presence(presence)
        self._enforce_newest(presence.name)

    def _enforce_newest(self, name: str) -> None:
        if newest := self._directory.newest(name):
            self._bots.replace(newest)

    def _on_death(self, node: str, bots: list[str]) -> None:
        log_event("a node has gone", logging.WARNING, node=node, bots=len(bots))
        self._strand(bots)

    def _strand(self, names: list[str]) -> None:
        self._stranded |= dict.fromkeys(names, time.monotonic() + STRANDED_SECONDS)

    def _on_beat(self, payload: bytes) -> None:
        echoes = self._peers.echoes
        self._peers.hear(payload)
        if self._peers.echoes > echoes:
            self._echoed_at = time.monotonic()
            self._review_health()

    def _review_health(self) -> None:
        losses = self._peers.losses
        self._calm_beats = self._calm_beats + 1 if losses == self._losses_seen else 0
        self._losses_seen = losses
        if not (self._peers.all_punctual and self._ownership.reaches_store):
            return
        if losses != self._losses_mended:
            # Outages come as a flurry of losses, and one mending at its end is enough.
            if self._calm_beats < _CALM_BEATS:
                return
            self._losses_mended = losses
            self._node.amend_all(Tournament.restart_clocks)
            self._bots_are_behind.set()
        if not (self._stranded and self._awaits_stranded_bots()):
            self._clock.stop_after(_CLOCK_CREDIT_SECONDS, "cluster")

    def _awaits_stranded_bots(self) -> bool:
        now, referee = time.monotonic(), self._node.referee
        self._stranded = {
            name: until
            for name, until in self._stranded.items()
            if until > now and not self._directory.newest(name)
        }
        return any(
            not self._stranded.keys().isdisjoint(tournament.schedule.players)
            for tournament in referee.tournaments.values()
            if tournament.state.status == "running"
        ) or any(referee.presence.playing[name] for name in self._stranded)

    async def _catch_up_forever(self) -> None:
        while True:
            await self._bots_are_behind.wait()
            self._bots_are_behind.clear()
            sessions = list(self._bots.by_name.values())
            while sessions:
                try:
                    if not sessions[-1].closing:
                        await sessions[-1].catch_up()
                    sessions.pop()
                except (Refusal, StoreError):
                    sessions.insert(0, sessions.pop())
                    await asyncio.sleep(_RETRY_SECONDS)
