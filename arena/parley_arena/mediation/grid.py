"""A row as its person sees it: whether each option, taken alone, suits them, and what they are asked."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from parley_games.council.validator import Interests, Need
from parley_games.matching.index import OptionIndex
from parley_games.matching.rows import Resolver, as_confirmed
from parley_games.wording import listed
from parley_protocol.constraints import CheckResult, Constraints
from parley_protocol.council import Agenda, CouncilScenario, Party
from parley_protocol.mediation import Cell

_ANSWERS: dict[CheckResult, str] = {"violated": "no", "unknown": "can't tell", "met": "yes"}
"""Worst first."""


class RowAsRead:
    """What a person's words say of each option, with the guesses in and their corrections left out."""

    def __init__(self, agenda: Agenda, index: OptionIndex, party: Party) -> None:
        self.constraints = party.constraints or Constraints()
        uncorrected = replace(as_confirmed(self.constraints), corrections={})
        row = Resolver(agenda, index, uncorrected, confirmed=False).row()
        self._me = Interests(agenda, Party(name=party.name, row=row))
        doubts = [each.doubt for each in row.budgets if each.doubt]
        self.question = question(self.constraints.unparsed, doubts)

    def cells(self, corrections: Mapping[str, Mapping[str, bool]]) -> Iterator[Cell]:
        for number, (issue, option) in enumerate(self._me.catalog.choices):
            cost = list(self._judge_cost(number))
            needs = ((each.cells[number].verdict, each.reason([number])) for each in self._needs_on(number))
            verdict, reason = _worst([*cost, *needs])
            can_correct = _worst(cost)[0] != "violated"
            suits = corrections.get(issue, {}).get(option) if can_correct else None
            if suits is not None:
                reason = f"corrected from {_ANSWERS[verdict]}: {reason}"
                doubts = (each for each in cost if each[0] == "unknown")
                verdict, reason = _worst([("met" if suits else "violated", reason), *doubts])
            yield Cell(self._me.party.name, issue, option, verdict, reason, suits is not None, can_correct)

    def objections(self, issue: str, option: str) -> set[tuple[str, ...]]:
        """All that a Yes to this option would overrule."""
        number = self._me.catalog.numbers[issue, option]
        verdicts = ((each.text, each.cells[number].verdict) for each in self._needs_on(number))
        unmet = {(text, verdict) for text, verdict in verdicts if verdict != "met"}
        return unmet | {(clause,) for clause in self.constraints.unparsed}

    def _needs_on(self, number: int) -> list[Need]:
        return [need for need in self._me.needs if number in need.cells]

    def _judge_cost(self, number: int) -> Iterator[tuple[CheckResult, str]]:
        catalog = self._me.catalog
        for rule in (each for each in self._me.budgets if each.is_ceiling):
            if number in catalog.unpriced:
                yield "unknown", "it has no price"
            elif catalog.options[number].cost is None:
                continue
            elif not rule.is_comparable:
                yield "unknown", f"its price can't be compared with {rule.amount(rule.value)}"
            else:
                verdict: CheckResult = "violated" if rule.costs[number] > rule.value else "met"
                yield verdict, rule.compare(float(rule.costs[number]), verdict)


def rows_as_read(scenario: CouncilScenario) -> list[RowAsRead]:
    index = OptionIndex(scenario.agenda.issues, scenario.agenda.aliases)
    return [RowAsRead(scenario.agenda, index, party) for party in scenario.parties]


def grid(scenario: CouncilScenario) -> Iterator[Cell]:
    """Empty for a brief, which has no real options."""
    if not scenario.agenda.brief:
        for row in rows_as_read(scenario):
            yield from row.cells(row.constraints.corrections)


def question(unread: Sequence[str], doubts: Sequence[str]) -> str | None:
    """One question, however much is open."""
    quotes = listed(f"“{clause}”" for clause in unread)
    asked = [f"Does {quotes} rule anything out?"] if unread else []
    asked += (f"{doubt[0].upper()}{doubt[1:]}. Is that all right?" for doubt in doubts)
    return " ".join(asked) or None


def _worst(judgements: Sequence[tuple[CheckResult, str]]) -> tuple[CheckResult, str]:
    for worst in _ANSWERS:
        if reasons := dict.fromkeys(reason for verdict, reason in judgements if verdict == worst):
            return worst, "; ".join(reasons)
    return "met", "nothing speaks against it"
