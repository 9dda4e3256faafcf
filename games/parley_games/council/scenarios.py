"""Making a scenario from a request, and refusing one that can't be played."""

from collections.abc import Iterable, Sequence
from math import prod

import msgspec
from msgspec import UNSET
from msgspec.structs import replace

from parley_games.matching.brief import brief_issues
from parley_games.matching.index import OptionIndex
from parley_games.matching.rows import Resolver, as_confirmed
from parley_games.wording import currency_code
from parley_protocol.constraints import LONGEST_TERM, MOST_AMOUNT, Constraints, Row
from parley_protocol.council import (
    MOST_OPTIONS,
    MOST_PARTIES,
    RULES_VERSION,
    Agenda,
    Aliases,
    CouncilScenario,
    Issue,
    Party,
)
from parley_protocol.mediation import MediationRequest, Stakeholder
from parley_protocol.names import name_key

_MOST_ISSUES = 100
_MOST_PLANS = 2_000_000
_MOST_TERMS = 50
_MOST_ALIASES = 200
_MOST_BYTES = 256_000
_MOST_GRID_BYTES = 600_000


def party_of(stakeholder: Stakeholder) -> Party:
    if isinstance(stakeholder.constraints, str):
        raise ValueError(
            f"{stakeholder.name}'s constraints are text, and a scenario needs the structured form; "
            "`parley mediate --json` prints it under `request`"
        )
    party = msgspec.convert(stakeholder, Party, from_attributes=True)
    if not (given := party.constraints):
        return party
    given = replace(given, currency=given.currency and currency_code(given.currency))
    return replace(party, constraints=as_confirmed(given) if stakeholder.confirmed else given)


def budget_currencies(parties: Iterable[Party]) -> list[str]:
    budgets = (party.constraints for party in parties if party.constraints)
    stated = (each.currency for each in budgets if (each.budget_min, each.budget_max) != (None, None))
    return sorted(set(filter(None, stated)))


def scenario_of(request: MediationRequest) -> CouncilScenario:
    """With no issues, the agenda is a group brief. Raises `ValueError` if it can't be played."""
    parties, issues = tuple(map(party_of, request.stakeholders)), request.issues or ()
    # These are checked first, since the work of making a brief grows with them.
    check_options(issues, request.aliases)
    _check_terms(parties)
    dearest = sum(max(option.cost or 0 for option in issue.options) for issue in issues)
    _check_limit("the dearest plan costs {}", dearest, MOST_AMOUNT)
    everyone = [party.constraints or Constraints() for party in parties]
    if not issues and len({each.budget_period for each in everyone} - {None}) > 1:
        raise ValueError("the budgets are for different periods; state them for the same one, or add options")
    currencies = [request.currency.upper()] if request.currency else budget_currencies(parties)
    currency = currencies[0] if len(currencies) == 1 else None
    agenda = Agenda(
        context=request.context,
        issues=issues or brief_issues(everyone, currency, request.aliases),
        currency=currency,
        aliases=request.aliases,
        brief=not issues,
        version=RULES_VERSION,
    )
    scenario = CouncilScenario(agenda=agenda, parties=parties, quorum=request.quorum or len(parties))
    _check_without_rows(scenario)
    index = OptionIndex(agenda.issues, agenda.aliases)
    resolved = (
        replace(party, row=Resolver(agenda, index, party.constraints, given.confirmed).row())
        if party.constraints
        else party
        for party, given in zip(parties, request.stakeholders, strict=True)
    )
    scenario = replace(scenario, parties=tuple(resolved))
    _check_rows(scenario)
    return scenario


def check_scenario(scenario: CouncilScenario) -> None:
    unresolved = tuple(replace(each, row=UNSET) for each in scenario.parties)
    _check_without_rows(replace(scenario, parties=unresolved))
    _check_rows(scenario)


def _check_rows(scenario: CouncilScenario) -> None:
    rows = [party.row or None for party in scenario.parties]
    _check_limit("the grid takes {} bytes", len(msgspec.json.encode(rows)), _MOST_GRID_BYTES)
    count = sum(len(issue.options) for issue in scenario.agenda.issues)
    for party in scenario.parties:
        if party.constraints and not party.row and scenario.agenda.version == RULES_VERSION:
            raise ValueError(f"{party.name} has constraints and no row; give the scenario as a request")
        if party.row and not _fits(party.row, count):
            raise ValueError(f"{party.name}'s row does not fit the {count} options")


