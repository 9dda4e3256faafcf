"""The referee of batches. It plays one match at a time among sync bots, and keeps no standings."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext

from parley_arena.entrants.entrant import Entrant
from parley_arena.runs.players import Players
from parley_protocol import limits
from parley_protocol.plugins import Plugins
from parley_server.referee.matches.live import LiveMatches
from parley_server.referee.matches.log import MatchLog, Play, Ticket
from parley_server.referee.matches.match import Match
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.presence import Availability, BotPresence, Presence
from parley_server.referee.state import TournamentState


def most_processes(entrants: Iterable[Entrant]) -> int:
    """In each, a bot plays one match at a time. It is 0 if one can't play in batches."""
    asked = [
        getattr(each.bot, "max_matches", limits.MATCHES_PER_BOT) if each.is_sync else 0 for each in entrants
    ]
    return max(0, min((each if isinstance(each, int) else 0 for each in asked), default=0))


class BatchReferee:
    def __init__(
        self,
        state: TournamentState,
        entrants: Iterable[Entrant],
        is_timed: bool,
        raise_errors: bool,
        around: Callable[[str], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        """Unless it `is_timed`, moves are recorded as taking no time. A bot runs inside `around(name)`."""
        self._state = state
        self._is_timed = is_timed
        self._around = around
        self._rulebook = rulebook = Rulebook(state, Plugins())
        self._presence = presence = BotPresence()
        availability = Availability(state, presence, False)
        self._matches = LiveMatches(state, rulebook, presence, availability, lambda match: None)
        self._players = Players(entrants, rulebook, state.settings.seed, raise_errors)

    def play(self, ticket: Ticket, played_before: Sequence[Play]) -> MatchLog | None:
        """None if the game can't deal it. Raises whatever a bot stops play with."""
        try:
            match = Match.dealt(self._rulebook, ticket, time.time())
        except Exception:
            # The tournament's own referee then meets the same error, and reports it.
            return None
        matches, players = self._matches, self._players
        for name in set(ticket.lineup) - players.takers.keys():
            players.seat(name)
            self._presence.update(Presence(name, name, 1, wants_changes=players.wants_changes(name)))
        players.repeats = {match.id: ticket.repeat * self._state.repeats_scenarios}
        self._read_clock()
        matches.open(match, played_before)
        while mail := matches.take_mail():
            for name, messages in mail.items():
                with self._around(name):
                    players.deliver(name, messages)
                if players.failure:
                    raise players.failure
                self._read_clock()
                for answer in players.answers.pop(name, ()):
                    matches.answer(name, answer)
        matches.take_journal()
        return match.log

    def close(self) -> None:
        self._players.close()

    def _read_clock(self) -> None:
        if self._is_timed:
            self._presence.now = time.monotonic()
