"""People against options: whether each option, taken alone, suits each person."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from parley_games.council.interests import Interests
from parley_games.council.needs import Judgement, OptionRule, UnreadClause
from parley_games.council.validator import Budget
from parley_games.council.wording import money
from parley_protocol.constraints import Constraints
from parley_protocol.council import CouncilScenario
from parley_protocol.mediation import Cell, CheckResult

_ANSWERS: dict[CheckResult, str] = {"violated": "no", "unknown": "can't tell", "met": "yes"}
"""Worst first."""


def grid(scenario: CouncilScenario) -> Iterator[Cell]:
    """Empty for a brief, which has no real options."""
    for party in () if scenario.agenda.brief else scenario.parties:
        constraints = party.constraints or Constraints()
        as_read = Interests(scenario.agenda, replace(party, constraints=replace(constraints, corrections={})))
        for issue, numbers in as_read.catalog.numbers.items():
            for option, number in numbers.items():
                cost = list(_judge_cost(as_read, number))
                judgement = _worst([*cost, *_judge_needs(as_read, number)])
                can_correct = _worst(cost).verdict != "violated"
                suits = constraints.corrections.get(issue, {}).get(option) if can_correct else None
                if suits is not None:
                    # The words may have changed since, so what the correction overrules stays in sight.
                    reason = f"corrected from {_ANSWERS[judgement.verdict]}: {judgement.reason}"
                    doubts = (each for each in cost if each.verdict == "unknown")
                    judgement = _worst([Judgement("met" if suits else "violated", reason), *doubts])
                yield Cell(party.name, issue, option, *judgement, suits is not None, can_correct)


def _worst(judgements: Sequence[Judgement]) -> Judgement:
    verdicts = {each.verdict for each in judgements}
    for verdict in _ANSWERS:
        if verdict in verdicts:
            reasons = dict.fromkeys(each.reason for each in judgements if each.verdict == verdict)
            return Judgement(verdict, "; ".join(reasons))
    return Judgement("met", "none of their needs applies")


def _judge_needs(interests: Interests, number: int) -> Iterator[Judgement]:
    for rule in interests.needs:
        if isinstance(rule, OptionRule) and number in rule.judgements:
            yield rule.judgements[number]
    against = [each.clause for each in interests.unread if _may_rule_out(each, number)]
    for clause in against or [each.clause for each in interests.unread]:
        yield Judgement("unknown", f'"{clause}" {"may rule it out" if against else "was not understood"}')


def _may_rule_out(unread: UnreadClause, number: int) -> bool:
    judgements = (each.judgements.get(number) for each in unread.guesses)
    return any(each and each.verdict == "violated" for each in judgements)


def _judge_cost(interests: Interests, number: int) -> Iterator[Judgement]:
    catalog = interests.catalog
    for rule in interests.needs:
        if isinstance(rule, Budget) and rule.kind == "budget_max":
            cost, limit = catalog.options[number].cost, money(rule.value, rule.currency)
            if catalog.unpriced[number]:
                yield Judgement("unknown", "it has no price")
            elif cost is not None and rule.currency != catalog.agenda.currency:
                yield Judgement("unknown", f"its price can't be compared with {limit}")
            elif cost is not None and cost > rule.value:
                yield Judgement("violated", f"{money(cost, rule.currency)} is over the limit of {limit}")
            elif cost and rule.doubt:
                yield Judgement("unknown", rule.doubt)
            elif cost is not None:
                yield Judgement("met", f"{money(cost, rule.currency)} is at most {limit}")
