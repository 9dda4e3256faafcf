"""Heartbeats: who else is there, which bots they have, and whether any message went missing.

Silence is counted in this node's own beats as they come back from the bus. So a node that is frozen or cut
off never takes the others for dead.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from parley_server.referee.scheduling.presence import Presence

BEAT_SECONDS = 0.1
BEATS_UNTIL_DEAD = 40
_BEATS_UNTIL_LATE = 3


class Directory:
    """Which bot is connected where. Every node keeps its own copy, and reaches the same verdicts."""

    def __init__(self, on_change: Callable[[Presence], None]) -> None:
        """`on_change` hears of a name's newest connection, and of the end of its last."""
        self._on_change = on_change
        self._by_node: dict[str, dict[str, Presence]] = {}
        self._newest: dict[str, Presence] = {}

    def on_node(self, node: str) -> list[Presence]:
        return list(self._by_node.get(node, {}).values())

    def newest(self, name: str) -> Presence | None:
        return self._newest.get(name)

    def update(self, node: str, changes: Sequence[Presence], whole: bool = False) -> None:
        """With `whole`, these are all of the node's bots."""
        earlier = self._by_node.pop(node, {}) if whole else {}
        for presence in changes:
            bots = self._by_node.setdefault(node, {})
            if presence.max_matches:
                bots[presence.name] = presence
            else:
                bots.pop(presence.name, None)
        for name in (*earlier, *(presence.name for presence in changes)):
            self._review(name)

    def _review(self, name: str) -> None:
        connections = [bots[name] for bots in self._by_node.values() if name in bots]
        if connections:
            newest = max(connections, key=_precedence)
            if newest != self._newest.get(name):
                self._newest[name] = newest
                self._on_change(newest)
        elif ended := self._newest.pop(name, None):
            self._on_change(Presence(name, ended.session))


def _precedence(connection: Presence) -> tuple[int, float, str]:
    """No revoked token takes the name from one that wasn't."""
    return -len(connection.barred), connection.opened_at, connection.session


class Beat(Struct, omit_defaults=True):
    node: str
    serial: int
    fingerprint: str
    """Of the host token."""
    load: int
    bots: list[Presence]
    """What has changed since the last beat, or with `whole`, everyone."""
    whole: bool = False
    timed: bool = False
    """Sent by the timer, rather than early because there was news."""
    puzzled: bool = False
    """The sender may have missed something, and wants everyone's whole list."""
    leaving: bool = False


@dataclass
class _Peer:
    serial: int
    load: int
    silence: int = 0


class Peers:
    """No I/O and no clock: beats go in, and beats come out."""

    def __init__(
        self, me: str, fingerprint: str, directory: Directory, on_death: Callable[[str, list[str]], None]
    ) -> None:
        """`on_death` is given a node and the bots that were on it."""
        self.me = me
        self.echoes = 0
        """How many of our timed beats have come back."""
        self.losses = 0
        """Grows whenever a message may have been lost, anywhere in the cluster."""
        self.heard_another_token = False
        self._fingerprint = fingerprint
        self._directory = directory
        self._on_death = on_death
        self._others: dict[str, _Peer] = {}
        self._serial = 0
        self._news: list[Presence] = []
        self._puzzled = self._owes_whole_list = True

    @property
    def all_punctual(self) -> bool:
        return all(peer.silence < _BEATS_UNTIL_LATE for peer in self._others.values())

    @property
    def loads(self) -> dict[str, int]:
        """Of the other nodes, leaving out any that is late."""
        return {node: peer.load for node, peer in self._others.items() if peer.silence < _BEATS_UNTIL_LATE}

    def note_load(self, node: str, load: int) -> None:
        if node in self._others:
            self._others[node].load = load

    def note_presence(self, presence: Presence) -> None:
        self._news.append(presence)
        self._directory.update(self.me, [presence])

    def note_loss(self) -> None:
        self.losses += 1
        self._puzzled = True

    def next_beat(self, load: int, *, timed: bool = False, leaving: bool = False) -> bytes:
        self._serial += 1
        whole = self._puzzled or self._owes_whole_list
        bots = self._directory.on_node(self.me) if whole else self._news
        beat = Beat(
            self.me, self._serial, self._fingerprint, load, bots, whole, timed, self._puzzled, leaving
        )
        self._news, self._puzzled, self._owes_whole_list = [], False, False
        return msgspec.json.encode(beat)

    def hear(self, payload: bytes) -> None:
        beat = msgspec.json.decode(payload, type=Beat)
        if beat.fingerprint != self._fingerprint:
            self.heard_another_token = True
        elif beat.node == self.me:
            if beat.timed:
                self._count_silence()
        elif beat.leaving:
            self._bury(beat.node)
        else:
            self._hear_from_another(beat)

    def _hear_from_another(self, beat: Beat) -> None:
        known = self._others.get(beat.node)
        self._others[beat.node] = _Peer(beat.serial, beat.load)
        if beat.puzzled:
            self.losses += 1
            self._owes_whole_list = True
        elif known is None or beat.serial != known.serial + 1:
            self.note_loss()
        self._directory.update(beat.node, beat.bots, beat.whole)

    def _count_silence(self) -> None:
        self.echoes += 1
        for node, peer in list(self._others.items()):
            peer.silence += 1
            if peer.silence >= BEATS_UNTIL_DEAD:
                self._bury(node)

    def _bury(self, node: str) -> None:
        if self._others.pop(node, None):
            self.losses += 1
            names = [presence.name for presence in self._directory.on_node(node)]
            self._directory.update(node, [], whole=True)
            self._on_death(node, names)
