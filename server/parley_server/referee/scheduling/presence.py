"""What all of a referee's tournaments share: the time, who is connected, and how busy each bot is."""

from collections import defaultdict

from msgspec import Struct


class Presence(Struct, array_like=True, frozen=True):
    """A bot connected, or with no `max_matches`, that connection ended."""

    name: str
    session: str
    max_matches: int = 0
    opened_at: float = 0
    barred: frozenset[str] = frozenset()
    """Tournaments whose host has revoked or replaced the name's token, and that take no other."""
    wants_changes: bool = False


class BotPresence:
    def __init__(self) -> None:
        self.now = 0.0
        """Seconds of playing time. It never goes back, and stands still while the server is at fault."""
        self.wall = 0.0
        self.connected: dict[str, Presence] = {}
        self.playing = defaultdict[str, int](int)
        self.practising = defaultdict[str, int](int)
        """Those of `playing` that belong to no listed tournament."""
        self.freed: dict[str, None] = {}
        """Who may have gained room since the last round of dealing, in order."""

    def update(self, bot: Presence) -> None:
        if bot.max_matches:
            self.connected[bot.name], self.freed[bot.name] = bot, None
        else:
            del self.connected[bot.name]

    def occupy(self, name: str, matches: int, practice: bool) -> None:
        """Count a match that starts (1) or ends (-1)."""
        self.playing[name] += matches
        self.practising[name] += matches * practice
        if matches < 0:
            self.freed[name] = None
