"""What all of a referee's tournaments share: the time, who is connected, and how busy each bot is."""

from collections import defaultdict
from dataclasses import dataclass

from msgspec import Struct


class Scope(Struct, array_like=True, frozen=True):
    """Where a connection may play, which its token decides."""

    barred: frozenset[str] = frozenset()
    """Tournaments whose host has revoked or replaced the name's token, and that take no other."""

    def covers(self, tournament: str) -> bool:
        return tournament not in self.barred


ANYWHERE = Scope()


@dataclass(slots=True)
class BotStatus:
    session: str | None = None
    scope: Scope = ANYWHERE
    max_matches: int = 0
    wants_changes: bool = False
    playing: int = 0
    practising: int = 0
    """Those of `playing` that belong to no listed tournament."""


class BotPresence:
    def __init__(self) -> None:
        self.now = 0.0
        """Seconds of playing time. It never goes back, and stands still while the server is at fault."""
        self.wall = 0.0
        self.bots: defaultdict[str, BotStatus] = defaultdict(BotStatus)
        self.freed: dict[str, None] = {}
        """Who may have gained room since the last round of dealing, in order."""

    def is_connected(self, name: str) -> bool:
        return self.bots[name].session is not None

    def connect(self, name: str, session: str, max_matches: int, scope: Scope, wants_changes: bool) -> None:
        bot = self.bots[name]
        bot.session, bot.scope = session, scope
        bot.max_matches, bot.wants_changes = max_matches, wants_changes
        self.freed[name] = None

    def disconnect(self, name: str) -> None:
        self.bots[name].session = None

    def occupy(self, name: str, matches: int, practice: bool) -> None:
        """Count a match that starts (1) or ends (-1)."""
        bot = self.bots[name]
        bot.playing += matches
        bot.practising += matches * practice
        if matches < 0:
            self.freed[name] = None
