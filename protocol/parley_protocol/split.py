"""The game `split` on the wire: its public rules, a seat's view and a move."""

from collections.abc import Mapping
from typing import Annotated, Literal

from msgspec import Meta, Struct

from parley_protocol import limits
from parley_protocol.bots import default_view

Action = Literal["propose", "accept", "reject"]
Bundle = dict[str, int]
"""A count for each item."""

Count = Annotated[int, Meta(ge=1, le=1_000)]
Round = Annotated[int, Meta(ge=1, le=limits.ROUNDS)]
Value = Annotated[int, Meta(ge=-1_000_000, le=1_000_000)]
ItemName = Annotated[str, Meta(min_length=1, max_length=100)]
Penalty = Annotated[float, Meta(ge=-1e9, le=1e9)]


class SplitRules(Struct, frozen=True, kw_only=True, gc=False):
    """How a match is played and how its scenario is drawn. The defaults are `challenge`.

    A pool is drawn uniformly from those that have two or more fitting value lists; then each seat
    gets a different one of those lists, uniformly.
    """

    items: Annotated[tuple[ItemName, ...], Meta(min_length=1, max_length=limits.ITEMS)] = (
        "books",
        "hats",
        "balls",
    )
    min_count: Count = 1
    max_count: Count = 10
    max_objects: Annotated[int, Meta(ge=1)] | None = None
    min_value: Value = 1
    max_value: Value = 100
    total_value: Annotated[int, Meta(ge=1, le=10_000)] | None = 100
    """What the whole pool is worth to each seat. If null, values are drawn independently."""
    fixed: bool = False
    """The host supplied the scenario, so the settings above say nothing about its values."""
    rounds: Round = 5
    end_chance: Annotated[float, Meta(ge=0, le=1)] = 0
    """The chance that the match ends after each round from `end_from_round` on."""
    end_from_round: Round = 5
    final_offer: bool = False
    """In the last round B may only accept or reject."""
    messages: bool = True
    scoring: Literal["share", "points"] = "share"
    no_deal: Penalty = -0.5
    no_deal_per_item: Penalty = 0


class SplitMove(Struct, frozen=True, omit_defaults=True, gc=False):
    action: Action
    keep: Bundle | None = None
    message: str | None = None


class SplitEntry(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A move in the history. `keep` is what its seat would keep."""

    seat: str
    action: Action
    keep: Bundle | None = None
    message: str


@default_view("split")
class SplitView(Struct, frozen=True, kw_only=True, gc=False):
    """All that one seat knows."""

    seat: str
    pool: Bundle
    values: dict[str, int | float]
    round: int
    rounds: int
    no_deal: float
    offer: Bundle | None
    """What I would receive by accepting now, or null if I can't accept."""
    history: tuple[SplitEntry, ...]
    rules: SplitRules

    def worth(self, bundle: Mapping[str, int] | None) -> float:
        """My points for a bundle; 0 for none."""
        return worth(self.values, bundle) if bundle else 0

    def score(self, bundle: Mapping[str, int]) -> float:
        """My score if I end up with this bundle, on the same scale as `no_deal`."""
        points = self.worth(bundle)
        return points / self.max_worth if self.rules.scoring == "share" else points

    def rest(self, bundle: Mapping[str, int]) -> Bundle:
        """What is left of the pool once a bundle is taken."""
        return rest(self.pool, bundle)

    @property
    def wanted(self) -> Bundle:
        """Everything of positive value to me."""
        return {item: count if self.values[item] > 0 else 0 for item, count in self.pool.items()}

    @property
    def max_worth(self) -> float:
        return max_worth(self.values, self.pool)

    @property
    def offer_worth(self) -> float:
        return self.worth(self.offer)

    @property
    def is_last_turn(self) -> bool:
        """I will certainly not move again."""
        return self.round == self.rounds

    @property
    def end_chance(self) -> float:
        """The chance that the match ends after this round."""
        if self.is_last_turn:
            return 1
        return self.rules.end_chance if self.round >= self.rules.end_from_round else 0

    @property
    def can_be_answered(self) -> bool:
        """The other seat may still get a turn in which to accept my proposal."""
        return self.seat == "A" or not self.is_last_turn

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        replies: tuple[Action, ...] = ("reject",) if self.offer is None else ("accept", "reject")
        return replies if self.rules.final_offer and not self.can_be_answered else ("propose", *replies)

    @property
    def my_claims(self) -> list[Bundle]:
        """What I asked to keep, oldest first."""
        return [entry.keep for entry in self.history if entry.keep and entry.seat == self.seat]

    @property
    def their_claims(self) -> list[Bundle]:
        """What the other seat asked to keep, oldest first."""
        return [entry.keep for entry in self.history if entry.keep and entry.seat != self.seat]

    @staticmethod
    def advice_on(move: object) -> str | None:
        """What the SDK adds when the referee refuses a move."""
        if not (isinstance(move, SplitMove) or (isinstance(move, dict) and "action" in move)):
            return "Return propose(keep), accept() or reject()"
        keep = move.keep if isinstance(move, SplitMove) else move.get("keep")
        if isinstance(keep, dict) and any(isinstance(count, float) for count in keep.values()):
            return "Counts are whole numbers: use // or round()"
        return None


def worth(values: Mapping[str, float], bundle: Mapping[str, int]) -> float:
    return sum([values[item] * count for item, count in bundle.items()])


def max_worth(values: Mapping[str, float], pool: Mapping[str, int]) -> float:
    return sum([values[item] * count for item, count in pool.items() if values[item] > 0])


def rest(pool: Mapping[str, int], taken: Mapping[str, int]) -> Bundle:
    return {item: count - taken.get(item, 0) for item, count in pool.items()}


def propose(keep: Mapping[str, int], message: str | None = None) -> SplitMove:
    """Offer the other seat everything but `keep`."""
    return SplitMove("propose", dict(keep), message)


def accept(message: str | None = None) -> SplitMove:
    return SplitMove("accept", None, message)


def reject(message: str | None = None) -> SplitMove:
    return SplitMove("reject", None, message)
