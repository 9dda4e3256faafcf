"""How each entrant has scored against each other one. Worked out only when asked for."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from parley_protocol import Format, Meeting
from parley_protocol.tournaments import HeadToHead
from parley_server.referee.log import Lineup
from parley_server.referee.tally import Tally

Results = Iterable[tuple[Lineup, Sequence[Tally]]]


class PairResults:
    def __init__(self, results: Callable[[], Results], pairer: Format) -> None:
        self._results = results
        self._format = pairer
        self._grid: HeadToHead | None = None

    @cached_property
    def corrections(self) -> Mapping[str, float]:
        # A generator, so that a format that corrects nothing pays nothing.
        def meetings() -> Iterator[Meeting]:
            yield from self._meetings.values()

        return self._format.corrections(meetings())

    def grid(self, names: list[str]) -> HeadToHead:
        if self._grid is None or self._grid.names != names:
            rows = [[self._meetings.get((name, opponent)) for opponent in names] for name in names]
            self._grid = HeadToHead(
                names,
                means=[[meeting.mean if meeting else None for meeting in row] for row in rows],
                matches=[[meeting.matches if meeting else 0 for meeting in row] for row in rows],
            )
        return self._grid

    @cached_property
    def _meetings(self) -> dict[tuple[str, str], Meeting]:
        against: defaultdict[tuple[str, str], Tally] = defaultdict(Tally)
        for lineup, tallies in self._results():
            for name, tally in zip(lineup, tallies, strict=True):
                for opponent in set(lineup) - {name}:
                    against[name, opponent].add(tally)
        return {
            pair: Meeting(*pair, tally.matches, mean)
            for pair, tally in against.items()
            if (mean := tally.mean) is not None
        }
