"""Running sums of scores. They are integers, so the order of matches can't change a digit."""

from msgspec import Struct
from msgspec.structs import replace

from parley_protocol.helpers.stats import margin
from parley_protocol.usage import UsageTally

UNIT = 1 << 44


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

    def without_forfeits(self) -> "Tally":
        """Only its count and its mean hold."""
        return Tally(self.matches - self.forfeits, self.total - self.forfeit_total)

    def negated(self) -> "Tally":
        return replace(self, total=-self.total)

    @property
    def mean_square(self) -> float:
        return self.squares / (self.matches * UNIT**2) if self.matches else 0

    @property
    def mean(self) -> float | None:
        return round(self.total / (self.matches * UNIT), 12) if self.matches else None

    @property
    def margin(self) -> float | None:
        if self.matches < 2:
            return None
        spread = self.matches * self.squares - self.total**2
        return margin(spread / (self.matches * (self.matches - 1) * UNIT**2), self.matches)
