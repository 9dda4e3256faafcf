"""Reads amounts as the ends of a budget, and settles between those that disagree."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from parley_bots.extraction.clauses import Clause
from parley_bots.extraction.tokens import ABSENCES, BOUNDS, NEGATIONS, Tag, tags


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
    for claim, clause in sorted(claims, key=lambda pair: -pair[0].firmness):
        if not _absorb(budget, claim):
            budget.unread.append(clause)
    return budget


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
    if not clause.is_clear or Tag.REMARK in tags(clause.before) or said & ABSENCES:
        return None
    # A bare "no" after the amount starts another thought: "500 no more".
    negations = sum(token.tag in NEGATIONS or token.text.endswith("not do") for token in around)
    if negations > 1 or (negations and Tag.NEED in tags(clause.before)):
        return None
    is_fact = (
        clause.subject
        and not said & (BOUNDS | {Tag.MUST, Tag.STRETCH, Tag.WANT})
        and not _names_budget(clause)
    )
    if is_fact:  # "tickets are $40"
        return None

    firmness = _firmness(said)
    if figure.low is not None:
        return None if negations else _Claim(figure.low, figure.value, figure.currency, firmness)
    is_ceiling = _is_ceiling(said, bool(negations))
    if is_ceiling is None:
        return None
    low, high = (None, figure.value) if is_ceiling else (figure.value, None)
    return _Claim(low, high, figure.currency, firmness)


def _names_budget(clause: Clause) -> bool:
    around = clause.before + clause.after
    if any(
        token.tag is Tag.BUDGET and token.text not in ("cost", "costs", "fee", "fare") for token in around
    ):
        return True
    return Tag.AUX not in tags(around) and (tags(clause.subject) == {Tag.TOPIC} or Tag.USE in tags(around))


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
