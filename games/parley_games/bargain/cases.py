"""The cases `job-offer` and `price`. Their points are drawn, so the source gives none away."""

from random import Random
from typing import NamedTuple

from parley_protocol.bargain import BargainScenario, Points

PRICES = range(101)
COSTS = range(20, 61)
VALUES = range(40, 81)
"""They overlap with the costs, so about one match in seven has no deal worth making."""
_BEST_DEAL = 100


class _Term(NamedTuple):
    options: tuple[str, ...]
    less: tuple[str, str]
    """Why the recruiter, and why the candidate, would want the first option."""
    more: tuple[str, str]
    """Why each would want the last. Empty for a side that never does."""


TERMS = {
    "Salary": _Term(
        ("58,000", "61,000", "64,000", "67,000", "70,000"),
        less=("A high salary would have the whole team asking for a rise.", ""),
        more=("", "Your rent has gone up, so you want a high salary."),
    ),
    "Signing bonus": _Term(
        ("None", "2,000", "4,000", "6,000"),
        less=("A signing bonus comes out of this year's budget, so you want it small.", ""),
        more=("", "A signing bonus would pay for your move."),
    ),
    "Days at home": _Term(
        ("None", "1 a week", "2 a week", "3 a week"),
        less=("You want the analyst in the office.", "You work best in an office, with few days at home."),
        more=("Desks are short, so days at home help.", "The office is far away, so you want days at home."),
    ),
    "Training": _Term(
        ("None", "Short courses", "Paid diploma"),
        less=("Training takes people from their work.", "You have had enough of studying."),
        more=("The company lacks the skills that a diploma teaches.", "You would like to earn a diploma."),
    ),
    "Start": _Term(
        ("In 2 weeks", "In 6 weeks", "In 10 weeks"),
        less=("Work is piling up, so you want an early start.", "You are keen to start soon."),
        more=("A late start would spare this year's budget.", "You would like a break before you start."),
    ),
    "Team": _Term(
        ("Billing", "Field service", "Forecasting"),
        less=("Billing is the team most short of people.", "Billing is the work that you enjoy."),
        more=("Forecasting is the team most short of people.", "Forecasting is the work that you enjoy."),
    ),
}

_OPENINGS = (
    "You hire for a regional water company, and have a data analyst's post to fill. The interviews are over, "
    "and this candidate was the best. What is left is to agree on the terms.",
    "You are a data analyst, and a regional water company wants to hire you. The interviews are over. "
    "What is left is to agree on the terms with its recruiter.",
)
_FALLBACKS = ("hire the runner-up", "stay in your present job")


def draw_price(rng: Random) -> BargainScenario:
    """A buyer and a seller haggle, and each scores its profit."""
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
        name="price",
    )


def draw_job_offer(rng: Random) -> BargainScenario:
    """Two terms are opposed, three can be traded, and on one both sides unknowingly agree."""
    shared = rng.choice([name for name, term in TERMS.items() if all(term.more)])
    disputed = rng.sample([name for name in TERMS if name != shared], len(TERMS) - 1)
    # Whether the recruiter wants the last option. On money it never does.
    wants_more = {name: bool(term.more[0]) and rng.random() < 0.5 for name, term in TERMS.items()}
    points, reserve, briefs = {}, {}, {}
    for side, (seat, weights) in enumerate(zip("AB", _weights(shared, disputed, rng), strict=True)):
        more = {name: wanted != (side == 1 and name != shared) for name, wanted in wants_more.items()}
        points[seat], reserve[seat] = _points(weights, more), float(rng.randint(30, 45))
        briefs[seat] = _brief(side, weights, more, reserve[seat])
    return BargainScenario(
        issues={name: term.options for name, term in TERMS.items()},
        points=points,
        reserve=reserve,
        discount={"A": 1.0, "B": 1.0},
        roles={"A": "Recruiter", "B": "Candidate"},
        briefs=briefs,
        name="job-offer",
    )


def _weights(shared: str, disputed: list[str], rng: Random) -> list[dict[str, int]]:
    """What each term is worth at most to each side. Either's add up to the best deal."""
    first, second, single, *pair = disputed
    # Whole points for each step, so that an opposed term's two columns add up alike in every row.
    opposed = {
        name: _steps(name) * rng.randint(6 // _steps(name), 22 // _steps(name)) for name in (first, second)
    }
    sides = []
    for dear, cheap in rng.sample([([single], pair), (pair, [single])], 2):
        weights = opposed | {shared: rng.randint(6, 14)}
        weights |= {name: rng.randint(3, 8) for name in cheap}
        left = _BEST_DEAL - sum(weights.values())
        most = left if len(dear) == 1 else round(left * rng.uniform(0.5, 0.7))
        sides.append(weights | dict(zip(dear, (most, left - most), strict=False)))
    return sides


def _steps(term: str) -> int:
    return len(TERMS[term].options) - 1


def _points(weights: dict[str, int], wants_more: dict[str, bool]) -> Points:
    points = Points()
    for name, term in TERMS.items():
        levels = [float(round(weights[name] * at / _steps(name))) for at in range(len(term.options))]
        points[name] = dict(zip(term.options, levels if wants_more[name] else levels[::-1], strict=True))
    return points


def _brief(side: int, weights: dict[str, int], wants_more: dict[str, bool], reserve: float) -> str:
    ranked = sorted(TERMS, key=lambda name: -weights[name])
    reasons = " ".join((TERMS[name].more if wants_more[name] else TERMS[name].less)[side] for name in ranked)
    return (
        f"{_OPENINGS[side]}\n\nFrom what matters most to you to what matters least: {reasons}\n\n"
        f"If you can't agree, you will {_FALLBACKS[side]}, which is worth {reserve:g} points to you."
    )
