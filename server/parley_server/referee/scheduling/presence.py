"""Who is connected to a referee, which bots can take a match, and which have been away for too long."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from math import inf

from msgspec import Struct

from parley_protocol.names import is_house
from parley_protocol.rosters import Obstacle
from parley_protocol.tournaments import Status
from parley_server.referee.state import HostedEntry, TournamentState

# A bot that hangs would otherwise cost every one of its matches two full timeouts.
_UNANSWERED_MATCHES_TO_COUNT_AS_AWAY = 3
_HOUSE_START_SECONDS = 60
_HOUSE_MATCHES_PER_PRACTICE = 32
_WORKER_SILENCE_SECONDS = 5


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
    """What all of a referee's tournaments share: the time, who is connected, and how busy each bot is."""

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


class Availability:
    """Nothing that a bot does in another tournament can keep it out of this one, or excuse it here."""

    def __init__(self, state: TournamentState, presence: BotPresence, is_ladder: bool) -> None:
        self._is_ladder = is_ladder
        self._state = state
        self._id = state.settings.id
        self._is_practice = state.kind != "tournament"
        self._presence = presence
        self._playing = Counter[str]()
        self._unanswered = Counter[str]()
        self._away_since: dict[str, float] = {}
        self._overdue: set[str] = set()
        self._last_match_ended = presence.now
        self._worker_heard_at = -inf
        self._worker_obstacles: dict[str, Obstacle | None] = {}
        """By kind of entry."""
        self._named_for: Mapping[str, HostedEntry] | None = None
        self._names: dict[str, str] = {}

    def bot(self, name: str) -> Presence | None:
        return self._presence.connected.get(self._state.connection_of(name))

    def name_on(self, connection: str) -> str:
        """The entrant that a connection plays for."""
        state = self._state
        if self._named_for is not state.hosted:
            self._named_for, self._names = state.hosted, {state.connection_of(n): n for n in state.hosted}
        return self._names.get(connection, connection)

    def is_playing(self, name: str) -> bool:
        return self._playing[name] > 0

    def is_connected(self, name: str) -> bool:
        bot = self.bot(name)
        return bot is not None and self._id not in bot.barred

    def is_here(self, name: str) -> bool:
        """Connected, and answering."""
        return self.is_connected(name) and self._unanswered[name] < _UNANSWERED_MATCHES_TO_COUNT_AS_AWAY

    def anyone_here(self) -> bool:
        return any(self.is_here(name) for name in self._state.entrants if not is_house(name))

    def most_are_idle(self) -> bool:
        here = [name for name in self._state.entrants if self.is_here(name)]
        return 2 * sum(not self._playing[name] for name in here) > len(here)

    @property
    def _seats_absentees(self) -> bool:
        """In a round of people, whoever seems to be away has most likely only locked their phone."""
        return self._state.settings.people and bool(self._state.rounds)

    def has_room(self, name: str) -> bool:
        if self._seats_absentees:
            return True
        # In a ladder, a bot that could play more at once would get more of the deals.
        if not self.is_here(name) or (self._is_ladder and self._playing[name]):
            return False
        bot = self._presence.connected[self._state.connection_of(name)]
        if is_house(name):
            # Everyone shares it, so each tournament gets room of its own.
            most = min(bot.max_matches, _HOUSE_MATCHES_PER_PRACTICE) if self._is_practice else bot.max_matches
            return self._playing[name] < most
        playing = self._presence.playing[bot.name]
        if self._is_practice:
            return playing < bot.max_matches
        is_overdue = name in self._overdue and not self._playing[name]
        return is_overdue or playing - self._presence.practising[bot.name] < bot.max_matches

    def occupy(self, lineup: Iterable[str], matches: int) -> None:
        """Count a match that starts (1) or ends (-1) against each of its bots."""
        for name in dict.fromkeys(lineup):
            self._playing[name] += matches
            self._presence.occupy(self._state.connection_of(name), matches, self._is_practice)
        if matches < 0:
            self._last_match_ended = self._presence.now

    def heard_from(self, name: str) -> None:
        if self._unanswered.pop(name, 0):
            self._presence.freed[name] = None

    def left_unanswered(self, name: str) -> None:
        was_here = self.is_here(name)
        self._unanswered[name] += 1
        if was_here and not self.is_here(name):
            self.start_waiting_for(name)

    def start_waiting_for(self, name: str) -> None:
        """The bot is leaving, or has just been admitted."""
        if name in self._state.entrants or is_house(name):
            self._away_since[name] = self._presence.now

    def hear_from_worker(self, for_prompts: Obstacle | None, runs_uploads: bool) -> Status:
        self._worker_heard_at = self._presence.now
        self._worker_obstacles = {"prompt": for_prompts, "upload": None if runs_uploads else "no worker"}
        return self._state.status

    def obstacle(self, name: str) -> Obstacle | None:
        """What keeps the name from playing here, other than its own bot."""
        state, bot = self._state, self.bot(name)
        # An own bot plays on in a ladder while its author's first upload has not taken over.
        entry = state.entry_of(name) if name in state.hosted or not self.is_here(name) else None
        if entry is None:
            return "old token" if bot and self._id in bot.barred else None
        verdict = entry.trial.verdict if entry.trial else None
        if verdict == "cannot start":
            return verdict
        if state.status == "finished" and name in state.entrants:
            return None
        if self._presence.now - self._worker_heard_at > _WORKER_SILENCE_SECONDS:
            return "no worker"
        if obstacle := self._worker_obstacles.get(entry.kind):
            return obstacle
        if entry.kind == "upload" and not verdict:
            return "on trial"
        if name in state.hosted and state.status != "open" and not self.is_here(name):
            return "no worker"
        return "loses turns" if verdict == "loses turns" else None

    def seconds_away(self, name: str, awake_since: float) -> float | None:
        if self.is_here(name):
            return None
        return self._presence.now - max(self._away_since.get(name, -inf), awake_since)

    def long_gone(self, names: Iterable[str], awake_since: float) -> list[str]:
        if self._seats_absentees:
            return []
        # When everyone is away at once, the fault is more likely the host's network than theirs.
        patience = self._state.settings.grace_seconds * (1 if self.anyone_here() else 10)
        return [
            name
            for name in names
            if (away := self.seconds_away(name, awake_since)) is not None
            and away >= patience + _HOUSE_START_SECONDS * is_house(name)
            and not self._state.is_awaited(name)
        ]

    def stop_waiting_for_room(self, names: Iterable[str], awake_since: float) -> None:
        """Call while nothing is in play. A bot that stays busy elsewhere is dealt one match at a time."""
        idle = self._presence.now - max(self._last_match_ended, awake_since)
        if not self._is_practice and idle >= self._state.settings.grace_seconds:
            for name in names:
                if self.is_here(name) and not self.has_room(name):
                    self._overdue.add(name)
                    self._presence.freed[name] = None
