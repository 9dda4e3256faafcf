"""What a language model is told about `split`, and how its answer is read."""

from collections.abc import Iterator, Mapping

import msgspec

from parley_games.split.wording import describe
from parley_protocol import limits
from parley_protocol.prompter import HOW_TO_MESSAGE, Prompter, Schema, history_lines, object_schema, quoted
from parley_protocol.split import SplitEntry, SplitMove, SplitView

_HOW_TO_ANSWER = (
    'Answer with one JSON object. "action" is your move. When you propose, "keep" is how many of each '
    'item YOU take, and your opponent gets the rest. With any other action, "keep" is ignored.'
)


class SplitPrompter(Prompter):
    def briefing(self, view: SplitView, seat: str) -> str:
        sections = [
            f"You are seat {seat} in a two-party negotiation. Your aim is the highest score for yourself.",
            f"RULES\n{describe(view.rules)}",
            f"THIS MATCH\n{_situation(view)}",
            f"HOW TO ANSWER\n{_HOW_TO_ANSWER}{HOW_TO_MESSAGE * view.rules.messages}",
        ]
        return "\n\n".join(sections)

    def turn(self, view: SplitView, *, with_messages: bool = True) -> str:
        worths = [
            None if entry.keep is None or entry.seat == view.seat else view.worth(view.rest(entry.keep))
            for entry in view.history
        ]
        history = history_lines(
            worths, lambda turn: _entry(view, view.history[turn], with_messages, self.tells_worth)
        )
        return "\n".join(["HISTORY", *history, "", "YOUR TURN", *_notices(view, self.tells_worth)])

    def schema(self, view: SplitView) -> Schema:
        """Only my own share, since two shares invite sums that don't match the pool."""
        fields: dict[str, Schema] = {"action": {"type": "string", "enum": list(view.legal_actions)}}
        if "propose" in view.legal_actions:
            fields["keep"] = object_schema(
                {
                    item: {"type": "integer", "minimum": 0, "maximum": count}
                    for item, count in view.pool.items()
                }
            )
        if view.rules.messages:
            fields["message"] = {"type": "string"}
        return object_schema(fields)

    def read(self, answer: str, view: SplitView) -> SplitMove:
        move = msgspec.json.decode(answer, type=SplitMove, strict=False)
        return SplitMove(
            move.action,
            move.keep if move.action == "propose" else None,
            # Cut rather than repaired: a wordy message is not worth a second call.
            move.message and move.message[: limits.MESSAGE_LENGTH],
        )


def _situation(view: SplitView) -> str:
    return (
        f"The pool: {quoted(view.pool)}\n"
        f"Your private value of one of each, in points: {quoted(view.values)}\n"
        f"The most you can get is {_gain(view, view.wanted)}. No deal scores {view.no_deal:g}.\n"
        "Your opponent has values of its own, which you can't see."
    )


def _entry(view: SplitView, entry: SplitEntry, with_message: bool, with_worth: bool) -> str:
    is_mine = entry.seat == view.seat
    line = f"{'you' if is_mine else 'your opponent'}: {entry.action}."
    if entry.keep is not None:
        mine = entry.keep if is_mine else view.rest(entry.keep)
        worth = f", {view.worth(mine):g} points" if with_worth else ""
        line += f" You get {quoted(mine)}{worth}; they get {quoted(view.rest(mine))}."
    if entry.message and with_message:
        line += f" Message: {quoted(entry.message)}"
    return line


def _notices(view: SplitView, with_worth: bool) -> Iterator[str]:
    at_most = "at most " if view.rules.end_chance else ""
    yield f"This is round {view.round} of {at_most}{view.rounds}."
    if view.offer is None:
        yield "There is no offer that you can accept."
    else:
        worth = f": {_gain(view, view.offer)}" if with_worth else ""
        yield f"If you accept now, you get {quoted(view.offer)}{worth}."
    if view.is_last_turn:
        answer = "Your opponent moves once more" if view.can_be_answered else "Nobody moves after you"
        yield f"WARNING: this is the FINAL ROUND. {answer}, and without a deal you score {view.no_deal:g}."
    elif view.end_chance:
        yield f"WARNING: there is a {view.end_chance:.0%} chance that this is the final round."
    yield f"You may: {', '.join(view.legal_actions)}."


def _gain(view: SplitView, bundle: Mapping[str, int]) -> str:
    return f"{view.worth(bundle):g} points, which scores {round(view.score(bundle), 2):g}"
