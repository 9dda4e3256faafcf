"""What every connection and route works with."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from parley_protocol.plugins import Plugins
from parley_server.arena import Arena
from parley_server.bus import Bus
from parley_server.identities import Identities
from parley_server.metrics import Metrics
from parley_server.node import Node
from parley_server.store import Store

if TYPE_CHECKING:
    from parley_server.cluster.member import Member
    from parley_server.gateway.sessions import BotSessions
    from parley_server.gateway.watch import Feeds


@dataclass
class Services:
    store: Store
    bus: Bus
    node: Node
    arena: Arena
    identities: Identities
    plugins: Plugins
    bots: "BotSessions"
    feeds: "Feeds"
    metrics: Metrics
    public_url: str | None
    beyond_loopback: bool
    """Other machines can reach the server, directly or through a proxy."""
    cluster: "Member | None" = None

    @property
    def trouble(self) -> str | None:
        """Why this node can't do its job just now."""
        return self.node.trouble or (self.cluster.trouble if self.cluster else None)
