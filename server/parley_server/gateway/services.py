"""What every connection and route works with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from parley_protocol.plugins import Plugins
from parley_server.accounts.identities import Identities
from parley_server.accounts.roster import Roster
from parley_server.accounts.sessions import BotSessions
from parley_server.accounts.submissions import Submissions
from parley_server.bus import Bus
from parley_server.gateway.watch import Feeds
from parley_server.runtime.analyses import Analyses
from parley_server.runtime.house import HouseBots
from parley_server.runtime.node import Node
from parley_server.runtime.practices import Practices
from parley_server.runtime.tournaments import TournamentService
from parley_server.store import Store
from parley_server.telemetry.metrics import Metrics


class ClusterStatus(Protocol):
    @property
    def trouble(self) -> str | None: ...

    @property
    def size(self) -> int: ...


@dataclass
class Services:
    store: Store
    bus: Bus
    node: Node
    tournaments: TournamentService
    practices: Practices
    identities: Identities
    plugins: Plugins
    bots: BotSessions
    house: HouseBots
    feeds: Feeds
    metrics: Metrics
    public_url: str | None
    beyond_loopback: bool
    """Other machines can reach the server, directly or through a proxy."""
    upload_warning: Callable[[], str | None]
    cluster: ClusterStatus | None = None
    analyses: Analyses = field(default_factory=Analyses)

    def roster(self, tournament: str) -> Roster:
        return Roster(tournament, self.store, self.bus, self.tournaments, self.identities)

    def submissions(self, tournament: str) -> Submissions:
        return Submissions(tournament, self.store, self.tournaments)

    @property
    def trouble(self) -> str | None:
        """Why this node can't do its job just now."""
        return self.node.trouble or (self.cluster.trouble if self.cluster else None)
