"""Reads amounts as the ends of a budget, and settles between those that disagree."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise

from parley_bots.extraction.clauses import Clause
from parley_bots.extraction.tokens import ABSENCES, ATTITUDES, BOUNDS, NEGATIONS, Tag, tags


class _Firmness(IntEnum):
    WISHED = 0  # ideally under 500
    MENTIONED = 1  # about 500
    STATED = 2  # max 500
    REVISED = 3  # could stretch to 500


@dataclass(frozen=True)
class _Claim:
    low: float | None
    high: float | None
    currency: str | None
    firmness: _Firmness


@dataclass
class Budget:
    low: float | None = None
    high: float | None = None
    currency: str | None = None
    unread: list[Clause] = field(default_factory=list)


def read_budget(clauses: Sequence[Clause]) -> Budget:
    """The firmest claim to each end wins. One that it contradicts, or in another currency, is left unread."""
    budget = Budget()
    claims = []
    for clause in clauses:
        if claim := _claim(clause):
            claims.append((claim, clause))
        else:
            budget.unread.append(clause)
    is_revised = any(claim.firmness is _Firmness.REVISED for claim, _ in claims)
    for claim, clause in sorted(claims, key=lambda pair: -pair[0].firmness):
        if is_revised and _was_stretched(claim, budget):
            budget.currency = budget.currency or claim.currency
        elif not _absorb(budget, claim):
            budget.unread.append(clause)
    return budget


def _was_stretched(claim: _Claim, budget: Budget) -> bool:
    """In "£50, but I could stretch to 70", the first amount gives way rather than disagrees."""
    is_lower_ceiling = claim.low is None and (claim.high or 0) < (budget.high or 0)
    return is_lower_ceiling and len({claim.currency, budget.currency} - {None}) < 2


def _absorb(budget: Budget, claim: _Claim) -> bool:
    """Takes from the claim what is not settled yet, and says whether all of it now holds."""
    if budget.currency and claim.currency not in (None, budget.currency):
        return False
    low = claim.low if budget.low is None else budget.low
    high = claim.high if budget.high is None else budget.high
    if low is not None and high is not None and low > high:
        return False
    budget.low, budget.high, budget.currency = low, high, budget.currency or claim.currency
    return claim.low in (None, low) and claim.high in (None, high)


def _claim(clause: Clause) -> _Claim | None:
    figure = clause.head[0].figure
    assert figure
    around = clause.before + clause.after
    said = tags(around)
    is_remark = Tag.REMARK in tags(clause.before) and Tag.NO_DEAL not in said  # "if it's over 50, I'm out"
    if not clause.is_clear or is_remark or said & ABSENCES:
        return None
    negations = sum(token.tag in NEGATIONS or token.text.endswith("not do") for token in around)
    if negations > 1 or _is_waived(clause):
        return None
    if _is_a_fact(clause):
        return None

    firmness = _firmness(said)
    if figure.low is not None:
        return None if negations else _Claim(figure.low, figure.value, figure.currency, firmness)
    is_ceiling = _is_ceiling(said, bool(negations))
    if is_ceiling is None:
        return None
    low, high = (None, figure.value) if is_ceiling else (figure.value, None)
    return _Claim(low, high, figure.currency, firmness)


def _is_waived(clause: Clause) -> bool:
    """As in "I don't need to stay under 500", which sets no floor."""
    pairs = pairwise(clause.before)
    is_denied = any(one.tag in NEGATIONS and other.tag in (Tag.NEED, Tag.MUST) for one, other in pairs)
    return is_denied or Tag.WAIVE in tags(clause.before + clause.after)


def _is_a_fact(clause: Clause) -> bool:
    """As "tickets are $40" and "flights cost over $300" are."""
    around = clause.before + clause.after
    said = tags(token for token in around if token.text not in ("cost", "costs", "fee", "fare"))
    if not clause.subject or said & (ATTITUDES | NEGATIONS | {Tag.AT_MOST, Tag.AT_LEAST, Tag.STRETCH}):
        return False
    if Tag.OVER in said:  # "it's a struggle above 500" is no floor
        return True
    has_verb = Tag.AUX in said or said != tags(around)
    return has_verb and not said & {Tag.BUDGET, Tag.UNDER}


def _is_ceiling(said: set[Tag], is_negated: bool) -> bool | None:
    if Tag.OVER in said:
        return is_negated
    if Tag.UNDER in said:
        return not is_negated
    if is_negated:  # "I can't afford 500" doesn't say what they can afford
        return None
    return Tag.AT_LEAST not in said


def _firmness(said: set[Tag]) -> _Firmness:
    if Tag.STRETCH in said:
        return _Firmness.REVISED
    if Tag.LIKE in said:
        return _Firmness.WISHED
    return _Firmness.STATED if said & BOUNDS else _Firmness.MENTIONED
