"""The rules."""

from collections.abc import Mapping
from random import Random
from typing import Annotated

from msgspec import Meta, Struct

from parley_protocol import PARTY, Game, IllegalMove, Outcome, Public, RuleSet, Seat

SEATS = ("seller", "buyer")
TOP_PRICE = 100
LIMIT_RANGES = {"seller": (10, 45), "buyer": (55, 90)}


class Rules(Struct, frozen=True):
    turns: Annotated[int, Meta(ge=2, le=100)] = 8


class Scenario(Struct, frozen=True):
    limits: dict[Seat, int]
    """What the rug cost the seller, and what it is worth to the buyer."""


class Bid(Struct, frozen=True):
    price: int


class State(Struct, frozen=True):
    rules: Rules
    scenario: Scenario
    prices: tuple[int, ...] = ()


class View(Struct, frozen=True):
    seat: Seat
    limit: int
    prices: tuple[int, ...]
    turns: int


class Bazaar(Game[Rules, Scenario, State, View, Bid]):
    """A seller and a buyer take turns to name a price for a rug, from 0 to 100. The seller starts.

    To match or better the other side's last price is to accept it. Each scores its profit, or 0 with no deal.
    """

    name = "bazaar"
    config_type = Rules
    scenario_type = Scenario
    view_type = View
    move_type = Bid

    def seats(self, config: Rules) -> Mapping[Seat, str]:
        return dict.fromkeys(SEATS, PARTY)

    def deal(self, config: Rules, rng: Random) -> Scenario:
        return Scenario({seat: rng.randint(*LIMIT_RANGES[seat]) for seat in SEATS})

    def redraw(self, config: Rules, scenario: Scenario, seat: Seat, rng: Random) -> Scenario:
        return Scenario({**scenario.limits, seat: rng.randint(*LIMIT_RANGES[seat])})

    def start(self, config: Rules, scenario: Scenario) -> State:
        return State(config, scenario)

    def to_move(self, state: State) -> tuple[Seat, ...]:
        return (SEATS[len(state.prices) % 2],)

    def view(self, state: State, seat: Seat) -> View:
        return View(seat, state.scenario.limits[seat], state.prices, state.rules.turns)

    def public(self, state: State) -> Public:
        history = [{"seat": SEATS[turn % 2], "price": price} for turn, price in enumerate(state.prices)]
        return Public(setup=state.rules, history=history)

    def check(self, view: View, move: Bid) -> None:
        if not 0 <= move.price <= TOP_PRICE:
            raise IllegalMove(f"price is {move.price} but must be from 0 to {TOP_PRICE}")

    def step(self, state: State, moves: Mapping[Seat, Bid]) -> State:
        (move,) = moves.values()
        return State(state.rules, state.scenario, (*state.prices, move.price))

    def outcome(self, state: State) -> Outcome | None:
        asks, bids = state.prices[0::2], state.prices[1::2]
        if bids and bids[-1] >= asks[-1]:
            price, limits = state.prices[-2], state.scenario.limits
            return Outcome("deal", {"seller": price - limits["seller"], "buyer": limits["buyer"] - price})
        if len(state.prices) == state.rules.turns:
            return Outcome("no_deal", dict.fromkeys(SEATS, 0))
        return None

    def forfeit_score(self, state: State, seat: Seat) -> float:
        return 0

    def default(self, view: View) -> Bid:
        return Bid(TOP_PRICE if view.seat == "seller" else 0)

    def sample(self, view: View, rng: Random) -> Bid:
        return Bid(
            rng.randint(view.limit, TOP_PRICE) if view.seat == "seller" else rng.randint(0, view.limit)
        )


BAZAAR = RuleSet(Bazaar(), Rules(), "A seller and a buyer haggle over a price", house={PARTY: "trader"})
