"""The sums behind each mean and its interval. They are integers, so their order can't change a digit."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from math import fsum

from msgspec import Struct, field
from msgspec.structs import replace

from parley_protocol.helpers.stats import Sample, Spread, can_stratify, margin, residual_margin
from parley_protocol.scenario_sets import scenarios_in
from parley_protocol.tournaments import Settings
from parley_protocol.usage import UsageTally
from parley_server.referee.matches.log import Lineup
from parley_server.referee.scheduling.formats import COMPARISON

UNIT = 1 << 44

Sums = Sequence[tuple[int, int]]
"""By seat, a `Tally`'s `matches` and `total`."""


class Tally(Struct, array_like=True, gc=False):
    """A stored format."""

    matches: int = 0
    total: int = 0
    squares: int = 0
    deals: int = 0
    forfeits: int = 0
    faults: int = 0
    usage: UsageTally | None = None
    forfeit_total: int = 0
    """The part of `total` that forfeits scored."""

    @classmethod
    def of_match(cls, score: float | None, deal: bool, forfeit: bool, faults: int) -> "Tally":
        if score is None:
            return cls(faults=faults)
        units = round(score * UNIT)
        return cls(1, units, units * units, int(deal), int(forfeit), faults, None, units * forfeit)

    def add(self, other: "Tally", sign: int = 1) -> None:
        self.matches += sign * other.matches
        self.total += sign * other.total
        self.squares += sign * other.squares
        self.deals += sign * other.deals
        self.forfeits += sign * other.forfeits
        self.forfeit_total += sign * other.forfeit_total
        self.faults += sign * other.faults
        if other.usage:
            self.usage = (self.usage or UsageTally()).plus(other.usage, sign)

    def negated(self) -> "Tally":
        return replace(self, total=-self.total)

    @property
    def mean_square(self) -> float:
        return self.squares / (self.matches * UNIT**2) if self.matches else 0

    @property
    def mean(self) -> float | None:
        return round(self.total / (self.matches * UNIT), 12) if self.matches else None

    @property
    def mean_without_forfeits(self) -> float:
        return Tally(self.matches - self.forfeits, self.total - self.forfeit_total).mean or 0

    @property
    def margin(self) -> float | None:
        if self.matches < 2:
            return None
        spread = self.matches * self.squares - self.total**2
        return margin(spread / (self.matches * (self.matches - 1) * UNIT**2), self.matches)


class Cell(Struct, array_like=True, gc=False):
    """One lineup's results in one stage, by seat. A stored format."""

    stage: int
    lineup: Lineup
    """Of `player_key`s."""
    tallies: list[Tally]
    lead: Tally = field(default_factory=Tally)
    """In the deals of two parties, the first seat's score less the second's."""
    by_scenario: dict[int, Sums] = {}
    """For each scenario of a set or a comparison, by its place in the order of play."""


class Sampler:
    """Matches that share a scenario are one sample, since that is what would be drawn again."""

    def __init__(self, settings: Settings) -> None:
        self.fixed_scenarios = len(scenarios_in(settings.scenario))
        self.is_set = self.fixed_scenarios > 1
        self.challengers = set(settings.challengers if settings.format == COMPARISON else ())
        """Those of a comparison, who meet each scenario against every opponent."""

    def sample_of(self, lineup: Lineup, repeat: int) -> tuple[Hashable, int]:
        if self.is_set:
            return (), repeat % self.fixed_scenarios
        return tuple(name in self.challengers for name in lineup) if self.challengers else lineup, repeat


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
