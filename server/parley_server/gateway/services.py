"""A server's options, and the parts that every connection and route works with."""

import ipaddress
import ssl
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from parley_protocol.plugins import Plugins
from parley_server.accounts.identities import Identities
from parley_server.accounts.roster import Roster
from parley_server.accounts.sessions import BotSessions
from parley_server.accounts.submissions import Submissions
from parley_server.bus import Bus
from parley_server.runtime.clock import PlayClock
from parley_server.runtime.house import Describe, HouseBots
from parley_server.runtime.node import Node
from parley_server.runtime.practices import Practices
from parley_server.runtime.tournaments import TournamentService
from parley_server.store import Store
from parley_server.telemetry.metrics import Metrics

if TYPE_CHECKING:
    from parley_server.cluster.membership import ClusterMembership
    from parley_server.gateway.routing import Router
    from parley_server.gateway.watch import Feed

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


@dataclass(kw_only=True)
class Options:
    db: str
    host_token: str
    host: str = "127.0.0.1"
    port: int = 0
    bus: str | None = None
    tls: ssl.SSLContext | None = None
    public_url: str | None = None
    """How others reach the server, when that is through a proxy or by a name."""
    plugins: Plugins = field(default_factory=Plugins)
    clock: PlayClock = field(default_factory=PlayClock)
    start_house_bot: Callable[[str, str], None] = lambda url, bot: None
    """Given the server's URL and a house bot's name, gets that bot to connect. Called until it has."""
    describe_house_bot: Describe | None = None
    upload_warning: Callable[[], str | None] = lambda: None
    """Why the server's own worker can't run uploads. It may take a second."""
    routers: Sequence["Router"] = ()
    """Routes that need something from the layers above."""


class Services:
    def __init__(self, options: Options, store: Store, bus: Bus, url: str, is_loopback: bool) -> None:
        """`url` is where house bots connect."""
        self.store = store
        self.bus = bus
        self.plugins = plugins = options.plugins
        self.public_url = options.public_url
        self.upload_warning = options.upload_warning
        self.beyond_loopback = options.public_url is not None or not is_loopback
        """Other machines can reach the server, directly or through a proxy."""
        self.metrics = Metrics()
        start_house_bot = partial(options.start_house_bot, url)
        self.node = Node(store, bus, plugins, options.clock, self.metrics, start_house_bot)
        self.house = HouseBots(plugins, options.describe_house_bot)
        self.tournaments = TournamentService(store, bus, self.node, plugins, self.house)
        self.practices = Practices(store, self.tournaments, self.node.referee, plugins, self.house)
        self.identities = Identities(store, options.host_token)
        self.bots = BotSessions(bus, self.node.on_presence)
        self.feeds: dict[str | None, Feed] = {}
        """By the tournament, for as long as anyone watches it."""
        self.sockets: Counter[str] = Counter()
        self.cluster: ClusterMembership | None = None

    def roster(self, tournament: str) -> Roster:
        return Roster(tournament, self.store, self.bus, self.tournaments, self.identities)

    def submissions(self, tournament: str) -> Submissions:
        return Submissions(tournament, self.store)

    @property
    def trouble(self) -> str | None:
        """Why this node can't do its job just now."""
        return self.node.trouble or (self.cluster.trouble if self.cluster else None)

    def is_foreign_page(self, connection: HTTPConnection) -> bool:
        origin = connection.headers.get("origin")
        if origin is None or origin == self.public_url:
            return False
        if origin.partition("://")[2] != connection.headers.get("host"):
            return True
        # A foreign site can point its own name at 127.0.0.1, and its pages then look like ours.
        return not self.beyond_loopback and not _names_this_machine(origin)

    def is_outsider(self, connection: HTTPConnection) -> bool:
        """The caller may be someone other than the host, and so must not spend the host's key."""
        is_proxied = any(header in connection.headers for header in _PROXY_HEADERS)
        return self.beyond_loopback or is_proxied or self.is_foreign_page(connection)


def _names_this_machine(origin: str) -> bool:
    try:
        host = urlsplit(origin).hostname or ""
        return host.rpartition(".")[2] == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
