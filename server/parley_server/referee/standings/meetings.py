"""How each entrant has scored against each other one, kept up as matches end."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from parley_protocol import Meeting
from parley_protocol.tournaments import HeadToHead
from parley_server.referee.matches.log import Lineup
from parley_server.referee.standings.tally import Tally
from parley_server.referee.state import name_of_player


class PairResults:
    """What it works out from all the pairs is kept until `refresh`."""

    def __init__(self, correct: Callable[[list[Meeting]], Mapping[str, float]]) -> None:
        self.changes = 0
        """How many results it has taken since the last `refresh`."""
        self._correct = correct
        self._tallies: defaultdict[str, defaultdict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
        self._meetings: defaultdict[str, dict[str, Meeting]] = defaultdict(dict)
        self._corrections: Mapping[str, float] | None = None
        self._grid: tuple[list[str], HeadToHead] | None = None

    def add(self, lineup: Lineup, name: str, tally: Tally, sign: int) -> None:
        """Count one seat's results against everyone else in the lineup, or with -1 take them out."""
        self.changes += 1
        for opponent in set(lineup) - {name}:
            total = self._tallies[name][opponent]
            total.add(tally, sign)
            if (mean := total.mean) is None:
                self._meetings[name].pop(opponent, None)
            else:
                played = total.matches - total.forfeits
                played_mean = total.mean_without_forfeits if total.forfeits else mean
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
            self._corrections = self._correct(meetings)
        return self._corrections

    def grid(self, players: list[str]) -> HeadToHead:
        if self._grid is None or self._grid[0] != players:
            rows = [list(map(self._meetings[player].get, players)) for player in players]
            means = [[meeting.mean if meeting else None for meeting in row] for row in rows]
            matches = [[meeting.matches if meeting else 0 for meeting in row] for row in rows]
            self._grid = players, HeadToHead(list(map(name_of_player, players)), means, matches)
        return self._grid[1]
