"""Each entrant's mean at up to 64 moments of a tournament."""

from collections import defaultdict
from collections.abc import Callable, Collection

from parley_protocol.tournaments import Timeline
from parley_server.referee.matches.log import MatchLog
from parley_server.referee.standings.scoreboard import MAIN
from parley_server.referee.standings.tally import Tally
from parley_server.referee.state import TournamentState

_POINTS = 64


def sample(
    timeline: Timeline, played: int, names: Collection[str], mean_of: Callable[[str], float | None]
) -> None:
    """Add a point if one is due. When the timeline is full, its points move twice as far apart."""
    step = timeline.played[0] if timeline.played else max(1, len(names) // 2)
    if played % step:
        return
    for name in names:
        timeline.means.setdefault(name, [None] * len(timeline.played)).append(mean_of(name))
    timeline.played.append(played)
    if len(timeline.played) == _POINTS:
        timeline.played = timeline.played[1::2]
        timeline.means = {name: series[1::2] for name, series in timeline.means.items()}


class RedrawnTimeline:
    """The timeline as it would be if the host's rulings had held from the first match."""

    def __init__(self, state: TournamentState) -> None:
        self.timeline = Timeline()
        self.played = 0
        self._state = state
        self._names = list(state.active_entrants)
        self._disqualified = frozenset(state.disqualified)
        self._voided = frozenset(state.voided)
        self._totals: defaultdict[str, Tally] = defaultdict(Tally)

    def holds_for(self, state: TournamentState) -> bool:
        has_same_players = self._state.played_versions == state.played_versions
        is_ruled_alike = self._names == list(state.active_entrants) and self._voided == state.voided.keys()
        return has_same_players and is_ruled_alike

    def add(self, log: MatchLog) -> None:
        """Give it every finished match, in the order that they ended."""

        def total(name: str) -> Tally:
            return self._totals[self._state.player_in(name, log.number)]

        lineup = log.deal.lineup
        counts = log.number not in self._voided and self._disqualified.isdisjoint(lineup)
        if counts and log.deal.stage == MAIN and log.scores:
            for name, score in zip(lineup, log.scores.values(), strict=True):
                total(name).add(Tally.of_match(score, False, False, 0))
        self.played += 1
        sample(self.timeline, self.played, self._names, lambda name: total(name).mean)
