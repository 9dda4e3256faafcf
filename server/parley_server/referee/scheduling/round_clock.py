"""How long the current round has been played."""

from parley_server.referee.scheduling.presence import BotPresence

# The most that a restart of the server gives back to a round.
_SECONDS_BETWEEN_SAVES = 10


class RoundClock:
    """It counts playing time, so neither a pause nor an outage takes any from a round."""

    def __init__(self, presence: BotPresence, used: float) -> None:
        self._presence = presence
        self._used_before = self._saved = used
        self._running_since: float | None = None

    @property
    def used(self) -> float:
        since = self._running_since
        return self._used_before + (0 if since is None else self._presence.now - since)

    @property
    def is_due_to_be_saved(self) -> bool:
        return self.used - self._saved >= _SECONDS_BETWEEN_SAVES

    def to_save(self) -> float:
        self._saved = self.used
        return self._saved

    def set_running(self, is_running: bool) -> None:
        self._used_before = self.used
        self._running_since = self._presence.now if is_running else None

    def reset(self) -> None:
        self.set_running(self._running_since is not None)
        self._used_before = 0
