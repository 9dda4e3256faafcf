"""A rule set of `bargain` in plain words, for people and for language models."""

from parley_games.bargain.price import COSTS, PRICES, VALUES
from parley_protocol import limits
from parley_protocol.bargain import BargainRules


def describe(config: BargainRules) -> str:
    paragraphs = (_scenario(config), _moves(config), _deadline(config), _SCORING)
    return "\n\n".join(" ".join(sentences) for sentences in paragraphs)


_SCORING = (
    "You score the sum of your points for the deal's options, or your reserve if there is no deal.",
    "That is multiplied by discount^t, where t is the share of the rounds already completed, and 1 at the",
    "deadline. With a discount of 1, waiting costs nothing.",
)


def _scenario(rules: BargainRules) -> list[str]:
    opening = [
        "Two seats, A and B, negotiate a deal, which picks one option for each issue.",
        "Each seat has its own points for every option, a reserve that it gets if there is no deal, and a",
        "discount.",
        "Each seat sees the other's points, but not its reserve or its discount."
        if rules.open_points
        else "Neither seat sees the other's.",
    ]
    if rules.fixed:
        return [*opening, "The host chose the issues and the points."]
    if rules.case == "job-offer":
        return [*opening, "A is a recruiter and B a candidate for a job. Each has a private brief."]
    if rules.case == "price":
        return [
            *opening,
            f"A is a buyer and B a seller. The one issue is the price, from {PRICES[0]} to {PRICES[-1]}.",
            "The buyer's points are its value minus the price, and the seller's the price minus its cost.",
            f"Each match draws the value from {VALUES[0]} to {VALUES[-1]} and the cost from {COSTS[0]} to",
            f"{COSTS[-1]}, so there may be no deal worth making. Both reserves are 0, and both discounts 1.",
        ]
    discount = "1" if rules.min_discount == 1 else f"drawn from {rules.min_discount:g} to 1"
    return [
        *opening,
        f"Each match draws {rules.min_issues} to {rules.max_issues} issues,",
        f"with {rules.min_options} to {rules.max_options} options each.",
        "The points are drawn too, so a name says nothing of them.",
        "A seat's best deal is worth 1 to it, and its worst 0.",
        f"Its reserve is drawn from 0 to {rules.max_reserve:g}, and its discount is {discount}.",
    ]


def _moves(rules: BargainRules) -> list[str]:
    return [
        "In each round A moves, then B. A move is to propose a deal, accept, reject or walk away.",
        "The latest proposal is the standing offer. Only the other seat may accept it, which ends the match",
        "with that deal. A reject leaves it standing. Walking away ends the match at once, with no deal.",
        "Both seats see every move.",
        f"A move may carry a public message of up to {limits.MESSAGE_LENGTH} characters."
        if rules.messages
        else "There are no messages.",
    ]


def _deadline(rules: BargainRules) -> list[str]:
    return [
        f"A match lasts at most {rules.rounds:,} round{'s' * (rules.rounds != 1)}.",
        "B moves last, so a proposal by B in the last round can't be accepted.",
    ]
