"""A match of `bargain` as the referee holds it, secrets and all."""

from msgspec import Struct

from parley_games.offers import SEATS
from parley_protocol import Seat
from parley_protocol.bargain import BargainEntry, BargainRules, BargainScenario, Deal, discounted, worth


class BargainState(Struct, frozen=True):
    rules: BargainRules
    scenario: BargainScenario
    entries: list[BargainEntry] = []
    """Later states add to this list, so that a move costs the same however long the match."""
    turns: int = 0
    """How many of the entries are this state's."""
    proposal: BargainEntry | None = None
    """The standing offer."""

    def after(self, entry: BargainEntry) -> "BargainState":
        entries, proposal = self._own_entries(), entry if entry.deal else self.proposal
        entries.append(entry)
        return BargainState(self.rules, self.scenario, entries, self.turns + 1, proposal)

    @property
    def history(self) -> tuple[BargainEntry, ...]:
        return tuple(self._own_entries())

    @property
    def deal(self) -> Deal | None:
        """The standing offer, once it has been accepted."""
        return self.proposal.deal if self.proposal and self._ends_with("accept") else None

    @property
    def time_of_ending(self) -> float | None:
        """The share of the rounds that were complete when the match ended; None until then."""
        if self._ends_with("accept", "walk_away"):
            return self.time_of(self.turns - 1)
        return 1 if self.turns >= 2 * self.rules.rounds else None

    def time_of(self, turn: int) -> float:
        return turn // 2 / self.rules.rounds

    def points(self, deal: Deal | None) -> dict[Seat, float]:
        scenario = self.scenario
        return {
            seat: worth(scenario.points[seat], deal) if deal else scenario.reserve[seat] for seat in SEATS
        }

    def scores(self, deal: Deal | None, time: float) -> dict[Seat, float]:
        return {
            seat: discounted(points, self.scenario.discount[seat], time)
            for seat, points in self.points(deal).items()
        }

    def _ends_with(self, *actions: str) -> bool:
        return self.turns > 0 and self.entries[self.turns - 1].action in actions

    def _own_entries(self) -> list[BargainEntry]:
        return self.entries if len(self.entries) == self.turns else self.entries[: self.turns]
