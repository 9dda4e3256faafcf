"""How each entrant has scored against each other one, kept up as matches end."""

from collections import defaultdict
from collections.abc import Mapping

from parley_protocol import Format, Meeting
from parley_protocol.tournaments import HeadToHead
from parley_server.referee.matches.log import Lineup
from parley_server.referee.standings.tally import Tally
from parley_server.referee.state import TournamentState


class PairResults:
    """What it works out from all the pairs is kept until `refresh`."""

    def __init__(self, pairer: Format, state: TournamentState, has_two_seats: bool) -> None:
        self.changes = 0
        """How many results it has taken since the last `refresh`."""
        self._format = pairer
        self._state = state
        self._can_be_evened = has_two_seats and not pairer.in_rounds and state.ranking.allows_for_absence
        self._tallies: defaultdict[str, defaultdict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
        self._meetings: defaultdict[str, dict[str, Meeting]] = defaultdict(dict)
        self._corrections: Mapping[str, float] | None = None
        self._grid: HeadToHead | None = None
        self._versions = state.played_versions

    def add(self, lineup: Lineup, name: str, tally: Tally, sign: int) -> None:
        """Count one seat's results against everyone else in the lineup, or with -1 take them out."""
        self.changes += 1
        for opponent in set(lineup) - {name}:
            total = self._tallies[name][opponent]
            total.add(tally, sign)
            if (mean := total.mean) is None:
                self._meetings[name].pop(opponent, None)
            else:
                played, played_mean = total.matches, mean
                if total.forfeits and self._state.ranking.allows_for_absence:
                    rest = total.without_forfeits()
                    played, played_mean = rest.matches, rest.mean or 0
                self._meetings[name][opponent] = Meeting(
                    name, opponent, total.matches, mean, played, played_mean
                )

    def refresh(self) -> None:
        self.changes, self._corrections, self._grid = 0, None, None

    @property
    def is_worked_out(self) -> bool:
        return self._corrections is not None

    @property
    def corrections(self) -> Mapping[str, float]:
        if self._corrections is None:
            meetings = [meeting for row in self._meetings.values() for meeting in row.values()]
            self._corrections = self._format.corrections(meetings) or self._evened(meetings)
        return self._corrections

    def _evened(self, meetings: list[Meeting]) -> Mapping[str, float]:
        entrants = len({each.name for each in meetings})
        is_even = len(meetings) == entrants * (entrants - 1) and len({each.matches for each in meetings}) < 2
        if is_even or not self._can_be_evened:
            return {}
        # Here, so that a complete round robin doesn't wait for numpy.
        from parley_server.referee.standings.corrections import for_the_opponents_due

        return for_the_opponents_due(meetings)

    def grid(self, names: list[str]) -> HeadToHead:
        if self._grid is None or (self._grid.names, self._versions) != (names, self._state.played_versions):
            self._versions = self._state.played_versions
            players = list(map(self._state.player_in, names))
            rows = [list(map(self._meetings[player].get, players)) for player in players]
            self._grid = HeadToHead(
                names,
                means=[[meeting.mean if meeting else None for meeting in row] for row in rows],
                matches=[[meeting.matches if meeting else 0 for meeting in row] for row in rows],
            )
        return self._grid
