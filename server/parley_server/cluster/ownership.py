"""Keeping this node's leases, and finding an owner for each tournament that has none."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from parley_protocol.errors import Refusal
from parley_server.bus import Bus, NoResponder, topics
from parley_server.cluster.peers import Peers
from parley_server.runtime.node import Node
from parley_server.store import StoreError
from parley_server.store.postgres import PostgresStore

_RENEWAL_SECONDS = 1.0
_OVERDUE_SECONDS = 2.5
_SWEEP_SECONDS = 0.5
# After an outage every lease has run out, and the owners get the first chance to renew theirs.
_RENEWALS_BEFORE_TAKING_OVER = 3


class Ownership:
    def __init__(self, store: PostgresStore, bus: Bus, node: Node, peers: Peers) -> None:
        self._store = store
        self._bus = bus
        self._node = node
        self._peers = peers
        self._renewed_at = time.monotonic()
        self._renewals_in_a_row = _RENEWALS_BEFORE_TAKING_OVER
        self._unplayable: set[str] = set()
        bus.serve(topics.adoptions(peers.me), self._on_asked_to_adopt)

    @property
    def reaches_store(self) -> bool:
        return self._renewals_in_a_row > 0 and time.monotonic() - self._renewed_at < _OVERDUE_SECONDS

    @property
    def load(self) -> int:
        return sum(each.state.status != "finished" for each in self._node.referee.tournaments.values())

    async def place(self, tournament: str) -> None:
        """On the node with the fewest tournaments, or failing that, here."""
        loads = self._peers.loads | {self._peers.me: self.load}
        idlest = min(loads, key=lambda node: (loads[node], node))
        if idlest != self._peers.me:
            with suppress(NoResponder, Refusal):
                if load := await self._bus.request(topics.adoptions(idlest), tournament.encode()):
                    self._peers.note_load(idlest, int(load))
                    return
        await self._node.adopt(tournament)

    async def renew_forever(self, reaches_bus: Callable[[], bool]) -> None:
        """A node that is cut off from the bus lets its leases run out, for a node that isn't."""
        while True:
            try:
                if reaches_bus():
                    await self._renew()
            except StoreError:
                self._renewals_in_a_row = 0
            await asyncio.sleep(_RENEWAL_SECONDS)

    async def take_over_forever(self) -> None:
        while True:
            if self.reaches_store and self._renewals_in_a_row >= _RENEWALS_BEFORE_TAKING_OVER:
                with suppress(StoreError):
                    await self._take_over()
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _renew(self) -> None:
        self._node.recheck_ownership(await self._store.renew())
        if not self.reaches_store:
            # In the meantime we may have turned moves away, or sent turns that a new owner had overtaken.
            self._peers.note_loss()
            self._renewals_in_a_row = 0
        self._renewals_in_a_row += 1
        self._renewed_at = time.monotonic()

    async def _take_over(self) -> None:
        for tournament in await self._store.unowned():
            try:
                if tournament not in self._unplayable:
                    await self.place(tournament)
            except Refusal:
                self._unplayable.add(tournament)

    async def _on_asked_to_adopt(self, tournament: bytes) -> bytes:
        """The reply is this node's new load, or nothing if it can't."""
        try:
            await self._node.adopt(tournament.decode())
        except (Refusal, StoreError):
            return b""
        self._node.start_house_bots()
        return b"%d" % self.load