def _fits(row: Row, options: int) -> bool:
    needs = [*row.needs, *(guess for doubt in row.doubts for guess in doubt.guesses)]
    named = [*row.wishes.values(), *(doubt.options or () for doubt in row.doubts)]
    named += [cells.options for need in needs for cells in need.cells]
    named += [way.any_of + way.none_of for need in needs for way in need.ways]
    are_costed = all(len(budget.costs) in (0, options) for budget in row.budgets)
    return are_costed and all(number < options for numbers in named for number in numbers)


def _check_without_rows(scenario: CouncilScenario) -> None:
    parties = scenario.parties
    if not 1 <= len(parties) <= MOST_PARTIES:
        raise ValueError(f"a council has 1 to {MOST_PARTIES} parties, not {len(parties)}")
    if scenario.quorum > len(parties):
        raise ValueError(f"the quorum is {scenario.quorum}, but there are only {len(parties)} parties")
    _check_distinct("stakeholders", (party.name for party in parties))
    check_options(scenario.agenda.issues, scenario.agenda.aliases)
    _check_terms(parties)
    _check_limit("the scenario takes {} bytes", len(msgspec.json.encode(scenario)), _MOST_BYTES)
    for party in parties:
        _check_party(party, scenario.agenda)


def check_options(issues: Sequence[Issue], aliases: Aliases) -> None:
    if sum(1 + len(others) for others in aliases.values()) > _MOST_ALIASES:
        raise ValueError(f"the aliases may hold {_MOST_ALIASES} names at most")
    sizes = [len(issue.options) for issue in issues]
    _check_limit("the options take {} bytes", len(msgspec.json.encode(issues)), _MOST_BYTES)
    _check_limit("there are {} issues", len(sizes), _MOST_ISSUES)
    _check_limit("there are {} options", sum(sizes), MOST_OPTIONS)
    advice = "; drop some, or settle independent issues separately"
    _check_limit("these options make {} plans", prod(sizes), _MOST_PLANS, advice)
    _check_distinct("issues", (issue.name for issue in issues))
    for issue in issues:
        _check_distinct(f"options for {issue.name!r}", (option.name for option in issue.options))


def _check_limit(finding: str, amount: float, limit: float, advice: str = "") -> None:
    if amount > limit:
        raise ValueError(f"{finding.format(f'{round(amount):,}')}, and the limit is {limit:,.0f}{advice}")


def _check_distinct(plural: str, names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if not name_key(name):
            raise ValueError(f"one of the {plural} has a blank name")
        if name_key(name) in seen:
            raise ValueError(f"two {plural} are called {name!r}")
        seen.add(name_key(name))


def _check_terms(parties: Iterable[Party]) -> None:
    for party in parties:
        given = party.constraints or Constraints()
        terms = (*given.must_have, *given.reject, *given.preferences, *(each.term for each in given.guesses))
        terms += (*{*given.allergies} - {*terms}, *(each.what for each in given.limits))
        if len(terms) > _MOST_TERMS:
            raise ValueError(f"{party.name} names {len(terms)} things, and the limit is {_MOST_TERMS}")
        if not all(0 < len(term.strip()) <= LONGEST_TERM for term in terms):
            raise ValueError(f"each thing that {party.name} names needs 1 to {LONGEST_TERM} characters")


def _check_party(party: Party, agenda: Agenda) -> None:
    options = {issue.name: [option.name for option in issue.options] for issue in agenda.issues}
    if party.scores and agenda.brief:
        raise ValueError(f"{party.name} has scores, so the request needs the `issues` that they score")
    corrections = party.constraints.corrections if party.constraints else {}
    for verb, given in (("scores", party.scores or {}), ("corrects", corrections)):
        who = f"{party.name} {verb}"
        for issue, named in given.items():
            if issue not in options:
                raise ValueError(f"{who} the issue {issue!r}; the issues are {', '.join(options)}")
            if unknown := next((option for option in named if option not in options[issue]), None):
                raise ValueError(f"{who} {unknown!r}; {issue!r} has {', '.join(options[issue])}")
    if not party.scores and not 0 <= (party.threshold or 0) <= 1:
        raise ValueError(f"{party.name} has no scores, so the threshold is a utility, from 0 to 1")
