"""What all of a referee's tournaments share: the time, and which bots have room for a match."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import inf

_UNANSWERED_MATCHES_TO_COUNT_AS_GONE = 3


@dataclass(slots=True)
class BotStatus:
    session: str | None = None
    max_matches: int = 0
    playing: int = 0
    unanswered_matches: int = 0
    gone_since: float | None = -inf
    """When it disconnected or stopped answering. None while it is here."""


class BotPresence:
    def __init__(self) -> None:
        self.now = 0.0
        """Seconds of playing time. It never goes back, and stands still while the server is at fault."""
        self.wall = 0.0
        self.bots: defaultdict[str, BotStatus] = defaultdict(BotStatus)
        self.free: set[str] = set()
        self.freed: dict[str, None] = {}
        """Who has gained room since the last round of dealing, in order."""

    def is_connected(self, name: str) -> bool:
        return self.bots[name].session is not None

    def is_here(self, name: str) -> bool:
        return self.bots[name].gone_since is None

    def connect(self, name: str, session: str, max_matches: int) -> None:
        bot = self.bots[name]
        bot.session, bot.max_matches = session, max_matches
        self.heard_from(name)
        self._review(name)

    def disconnect(self, name: str, session: str) -> None:
        if self.bots[name].session == session:
            self.bots[name].session = None
            self._mark_gone(name)

    def heard_from(self, name: str) -> None:
        bot = self.bots[name]
        bot.unanswered_matches = 0
        if bot.gone_since is not None and bot.session is not None:
            bot.gone_since = None
            self._review(name)

    def left_unanswered(self, name: str) -> None:
        """A bot that hangs would otherwise cost every one of its matches two full timeouts."""
        self.bots[name].unanswered_matches += 1
        if self.bots[name].unanswered_matches >= _UNANSWERED_MATCHES_TO_COUNT_AS_GONE:
            self._mark_gone(name)

    def occupy(self, lineup: Iterable[str], matches: int) -> None:
        """Count a match that starts (1) or ends (-1) against each of its bots."""
        for name in dict.fromkeys(lineup):
            self.bots[name].playing += matches
            self._review(name)

    def _mark_gone(self, name: str) -> None:
        if self.is_here(name):
            self.bots[name].gone_since = self.now
            self._review(name)

    def _review(self, name: str) -> None:
        bot = self.bots[name]
        if bot.gone_since is not None or bot.playing >= bot.max_matches:
            self.free.discard(name)
        elif name not in self.free:
            self.free.add(name)
            self.freed[name] = None
