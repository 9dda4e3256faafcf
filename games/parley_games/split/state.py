"""A match of `split` as the referee holds it, secrets and all."""

from msgspec import Struct

from parley_games.split.drawing import SplitScenario
from parley_protocol import Seat
from parley_protocol.split import Bundle, SplitEntry, SplitRules, max_worth, rest, worth


class SplitState(Struct, frozen=True, gc=False):
    rules: SplitRules
    scenario: SplitScenario
    history: tuple[SplitEntry, ...] = ()
    proposer: Seat | None = None
    offered: Bundle | None = None
    """What the standing offer leaves to the seat that didn't make it."""

    @property
    def no_deal(self) -> float:
        return self.rules.no_deal + self.rules.no_deal_per_item * len(self.scenario.pool)

    @property
    def is_out_of_rounds(self) -> bool:
        return len(self.history) >= 2 * (self.scenario.last_round or self.rules.rounds)

    @property
    def deal(self) -> dict[Seat, Bundle] | None:
        """What each seat gets, once an offer has been accepted."""
        if self.offered is None or self.history[-1].action != "accept":
            return None
        return self.division(self.history[-1].seat, self.offered)

    def division(self, taker: Seat, taken: Bundle) -> dict[Seat, Bundle]:
        return {seat: taken if seat == taker else rest(self.scenario.pool, taken) for seat in "AB"}

    def score(self, seat: Seat, bundle: Bundle) -> float:
        return worth(self.scenario.values[seat], bundle) / self.points_per_score(seat)

    def points_per_score(self, seat: Seat) -> float:
        if self.rules.scoring == "points":
            return 1
        return max_worth(self.scenario.values[seat], self.scenario.pool)
