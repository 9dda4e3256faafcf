"""A rule set of `split` in plain words, for people and for language models."""

from parley_protocol import limits
from parley_protocol.split import SplitRules


def describe(config: SplitRules) -> str:
    paragraphs = (_scenario(config), _moves(config), _deadline(config), _scoring(config))
    return "\n\n".join(" ".join(sentences) for sentences in paragraphs)


def _scenario(rules: SplitRules) -> list[str]:
    opening = f"Two seats, A and B, divide a pool of items: {', '.join(rules.items)}."
    secrecy = "Each seat knows the pool and its own value for each item, but not the other seat's values."
    if rules.fixed:
        return [opening, secrecy, "The host chose the pool and the values, and every match uses them."]
    counts = f"The pool has {_span(rules.min_count, rules.max_count)} of each"
    if rules.max_objects is not None:
        counts += f", and at most {rules.max_objects} objects in all"
    values = f"Values are whole numbers from {rules.min_value} to {rules.max_value}"
    if rules.total_value is not None:
        values += f", and the whole pool is worth {rules.total_value} to each seat"
    drawing = "Each match draws a pool, then two different lists of values, uniformly from all that fit."
    return [opening, f"{counts}.", secrecy, f"{values}.", drawing]


def _moves(rules: SplitRules) -> list[str]:
    return [
        "In each round A moves, then B. A move is to propose, accept or reject.",
        "A proposal says what you would keep; the other seat gets the rest.",
        "The latest proposal is the standing offer. Only the other seat may accept it, which ends the match",
        "with that deal. A reject leaves it standing. Both seats see every move.",
        f"A move may carry a public message of up to {limits.MESSAGE_LENGTH} characters."
        if rules.messages
        else "There are no messages.",
    ]


def _deadline(rules: SplitRules) -> list[str]:
    rounds = f"{rules.rounds} round{'s' * (rules.rounds != 1)}"
    sentences = [f"A match lasts at most {rounds}."]
    if rules.end_chance and rules.end_from_round < rules.rounds:
        sentences.append(
            f"After each round from round {rules.end_from_round} on, it ends with probability "
            f"{rules.end_chance:g}; neither seat is told when."
        )
    if rules.final_offer:
        return [
            *sentences,
            f"In round {rules.rounds} A makes the final offer, and B may only accept or reject.",
        ]
    return [*sentences, "B moves last, so a proposal by B in the last round can't be accepted."]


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


def _span(least: int, most: int) -> str:
    return str(least) if least == most else f"{least} to {most}"
