"""A guess at the other seat's points in `bargain`, from the offers that it makes."""

from collections.abc import Mapping

from parley_protocol.bargain import BargainView, Issues, Points, worth


class FrequencyModel:
    """Takes an option to be as good as it is often asked for, and an issue to matter if it rarely changes.

    Keep one for a match and call `update(view)` on each turn, or feed it deals with `observe`.
    """

    def __init__(self, issues: Issues) -> None:
        self._counts = {issue: dict.fromkeys(options, 0) for issue, options in issues.items()}
        self._turns_seen = 0
        self._points: Points | None = None

    def update(self, view: BargainView) -> None:
        """Observe the offers that the other seat has made since the last update."""
        for deal in view.their_offers_since(self._turns_seen):
            self.observe(deal)
        self._turns_seen = len(view.history)

    def observe(self, deal: Mapping[str, str]) -> None:
        for issue, option in deal.items():
            self._counts[issue][option] += 1
        self._points = None

    @property
    def points(self) -> Points:
        """Shaped like `view.points`. Their best deal is worth 1; before any offer, every deal is."""
        if self._points is None:
            self._points = self._estimate()
        return self._points

    def worth(self, deal: Mapping[str, str]) -> float:
        return worth(self.points, deal)

    def _estimate(self) -> Points:
        # One is added to every count, so that a single offer doesn't rule the other options out.
        most = {issue: max(counts.values()) + 1 for issue, counts in self._counts.items()}
        total = sum(most.values())
        return {
            issue: {option: (count + 1) / total for option, count in counts.items()}
            for issue, counts in self._counts.items()
        }
