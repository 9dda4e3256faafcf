"""The sums behind each row's interval. They are integers, so the order of matches can't change a digit."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from math import fsum

from parley_protocol.helpers.stats import Sample, Spread, can_stratify, residual_margin
from parley_server.referee.matches.log import Lineup
from parley_server.referee.standings.tally import UNIT, Tally

Sums = Sequence[tuple[int, int]]
"""By seat, a `Tally`'s `matches` and `total`."""


def sample_of(
    lineup: Lineup, repeat: int, scenarios: int, challengers: Collection[str]
) -> tuple[Hashable, int]:
    """Matches that share a scenario are one sample, since that is what would be drawn again.

    `scenarios` counts the fixed ones. Only a comparison has `challengers`, who meet a scenario against each
    opponent.
    """
    if scenarios > 1:
        return (), repeat % scenarios
    return tuple(name in challengers for name in lineup) if challengers else lineup, repeat


class ByLineup:
    """Each match is a sample. Who is met in which seat is no matter of luck, so it adds no noise."""

    def __init__(self) -> None:
        self._lineups: Counter[str] = Counter()
        self._explained: Counter[str] = Counter()
        """The part of a player's sum of squares that its lineups' means account for."""

    def add(self, lineup: Lineup, tallies: Sequence[Tally], sign: int) -> None:
        """Takes a lineup's whole tallies. Take them out before they change, and put them in afterwards."""
        for player, tally in zip(lineup, tallies, strict=True):
            if tally.matches:
                self._lineups[player] += sign
                self._explained[player] += sign * (tally.total**2 // tally.matches)

    def margin(self, player: str, total: Tally) -> float | None:
        if not (total.matches and can_stratify(total.matches, self._lineups[player])):
            return total.margin
        squares = (total.squares - self._explained[player]) / (total.matches * UNIT) ** 2
        return residual_margin(squares, total.matches, self._lineups[player])


class ByScenario:
    """Each scenario is a sample, however often it is played."""

    def __init__(self) -> None:
        self._sums: defaultdict[str, dict[Sample, tuple[int, int]]] = defaultdict(dict)

    def add(self, lineup: Lineup, sample: Sample, sums: Sums, sign: int) -> None:
        for player, (matches, total) in zip(lineup, sums, strict=True):
            before = self._sums[player].get(sample, (0, 0))
            self._sums[player][sample] = before[0] + sign * matches, before[1] + sign * total

    def margin(self, player: str, total: Tally) -> float | None:
        return spread.margin if (spread := self._spread(player)) else None

    def are_tied(self, upper: str, lower: str, gap: float) -> bool:
        """Scenario by scenario, since one that is hard for both says nothing of their gap."""
        first, second = self._spread(upper), self._spread(lower)
        if not (first and second and min(len(first.residuals), len(second.residuals)) > 1):
            return True
        samples = first.residuals.keys() | second.residuals.keys()
        squares = fsum(
            (first.residuals.get(each, 0) - second.residuals.get(each, 0)) ** 2 for each in samples
        )
        return abs(gap) <= (residual_margin(squares, len(samples), len(first.strata | second.strata)) or 0)

    def _spread(self, player: str) -> Spread | None:
        sums = self._sums[player].items()
        played = {sample: (matches, total / UNIT) for sample, (matches, total) in sums if matches}
        return Spread(played) if played else None
