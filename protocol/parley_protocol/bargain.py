"""The game `bargain` on the wire: its public rules, a scenario, a seat's view and a move."""

from collections.abc import Iterator, Mapping
from math import fsum
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from parley_protocol.bots import view_of

MOST_ROUNDS = 10_000

Action = Literal["propose", "accept", "reject", "walk_away"]
Deal = dict[str, str]
"""An option for each issue."""
Issues = dict[str, tuple[str, ...]]
"""The options of each issue."""
Points = dict[str, dict[str, int | float]]
"""One seat's points, by issue and then by option."""

_Size = Annotated[int, Meta(ge=2, le=20)]


class BargainRules(Struct, frozen=True, kw_only=True, gc=False):
    """How a match is played and how its scenario is drawn. `bargain` sets only `case`."""

    rounds: Annotated[int, Meta(ge=1, le=MOST_ROUNDS)] = 40
    messages: bool = True
    min_issues: _Size = 3
    max_issues: _Size = 6
    min_options: _Size = 3
    max_options: _Size = 6
    max_reserve: Annotated[float, Meta(ge=0, le=1)] = 0.4
    min_discount: Annotated[float, Meta(ge=0.01, le=1)] = 1.0
    case: Literal["event", "job-offer", "price"] | None = None
    """What is negotiated. `event` names the drawn issues, which with none are numbered and lettered.

    The other two have issues of their own, and draw their points in their own way.
    """
    open_points: bool = False
    """Each seat is shown the other's points, but not its reserve, discount or brief."""
    fixed: bool = False
    """The scenarios are given, so the settings for drawing say nothing about them."""


class BargainScenario(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """The issues and the roles are public. The rest is private, by seat."""

    issues: Issues
    points: dict[str, Points]
    reserve: dict[str, int | float] = {}
    discount: dict[str, float] = {}
    roles: dict[str, str] = {}
    """What each seat is called, such as Tenant."""
    briefs: dict[str, str] = {}
    name: str = ""


class BargainMove(Struct, frozen=True, omit_defaults=True, gc=False):
    action: Action
    deal: Deal | None = None
    message: str | None = None


class BargainEntry(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A move in the history."""

    seat: str
    action: Action
    deal: Deal | None = None
    message: str


@view_of("bargain")
class BargainView(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """All that one seat knows."""

    seat: str
    issues: Issues
    points: Points
    reserve: int | float
    """My points if there is no deal."""
    discount: float
    round: int
    rounds: int
    offer: Deal | None
    """The deal that I can accept now."""
    history: tuple[BargainEntry, ...]
    # A default that comes from a function is always sent. Only `their_points` is ever left out.
    roles: dict[str, str] = field(default_factory=lambda: {})  # noqa: PIE807
    brief: str = field(default_factory=lambda: "")
    messages: bool = field(default_factory=lambda: True)
    """Whether messages are passed on."""
    their_points: Points | None = None
    """The other seat's points, under the rule `open_points`."""

    def worth(self, deal: Mapping[str, str] | None) -> float:
        """My points for a deal, before any discount; my reserve for none."""
        return self.reserve if deal is None else worth(self.points, deal)

    def score(self, deal: Mapping[str, str] | None) -> float:
        """My score if the match ends in this round with this deal, or with none."""
        return discounted(self.worth(deal), self.discount, self.time)

    @property
    def time(self) -> float:
        """The share of the rounds that are complete."""
        return (self.round - 1) / self.rounds

    @property
    def wanted(self) -> Deal:
        """My best deal."""
        return {
            issue: max(options, key=self.points[issue].__getitem__) for issue, options in self.issues.items()
        }

    @property
    def max_worth(self) -> float:
        return max_worth(self.points)

    @property
    def min_worth(self) -> float:
        return min_worth(self.points)

    @property
    def offer_worth(self) -> float:
        return self.worth(self.offer)

    @property
    def is_last_turn(self) -> bool:
        return self.round == self.rounds

    @property
    def can_be_answered(self) -> bool:
        """The other seat still gets a turn in which to accept my proposal."""
        return self.seat == "A" or not self.is_last_turn

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        if self.offer is None:
            return ("propose", "reject", "walk_away")
        return ("propose", "accept", "reject", "walk_away")

    @property
    def my_offers(self) -> list[Deal]:
        """The deals that I proposed, oldest first."""
        return [entry.deal for entry in self.history if entry.deal and entry.seat == self.seat]

    @property
    def their_offers(self) -> list[Deal]:
        """The deals that the other seat proposed, oldest first."""
        return list(self.their_offers_since(0))

    def their_offers_since(self, turn: int) -> Iterator[Deal]:
        """Those from `history[turn]` on. It reads no other entry, so it stays quick in a long match."""
        entries = map(self.history.__getitem__, range(max(turn, 0), len(self.history)))
        return (entry.deal for entry in entries if entry.deal and entry.seat != self.seat)

    @property
    def my_last_offer(self) -> Deal | None:
        return next((e.deal for e in reversed(self.history) if e.deal and e.seat == self.seat), None)


def worth(points: Points, deal: Mapping[str, str]) -> float:
    return fsum([points[issue][option] for issue, option in deal.items()])


def max_worth(points: Points) -> float:
    return fsum([max(options.values()) for options in points.values()])


def min_worth(points: Points) -> float:
    return fsum([min(options.values()) for options in points.values()])


def discounted(points: float, discount: float, time: float) -> float:
    return float(points * discount**time)


def propose(deal: Mapping[str, str], message: str | None = None) -> BargainMove:
    return BargainMove("propose", dict(deal), message)


def accept(message: str | None = None) -> BargainMove:
    return BargainMove("accept", None, message)


def reject(message: str | None = None) -> BargainMove:
    return BargainMove("reject", None, message)


def walk_away(message: str | None = None) -> BargainMove:
    """End the match now, with no deal."""
    return BargainMove("walk_away", None, message)
