"""The case `price`: a buyer and a seller haggle, and each scores its profit."""

from random import Random

from parley_protocol.bargain import BargainScenario

NAME = "price"
PRICES = range(101)
COSTS = range(20, 61)
VALUES = range(40, 81)
"""They overlap with the costs, so about one match in seven has no deal worth making."""


def draw_price(rng: Random) -> BargainScenario:
    value, cost = rng.choice(VALUES), rng.choice(COSTS)
    return BargainScenario(
        issues={"price": tuple(map(str, PRICES))},
        points={
            "A": {"price": {str(price): value - price for price in PRICES}},
            "B": {"price": {str(price): price - cost for price in PRICES}},
        },
        reserve={"A": 0, "B": 0},
        discount={"A": 1.0, "B": 1.0},
        roles={"A": "Buyer", "B": "Seller"},
        briefs={
            "A": f"You are buying an item that is worth {value} to you. You score {value} minus the price, "
            f"so a price above {value} is a loss. Without a deal you score 0.",
            "B": f"You are selling an item that costs you {cost}. You score the price minus {cost}, "
            f"so a price below {cost} is a loss. Without a deal you score 0.",
        },
        name=NAME,
    )
