"""`split` in plain words: its rules, what a language model is told, and how its answer is read."""

from collections.abc import Iterator, Mapping

import msgspec

from parley_games import offers
from parley_protocol.prompter import Prompter, Schema, object_schema, quoted
from parley_protocol.split import Bundle, SplitEntry, SplitMove, SplitRules, SplitView

_MOVES = (
    "In each round A moves, then B. A move is to propose, accept or reject.",
    "A proposal says what you would keep; the other seat gets the rest.",
    "The latest proposal is the standing offer. Only the other seat may accept it, which ends the match",
    "with that deal. A reject leaves it standing. Both seats see every move.",
)
_HOW_TO_PROPOSE = (
    '"keep" is how many of each item YOU take, and your opponent gets the rest. '
    'With any other action, "keep" is ignored.'
)


def describe(config: SplitRules) -> str:
    moves = (*_MOVES, offers.rule_of_messages(config.messages))
    return offers.paragraphs(_scenario(config), moves, _deadline(config), _scoring(config))


def _scenario(rules: SplitRules) -> list[str]:
    opening = f"Two seats, A and B, divide a pool of items: {', '.join(rules.items)}."
    secrecy = "Each seat knows the pool and its own value for each item, but not the other seat's values."
    if rules.fixed:
        return [opening, secrecy, "The host chose the pool and the values, and every match uses them."]
    least, most = rules.min_count, rules.max_count
    counts = f"The pool has {least} of each" if least == most else f"The pool has {least} to {most} of each"
    if rules.max_objects is not None:
        counts += f", and at most {rules.max_objects} objects in all"
    values = f"Values are whole numbers from {rules.min_value} to {rules.max_value}"
    if rules.total_value is not None:
        values += f", and the whole pool is worth {rules.total_value} to each seat"
    drawing = "Each match draws a pool, then two different lists of values, uniformly from all that fit."
    return [opening, f"{counts}.", secrecy, f"{values}.", drawing]


def _deadline(rules: SplitRules) -> Iterator[str]:
    yield f"A match lasts at most {rules.rounds} round{'s' * (rules.rounds != 1)}."
    if rules.end_chance and rules.end_from_round < rules.rounds:
        yield f"After each round from round {rules.end_from_round} on, it ends with probability"
        yield f"{rules.end_chance:g}; neither seat is told when."
    final_offer = f"In round {rules.rounds} A makes the final offer, and B may only accept or reject."
    yield final_offer if rules.final_offer else offers.B_MOVES_LAST


def _scoring(rules: SplitRules) -> list[str]:
    deal = "A deal scores your points: the total value, to you, of the items you get"
    if rules.scoring == "share":
        deal += ", divided by the most you could get"
    no_deal = f"{rules.no_deal:g}"
    if rules.no_deal_per_item:
        total = rules.no_deal + rules.no_deal_per_item * len(rules.items)
        base = f"{no_deal}, plus " if rules.no_deal else ""
        no_deal = f"{total:g} ({base}{rules.no_deal_per_item:g} for each item)"
    return [f"{deal}.", f"With no deal, each seat scores {no_deal}."]


class SplitPrompter(Prompter):
    def briefing(self, view: SplitView, seat: str) -> str:
        situation = (
            f"The pool: {quoted(view.pool)}\n"
            f"Your private value of one of each, in points: {quoted(view.values)}\n"
            f"The most you can get is {_gain(view, view.wanted)}. No deal scores {view.no_deal:g}.\n"
            "Your opponent has values of its own, which you can't see."
        )
        sections = {"RULES": describe(view.rules), "THIS MATCH": situation}
        return offers.briefing(seat, sections, _HOW_TO_PROPOSE, view.rules.messages)

    def turn(self, view: SplitView, *, with_messages: bool = True) -> str:
        def terms(entry: SplitEntry) -> str:
            mine = _my_part(view, entry)
            worth = f", {view.worth(mine):g} points" if self.tells_worth else ""
            return f"You get {quoted(mine)}{worth}; they get {quoted(view.rest(mine))}."

        notices = _notices(view, self.tells_worth)
        return offers.question(view, with_messages, lambda e: view.worth(_my_part(view, e)), terms, notices)

    def schema(self, view: SplitView) -> Schema:
        """Only my own share, since two shares invite sums that don't match the pool."""
        keep = {item: {"type": "integer", "minimum": 0, "maximum": most} for item, most in view.pool.items()}
        terms = {"keep": object_schema(keep)} if "propose" in view.legal_actions else {}
        return offers.move_schema(view.legal_actions, terms, view.rules.messages)

    def read(self, answer: str, view: SplitView) -> SplitMove:
        move = msgspec.json.decode(answer, type=SplitMove, strict=False)
        keep = move.keep if move.action == "propose" else None
        return SplitMove(move.action, keep, offers.shortened(move.message))


def _my_part(view: SplitView, proposal: SplitEntry) -> Bundle:
    keep = proposal.keep or {}
    return keep if proposal.seat == view.seat else view.rest(keep)


def _notices(view: SplitView, with_worth: bool) -> Iterator[str]:
    at_most = "at most " if view.rules.end_chance else ""
    yield f"This is round {view.round} of {at_most}{view.rounds}."
    if view.offer is None:
        yield "There is no offer that you can accept."
    else:
        worth = f": {_gain(view, view.offer)}" if with_worth else ""
        yield f"If you accept now, you get {quoted(view.offer)}{worth}."
    if view.is_last_turn:
        yield offers.final_warning(view, f"{view.no_deal:g}")
    elif view.end_chance:
        yield f"WARNING: there is a {view.end_chance:.0%} chance that this is the final round."


def _gain(view: SplitView, bundle: Mapping[str, int]) -> str:
    return f"{view.worth(bundle):g} points, which scores {round(view.score(bundle), 2):g}"
