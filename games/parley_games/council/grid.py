"""People against options: whether each option, taken alone, suits each person."""

from collections.abc import Iterator

from parley_games.council.interests import Interests
from parley_games.council.needs import Judgement, OptionRule
from parley_games.council.validator import Budget
from parley_games.council.wording import money
from parley_protocol.council import CouncilScenario
from parley_protocol.mediation import Cell, CheckResult

_WORST_FIRST: tuple[CheckResult, ...] = ("violated", "unknown", "met")


def grid(scenario: CouncilScenario) -> Iterator[Cell]:
    """Empty for a brief, which has no real options."""
    for party in () if scenario.agenda.brief else scenario.parties:
        interests = Interests(scenario.agenda, party)
        for issue, numbers in interests.catalog.numbers.items():
            for option, number in numbers.items():
                cost = list(_judge_cost(interests, number))
                judgements = [*cost, *_judge_needs(interests, number)]
                if interests.constraints.corrections.get(issue, {}).get(option):
                    judgements = [*cost, Judgement("met", f"they confirmed {option} themselves")]
                verdicts = {each.verdict for each in judgements}
                verdict = next((each for each in _WORST_FIRST if each in verdicts), _WORST_FIRST[-1])
                reasons = dict.fromkeys(each.reason for each in judgements if each.verdict == verdict)
                reason = "; ".join(reasons) or "nothing that they need bears on it"
                yield Cell(party.name, issue, option, verdict, reason, all(c[0] != "violated" for c in cost))


def _judge_needs(interests: Interests, number: int) -> Iterator[Judgement]:
    for rule in interests.needs:
        if isinstance(rule, OptionRule) and number in rule.judgements:
            yield rule.judgements[number]
    for unread in interests.unread:
        guessed = (guess.judgements[number].verdict for guess in unread.guesses if number in guess.judgements)
        outcome = "may rule it out" if "violated" in guessed else "was not understood"
        yield Judgement("unknown", f'"{unread.clause}" {outcome}')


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
            elif cost is not None:
                yield Judgement("met", f"{money(cost, rule.currency)} is at most {limit}")
