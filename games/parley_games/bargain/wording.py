"""`bargain` in plain words: its rules, what a language model is told, and how its answer is read."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from math import isclose

import msgspec

from parley_games import offers
from parley_games.bargain.cases import COSTS, PRICES, VALUES
from parley_protocol.bargain import Action, BargainEntry, BargainMove, BargainRules, BargainView, Points
from parley_protocol.narration import figure
from parley_protocol.prompter import Prompter, Schema, object_schema, quoted

_MOVES = (
    "In each round A moves, then B. A move is to propose a deal, accept, reject or walk away.",
    "The latest proposal is the standing offer. Only the other seat may accept it, which ends the match",
    "with that deal. A reject leaves it standing. Walking away ends the match at once, with no deal.",
    "Both seats see every move.",
)
_SCORING = (
    "You score the sum of your points for the deal's options, or your reserve if there is no deal.",
    "That is multiplied by discount^t, where t is the share of the rounds already completed, and 1 at the",
    "deadline. With a discount of 1, waiting costs nothing.",
)
_HOW_TO_PROPOSE = (
    '"deal" names one option for every issue. '
    'With any other action, "deal" is ignored: "accept" takes the standing offer as it is.'
)
_SHORTEST_RANGE = 9
"""Evenly spaced numbers are shown as a range. web/ranges.js does so for the page."""
# 1.200 may mean 1200, so options like it are only ever names.
_NUMBERED = re.compile(r"([^\d-]*)(-?\d+(?:,\d{3})*(?:\.(?!\d{3}(?!\d))\d+)?)(\D*)", re.ASCII)


def describe(config: BargainRules) -> str:
    moves = (*_MOVES, offers.rule_of_messages(config.messages))
    deadline = f"A match lasts at most {config.rounds:,} round{'s' * (config.rounds != 1)}."
    return offers.paragraphs(_scenario(config), moves, (deadline, offers.B_MOVES_LAST), _SCORING)


def _scenario(rules: BargainRules) -> Iterator[str]:
    yield "Two seats, A and B, negotiate a deal, which picks one option for each issue. Each seat has its own"
    yield "points for every option, a reserve that it gets if there is no deal, and a discount."
    if rules.open_points:
        yield "Each seat sees the other's points, but not its reserve or its discount."
    else:
        yield "Neither seat sees the other's."
    if rules.fixed:
        yield "The host chose the issues and the points."
    elif rules.case == "job-offer":
        yield "A is a recruiter and B a candidate for a job. Each has a private brief."
    elif rules.case == "price":
        yield f"A is a buyer and B a seller. The one issue is the price, from {PRICES[0]} to {PRICES[-1]}."
        yield "The buyer's points are its value minus the price, and the seller's the price minus its cost."
        yield f"Each match draws the value from {VALUES[0]} to {VALUES[-1]} and the cost from {COSTS[0]} to"
        yield f"{COSTS[-1]}, so there may be no deal worth making. Both reserves are 0, and both discounts 1."
    else:
        discount = "1" if rules.min_discount == 1 else f"drawn from {rules.min_discount:g} to 1"
        yield f"Each match draws {rules.min_issues} to {rules.max_issues} issues,"
        yield f"with {rules.min_options} to {rules.max_options} options each."
        yield "The points are drawn too, so a name says nothing of them."
        yield "A seat's best deal is worth 1 to it, and its worst 0."
        yield f"Its reserve is drawn from 0 to {rules.max_reserve:g}, and its discount is {discount}."


class _Answer(msgspec.Struct):
    action: Action
    deal: dict[str, str | int | float] | None = None
    message: str | None = None


class BargainPrompter(Prompter):
    def briefing(self, view: BargainView, seat: str) -> str:
        situation = "\n".join(_situation(view))
        sections = {"RULES": self.rules, "YOUR PRIVATE BRIEF": view.brief, "THIS MATCH": situation}
        return offers.briefing(seat, sections, _HOW_TO_PROPOSE, view.messages)

    def turn(self, view: BargainView, *, with_messages: bool = True) -> str:
        def terms(entry: BargainEntry) -> str:
            return f"{quoted(entry.deal)}, {figure(view.worth(entry.deal))} points to you."

        return offers.question(view, with_messages, lambda each: view.worth(each.deal), terms, _notices(view))

    def schema(self, view: BargainView) -> Schema:
        deal = object_schema({issue: _choice(options) for issue, options in view.issues.items()})
        return offers.move_schema(view.legal_actions, {"deal": deal}, view.messages)

    def read(self, answer: str, view: BargainView) -> BargainMove:
        move = msgspec.json.decode(answer, type=_Answer, strict=False)
        deal = None
        if move.action == "propose" and move.deal is not None:
            deal = {issue: _option(view.issues.get(issue, ()), said) for issue, said in move.deal.items()}
        return BargainMove(move.action, deal, offers.shortened(move.message))


def _choice(options: Sequence[str]) -> Schema:
    """A range of whole numbers is asked for as a number, not as one of a hundred strings."""
    least, most = sorted(int(_number_in(options[end]) or 0) for end in (0, -1))
    is_full = most - least + 1 == len(options) >= _SHORTEST_RANGE
    if is_full and set(options) == set(map(str, range(least, most + 1))):
        return {"type": "integer", "minimum": least, "maximum": most}
    return {"type": "string", "enum": list(options)}


def _option(options: Sequence[str], said: str | int | float) -> str:
    """A number stands for the one option that has it."""
    if isinstance(said, str):
        return said
    fitting = [option for option in options if _number_in(option) == Decimal(str(said))]
    return fitting[0] if len(fitting) == 1 else str(said)


def _situation(view: BargainView) -> Iterator[str]:
    if view.roles:
        yield f"The seats' roles: {quoted(view.roles)}. Yours is {quoted(view.roles[view.seat])}."
    yield "The issues, with your points for each option:"
    yield from _point_sheet(view, view.points)
    yield f"Your best deal is worth {figure(view.max_worth)} points. Your reserve is {figure(view.reserve)}."
    yield f"Your discount is {view.discount:g}."
    if view.their_points:
        yield "Your opponent's points for each option:"
        yield from _point_sheet(view, view.their_points)


def _point_sheet(view: BargainView, points: Points) -> Iterator[str]:
    for issue, options in view.issues.items():
        own = points[issue]
        yield f"- {quoted(issue)}: {', '.join(_valued(stretch, own) for stretch in ranges(options, own))}"


def _valued(stretch: Sequence[str], points: Mapping[str, float]) -> str:
    first, last = figure(points[stretch[0]]), figure(points[stretch[-1]])
    worth = first if len(stretch) == 1 else f"(points go evenly from {first} to {last})"
    return f"{span(stretch, quoted)} {worth}"


def _notices(view: BargainView) -> Iterator[str]:
    yield f"This is round {view.round} of {view.rounds}."
    if view.offer is None:
        yield "There is no offer that you can accept."
    else:
        yield f"If you accept {quoted(view.offer)} now, you score {figure(view.score(view.offer))}."
    yield f"If you walk away now, you score {figure(view.score(None))}."
    if view.is_last_turn:
        yield offers.final_warning(view, figure(view.reserve * view.discount))


def _number_in(option: str) -> Decimal | None:
    """Of an option such as 7, -0.5, $1,200 or 30 days."""
    found = _NUMBERED.fullmatch(option)
    return Decimal(found[2].replace(",", "")) if found else None


def ranges(options: Sequence[str], *points: Mapping[str, float]) -> Iterator[Sequence[str]]:
    """All the options in order: in long stretches over which they and `points` step evenly, or singly."""
    start = 0
    while start < len(options):
        end = start + 1
        while end < len(options) and _continues(options, start, end, points):
            end += 1
        if end - start < _SHORTEST_RANGE:
            end = start + 1
        yield options[start:end]
        start = end


def span(stretch: Sequence[str], show: Callable[[str], str] = str) -> str:
    """The name of one of `ranges`."""
    first, last = show(stretch[0]), show(stretch[-1])
    return first if len(stretch) == 1 else f"{first} to {last} in steps of {abs(_step(*stretch[:2]) or 0):,f}"


def _continues(options: Sequence[str], start: int, at: int, points: Sequence[Mapping[str, float]]) -> bool:
    first, second, before, here = options[start], options[start + 1], options[at - 1], options[at]
    step = _step(before, here)
    return (
        bool(step)
        and step == _step(first, second)
        and all(isclose(own[here] - own[before], own[second] - own[first], abs_tol=1e-9) for own in points)
    )


def _step(option: str, following: str) -> Decimal | None:
    """None unless both are numbers with the same words round them."""
    one, other = _NUMBERED.fullmatch(option), _NUMBERED.fullmatch(following)
    if not (one and other and one.group(1, 3) == other.group(1, 3)):
        return None
    return (_number_in(following) or Decimal(0)) - (_number_in(option) or 0)
