"""The MiCRO strategy of de Jonge (2022), for `bargain`."""

from collections.abc import Iterator

from parley_bots.deals import best_first
from parley_bots.parts import leave
from parley_protocol.bargain import BargainMove, BargainView, Deal, accept, propose
from parley_sdk import Turn


class Micro:
    """Offers deals from its best down, a new one only for each new one from its opponent."""

    def __init__(self) -> None:
        self._turns_seen = 0
        self._theirs: set[tuple[str, ...]] = set()
        self._mine: set[tuple[str, ...]] = set()
        self._deals: Iterator[Deal] | None = None
        self._ranked: list[Deal] = []

    def move(self, view: BargainView, turn: Turn) -> BargainMove:
        self._catch_up(view)
        made = len(self._mine)
        fresh = self._deal_at(made, view) if made <= len(self._theirs) else None
        lowest = fresh or (self._deal_at(made - 1, view) if made else None)
        if view.offer and view.offer_worth >= view.worth(lowest):
            return accept("That is as good as what I would offer.")
        if lowest is None or not view.can_be_answered:
            return leave(view)
        if fresh:
            return propose(fresh, "Here is a new offer.")
        return propose(self._ranked[turn.rng.randrange(made)], "I'll move when you do.")

    def _catch_up(self, view: BargainView) -> None:
        """From the history and not from memory, so that a lost turn or a restart changes nothing."""
        for entry in view.history[self._turns_seen :]:
            if entry.deal:
                (self._mine if entry.seat == view.seat else self._theirs).add(tuple(entry.deal.values()))
        self._turns_seen = len(view.history)

    def _deal_at(self, rank: int, view: BargainView) -> Deal | None:
        """None once the deals run out, or fall below my reserve."""
        self._deals = self._deals or best_first(view.points)
        while len(self._ranked) <= rank:
            deal = next(self._deals, None)
            if deal is None or view.worth(deal) < view.reserve:
                return None
            self._ranked.append(deal)
        return self._ranked[rank]
