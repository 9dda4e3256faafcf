"""What a language model is told about `bargain`, and how its answer is read."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

import msgspec

from parley_games.bargain.ranges import SHORTEST_RANGE, number_in, ranges, span
from parley_protocol import limits
from parley_protocol.bargain import Action, BargainEntry, BargainMove, BargainView, Issues, Points, discounted
from parley_protocol.narration import figure
from parley_protocol.prompter import HOW_TO_MESSAGE, Prompter, Schema, history_lines, object_schema, quoted

_HOW_TO_ANSWER = (
    'Answer with one JSON object. "action" is your move. When you propose, "deal" names one option for '
    'every issue. With any other action, "deal" is ignored: "accept" takes the standing offer as it is.'
)


class _Answer(msgspec.Struct):
    action: Action
    deal: dict[str, str | int | float] | None = None
    message: str | None = None


class BargainPrompter(Prompter):
    def briefing(self, view: BargainView, seat: str) -> str:
        sections = [
            f"You are seat {seat} in a two-party negotiation. Your aim is the highest score for yourself.",
            f"RULES\n{self.rules}",
            *([f"YOUR PRIVATE BRIEF\n{view.brief}"] if view.brief else []),
            "\n".join(["THIS MATCH", *_situation(view)]),
            f"HOW TO ANSWER\n{_HOW_TO_ANSWER}{HOW_TO_MESSAGE * view.messages}",
        ]
        return "\n\n".join(sections)

    def turn(self, view: BargainView, *, with_messages: bool = True) -> str:
        worths = [
            view.worth(entry.deal) if entry.deal and entry.seat != view.seat else None
            for entry in view.history
        ]
        history = history_lines(worths, lambda turn: _entry(view, view.history[turn], with_messages))
        return "\n".join(["HISTORY", *history, "", "YOUR TURN", *_notices(view)])

    def schema(self, view: BargainView) -> Schema:
        fields: dict[str, Schema] = {
            "action": {"type": "string", "enum": list(view.legal_actions)},
            "deal": object_schema({issue: _choice(options) for issue, options in view.issues.items()}),
        }
        if view.messages:
            fields["message"] = {"type": "string"}
        return object_schema(fields)

    def read(self, answer: str, view: BargainView) -> BargainMove:
        move = msgspec.json.decode(answer, type=_Answer, strict=False)
        deal = None
        if move.action == "propose" and move.deal is not None:
            deal = {issue: _option(view.issues.get(issue, ()), said) for issue, said in move.deal.items()}
        # Cut rather than repaired: a wordy message is not worth a second call.
        return BargainMove(move.action, deal, move.message and move.message[: limits.MESSAGE_LENGTH])


def _choice(options: Sequence[str]) -> Schema:
    """A range of whole numbers is asked for as a number, not as one of a hundred strings."""
    least, most = sorted(int(number_in(options[end]) or 0) for end in (0, -1))
    is_full = most - least + 1 == len(options) >= SHORTEST_RANGE
    if is_full and set(options) == set(map(str, range(least, most + 1))):
        return {"type": "integer", "minimum": least, "maximum": most}
    return {"type": "string", "enum": list(options)}


def _option(options: Sequence[str], said: str | int | float) -> str:
    """A number stands for the one option that has it."""
    if isinstance(said, str):
        return said
    fitting = [option for option in options if number_in(option) == Decimal(str(said))]
    return fitting[0] if len(fitting) == 1 else str(said)


def _situation(view: BargainView) -> Iterator[str]:
    if view.roles:
        yield f"The seats' roles: {quoted(view.roles)}. Yours is {quoted(view.roles[view.seat])}."
    yield "The issues, with your points for each option:"
    yield from _point_sheet(view.issues, view.points)
    yield f"Your best deal is worth {figure(view.max_worth)} points. Your reserve is {figure(view.reserve)}."
    yield f"Your discount is {view.discount:g}."
    if view.their_points:
        yield "Your opponent's points for each option:"
        yield from _point_sheet(view.issues, view.their_points)


def _point_sheet(issues: Issues, points: Points) -> Iterator[str]:
    for issue, options in issues.items():
        own = points[issue]
        yield f"- {quoted(issue)}: {', '.join(_valued(stretch, own) for stretch in ranges(options, own))}"


def _valued(stretch: Sequence[str], points: Mapping[str, float]) -> str:
    first, last = figure(points[stretch[0]]), figure(points[stretch[-1]])
    worth = first if len(stretch) == 1 else f"(points go evenly from {first} to {last})"
    return f"{span(stretch, quoted)} {worth}"


def _entry(view: BargainView, entry: BargainEntry, with_message: bool) -> str:
    line = f"{'you' if entry.seat == view.seat else 'your opponent'}: {entry.action}."
    if entry.deal:
        line += f" {quoted(entry.deal)}, {figure(view.worth(entry.deal))} points to you."
    if entry.message and with_message:
        line += f" Message: {quoted(entry.message)}"
    return line


def _notices(view: BargainView) -> Iterator[str]:
    yield f"This is round {view.round} of {view.rounds}."
    if view.offer is None:
        yield "There is no offer that you can accept."
    else:
        yield f"If you accept {quoted(view.offer)} now, you score {figure(view.score(view.offer))}."
    yield f"If you walk away now, you score {figure(view.score(None))}."
    if view.is_last_turn:
        answer = "Your opponent moves once more" if view.can_be_answered else "Nobody moves after you"
        at_deadline = figure(discounted(view.reserve, view.discount, 1))
        yield f"WARNING: this is the FINAL ROUND. {answer}, and without a deal you score {at_deadline}."
    yield f"You may: {', '.join(view.legal_actions)}."
