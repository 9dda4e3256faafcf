"""A match of `bargain` as the referee holds it, secrets and all."""

from collections.abc import Iterable

from msgspec import Struct

from parley_protocol import Seat
from parley_protocol.bargain import BargainEntry, BargainRules, BargainScenario, Deal, discounted, worth

SEATS = ("A", "B")


class History:
    """An immutable sequence that grows in constant time: later states share one list with earlier ones."""

    def __init__(self, entries: Iterable[BargainEntry] = ()) -> None:
        self._shared = list(entries)
        self._length = len(self._shared)

    def __len__(self) -> int:
        return self._length

    @property
    def entries(self) -> tuple[BargainEntry, ...]:
        return tuple(self._shared if len(self._shared) == self._length else self._shared[: self._length])

    @property
    def last(self) -> BargainEntry | None:
        return self._shared[self._length - 1] if self._length else None

    def plus(self, entry: BargainEntry) -> "History":
        longer = History()
        is_latest = len(self._shared) == self._length
        longer._shared = self._shared if is_latest else self._shared[: self._length]
        longer._shared.append(entry)
        longer._length = self._length + 1
        return longer


class BargainState(Struct, frozen=True):
    rules: BargainRules
    scenario: BargainScenario
    history: History
    proposal: BargainEntry | None = None
    """The standing offer."""

    def after(self, entry: BargainEntry) -> "BargainState":
        proposal = entry if entry.deal else self.proposal
        return BargainState(self.rules, self.scenario, self.history.plus(entry), proposal)

    @property
    def deal(self) -> Deal | None:
        """The standing offer, once it has been accepted."""
        return self.proposal.deal if self.proposal and self._ends_with("accept") else None

    @property
    def time_of_ending(self) -> float | None:
        """The share of the rounds that were complete when the match ended; None until then."""
        if self._ends_with("accept", "walk_away"):
            return self.time_of(len(self.history) - 1)
        return 1 if len(self.history) >= 2 * self.rules.rounds else None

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
        last = self.history.last
        return last is not None and last.action in actions
