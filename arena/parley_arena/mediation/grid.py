"""A row as its person sees it: whether each option, taken alone, suits them, and what they are asked."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from parley_games.council.interests import Interests
from parley_games.council.validator import Budget, Need
from parley_games.matching.index import OptionIndex
from parley_games.matching.needs import Judgement
from parley_games.matching.rows import Resolver, as_confirmed
from parley_games.wording import listed
from parley_protocol.constraints import Constraints
from parley_protocol.council import Agenda, CouncilScenario, Party
from parley_protocol.grid import CheckResult
from parley_protocol.mediation import Cell

_ANSWERS: dict[CheckResult, str] = {"violated": "no", "unknown": "can't tell", "met": "yes"}
"""Worst first."""


class RowAsRead:
    """What a person's words say of each option, with the guesses in and their corrections left out."""

    def __init__(self, agenda: Agenda, index: OptionIndex, name: str, constraints: Constraints) -> None:
        self._name, self._constraints = name, constraints
        uncorrected = replace(as_confirmed(constraints), corrections={})
        row = Resolver(agenda, index, uncorrected, is_confirmed=False).row()
        self._interests = Interests(agenda, Party(name=name, row=row))
        self._catalog = self._interests.catalog

    def cells(self, corrections: Mapping[str, Mapping[str, bool]]) -> Iterator[Cell]:
        for issue, numbers in self._catalog.numbers.items():
            for option, number in numbers.items():
                cost = list(self._judge_cost(number))
                judgement = _worst([*cost, *self._judge_needs(number)])
                can_correct = _worst(cost).verdict != "violated"
                suits = corrections.get(issue, {}).get(option) if can_correct else None
                if suits is not None:
                    reason = f"corrected from {_ANSWERS[judgement.verdict]}: {judgement.reason}"
                    doubts = (each for each in cost if each.verdict == "unknown")
                    judgement = _worst([Judgement("met" if suits else "violated", reason), *doubts])
                yield Cell(self._name, issue, option, *judgement[:2], suits is not None, can_correct)

    def objections(self, issue: str, option: str) -> set[tuple[str, ...]]:
        """All that a Yes to this option would overrule."""
        number = self._catalog.numbers[issue][option]
        verdicts = ((rule, rule.cells[number].verdict) for rule in self._needs_on(number))
        unmet = {(rule.text, verdict) for rule, verdict in verdicts if verdict != "met"}
        return unmet | {(clause,) for clause in self._constraints.unparsed}

    def question(self) -> str | None:
        return question(self._constraints.unparsed, self._interests.budget_doubts)

    def _needs_on(self, number: int) -> Iterator[Need]:
        return (rule for rule in self._interests.needs if isinstance(rule, Need) and number in rule.cells)

    def _judge_needs(self, number: int) -> Iterator[Judgement]:
        return (
            Judgement(rule.cells[number].verdict, rule.reason([number])) for rule in self._needs_on(number)
        )

    def _judge_cost(self, number: int) -> Iterator[Judgement]:
        for rule in self._interests.needs:
            if isinstance(rule, Budget) and rule.kind == "budget_max":
                cost, limit = rule.amount(float(rule.costs[number])), rule.amount(rule.value)
                if self._catalog.unpriced[number]:
                    yield Judgement("unknown", "it has no price")
                elif self._catalog.options[number].cost is None:
                    continue
                elif not rule.is_comparable:
                    yield Judgement("unknown", f"its price can't be compared with {limit}")
                elif rule.costs[number] > rule.value:
                    yield Judgement("violated", f"{cost} is over the limit of {limit}")
                else:
                    yield Judgement("met", f"{cost} is at most {limit}")


def rows_as_read(scenario: CouncilScenario) -> dict[str, RowAsRead]:
    agenda = scenario.agenda
    index = OptionIndex(agenda.issues, agenda.aliases)
    return {
        party.name: RowAsRead(agenda, index, party.name, party.constraints or Constraints())
        for party in scenario.parties
    }


def grid(scenario: CouncilScenario) -> list[Cell]:
    """Empty for a brief, which has no real options."""
    rows = {} if scenario.agenda.brief else rows_as_read(scenario)
    given = {party.name: (party.constraints or Constraints()).corrections for party in scenario.parties}
    return [cell for name, row in rows.items() for cell in row.cells(given[name])]


def question(unread: Sequence[str], doubts: Sequence[str]) -> str | None:
    """One question, however much is open."""
    quotes = listed(f"“{clause}”" for clause in unread)
    asked = [f"Does {quotes} rule anything out?"] if unread else []
    return (
        " ".join([*asked, *(f"{doubt[0].upper()}{doubt[1:]}. Is that all right?" for doubt in doubts)])
        or None
    )


def _worst(judgements: Sequence[Judgement]) -> Judgement:
    verdicts = {each.verdict for each in judgements}
    for verdict in _ANSWERS:
        if verdict in verdicts:
            reasons = dict.fromkeys(each.reason for each in judgements if each.verdict == verdict)
            return Judgement(verdict, "; ".join(reasons))
    return Judgement("met", "nothing speaks against it")
