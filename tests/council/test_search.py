"""The bulk searches, against plain loops over every plan."""

from itertools import combinations, islice, product
from statistics import harmonic_mean

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec.structs import asdict, replace

from parley_games.council import conflicts
from parley_games.council.conflicts import find_conflict, find_fixes
from parley_games.council.scenarios import scenario_of
from parley_games.council.survey import Survey
from parley_games.council.validator import Interests
from parley_protocol.constraints import Constraints
from parley_protocol.council import Agenda, Issue, Option, Party
from parley_protocol.mediation import MediationRequest, Stakeholder
from tests.council.samples import agenda_of, council, person

TERMS = st.sampled_from(["pool", "wifi", "beach", "non-smoking", "smoking"])
FEW_TERMS = st.lists(TERMS, max_size=2, unique=True).map(tuple)
CONSTRAINTS = st.builds(
    Constraints,
    budget_min=st.none() | st.integers(0, 6),
    budget_max=st.none() | st.integers(0, 20),
    currency=st.sampled_from([None, None, "INR", "USD"]),
    must_have=st.lists(TERMS, max_size=1).map(tuple),
    reject=FEW_TERMS,
    preferences=FEW_TERMS,
)


@st.composite
def scenarios(draw):
    issues = tuple(
        Issue(name, tuple(Option(f"o{n}", draw(st.integers(0, 9)), draw(FEW_TERMS)) for n in range(size)))
        for name, size in zip("abc", draw(st.lists(st.integers(1, 3), min_size=1, max_size=3)), strict=False)
    )
    parties = []
    for name in "WXYZ"[: draw(st.integers(2, 4))]:
        party = Party(name=name, veto=draw(st.booleans()), constraints=draw(st.none() | CONSTRAINTS))
        if draw(st.booleans()):
            scores = {i.name: {o.name: draw(st.integers(-2, 9)) for o in i.options} for i in issues}
            party = replace(party, scores=scores, threshold=draw(st.integers(0, 12)))
        parties.append(party)
    return council(*parties, agenda=Agenda(issues=issues), quorum=draw(st.integers(1, len(parties))))


def every_plan(scenario):
    issues = scenario.agenda.issues
    for options in product(*(issue.options for issue in issues)):
        yield {issue.name: option.name for issue, option in zip(issues, options, strict=True)}


def breaches(scenario, plan):
    checks = (check for party in scenario.parties for check in Interests(scenario.agenda, party).checks(plan))
    return {(c.stakeholder, c.constraint, c.value) for c in checks if c.verdict == "violated"}


def passes_despite(scenario, broken):
    unhappy = {name for name, _, _ in broken}
    vetoed = any(party.veto for party in scenario.parties if party.name in unhappy)
    return not vetoed and len(scenario.parties) - len(unhappy) >= scenario.quorum


def harmony(scenario, plan):
    return harmonic_mean([Interests(scenario.agenda, party).utility(plan) for party in scenario.parties])


def changed(party, fix):
    if party.name not in fix.changes:
        return party
    fields = asdict(fix.changes[party.name])
    threshold = fields.pop("threshold")
    threshold = party.threshold if threshold is None else threshold
    return replace(party, constraints=Constraints(**fields), threshold=threshold)


@settings(max_examples=80)
@given(scenarios())
def test_the_best_plan_is_the_most_harmonious_of_those_that_pass(scenario):
    passing = [plan for plan in every_plan(scenario) if passes_despite(scenario, breaches(scenario, plan))]
    best = Survey(scenario).best_plan()
    assert best in (passing or [None])
    if passing:
        assert harmony(scenario, best) == pytest.approx(max(harmony(scenario, plan) for plan in passing))


@settings(max_examples=60)
@given(scenarios())
def test_the_conflict_and_the_fixes_are_the_smallest(scenario):
    survey = Survey(scenario)
    assume(not survey.passing.any())
    by_plan = [breaches(scenario, plan) for plan in every_plan(scenario)]
    demands = set().union(*by_plan)

    def some_plan_passes(enforced):
        return any(passes_despite(scenario, broken & set(enforced)) for broken in by_plan)

    conflict = {(each.stakeholder, each.constraint, each.value) for each in find_conflict(survey).constraints}
    assert not some_plan_passes(conflict)
    assert all(map(some_plan_passes, combinations(demands, len(conflict) - 1)))

    fixes = list(islice(find_fixes(survey), 3))
    for fix in fixes:
        fixed = replace(scenario, parties=tuple(changed(party, fix) for party in scenario.parties))
        assert passes_despite(fixed, breaches(fixed, fix.choices))
    waived = {each for each in breaches(scenario, fixes[0].choices) if each[0] in fixes[0].changes}
    assert not any(some_plan_passes(demands - set(fewer)) for fewer in combinations(demands, len(waived) - 1))


def test_the_gentlest_fix_comes_first_and_the_others_differ():
    survey = Survey(council(person("Rahul", budget_max=5000), person("Priya", must_have=("AC",))))
    assert [fix.summary for fix in find_fixes(survey)] == [
        "Rahul: ₹500 more (a budget of ₹5,500)",
        "Priya: do without AC",
    ]
    assert find_conflict(survey).summary == (
        "No plan meets these together: Rahul spends at most ₹5,000 and Priya must have AC."
    )


def test_a_fix_of_somebodys_days_asks_them_to_come_at_another_time():
    days = agenda_of({"date": ["Fri 8 Jan", "Sat 9 Jan"]})
    people = person("Jo", must_have=("friday",)), person("Lu", reject=("friday",))
    fixes = find_fixes(Survey(council(*people, agenda=days)))
    assert "Jo: come at another time than Friday" in [fix.summary for fix in fixes]


def test_a_fix_of_a_meal_among_the_tags_asks_them_to_do_without():
    stays = agenda_of({"stay": {"inn": "breakfast; dogs", "hut": "quiet"}})
    people = person("Jo", must_have=("breakfast",)), person("Lu", must_have=("quiet",))
    fixes = find_fixes(Survey(council(*people, agenda=stays)))
    assert "Jo: do without breakfast" in [fix.summary for fix in fixes]


def test_where_nobody_minds_the_cheaper_plan_wins():
    dear_first = Agenda(issues=(Issue("stay", (Option("suite", 9), Option("yurt"), Option("room", 2))),))
    assert Survey(council(person(), agenda=dear_first)).best_plan() == {"stay": "room"}


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    survey = Survey(council(person("Rahul", reject=("sauna", "bus")), person("Priya", reject=("train",))))
    monkeypatch.setattr(conflicts, "_MOST_STEPS", 0)
    conflict = find_conflict(survey)
    assert ([each.value for each in conflict.constraints], conflict.smallest) == (["bus", "train"], False)


def brief(*everyone):
    people = tuple(Stakeholder(name=f"person {n}", constraints=each) for n, each in enumerate(everyone))
    return scenario_of(MediationRequest(context="", stakeholders=people))


def test_a_brief_has_the_shared_window_and_a_decision_for_each_thing():
    scenario = brief(
        Constraints(budget_max=5000, currency="INR", must_have=("ac",), preferences=("camping", "pool")),
        Constraints(
            budget_min=3000, budget_max=9000, must_have=("air conditioning",), reject=("tents", "cats")
        ),
    )
    assert Survey(scenario).best_plan() == {
        "budget": "₹3,000 to ₹5,000",
        "ac": "include",
        "camping": "exclude",
        "pool": "include",
        "cats": "exclude",
    }


def test_a_brief_takes_the_alternative_that_nobody_refuses():
    scenario = brief(
        Constraints(must_have=("tea or coffee", "bus or train")), Constraints(reject=("coffee",))
    )
    assert Survey(scenario).best_plan() == {"tea": "include", "coffee": "exclude", "bus or train": "include"}


def test_a_brief_keeps_currencies_apart():
    scenario = brief(Constraints(budget_max=5000, currency="INR"), Constraints(budget_min=90, currency="usd"))
    assert Survey(scenario).best_plan() == {"budget in INR": "up to ₹5,000", "budget in USD": "at least $90"}


def test_budgets_in_one_currency_clash_whatever_others_there_are():
    rupees = Constraints(budget_max=5000, currency="INR"), Constraints(budget_min=6000, currency="INR")
    survey = Survey(brief(*rupees, Constraints(budget_max=90, currency="USD")))
    assert [each.value for each in find_conflict(survey).constraints] == [5000, 6000]
    assert next(find_fixes(survey)).summary == "person 1: ₹1,000 less (a minimum of ₹5,000)"


def test_budgets_that_clash_are_debated_only_across_the_gap():
    scenario = brief(*(Constraints(budget_min=low, budget_max=low + 2) for low in (1, 4, 8)))
    assert [option.name for option in scenario.agenda.issues[0].options] == ["3", "4", "6", "8"]


def test_a_brief_stays_small_however_much_is_mentioned():
    everyone = [Constraints(preferences=tuple(f"thing {n}-{m}" for m in range(8))) for n in range(12)]
    assert list(Survey(brief(*everyone)).best_plan().values()) == ["include"] * 96


@settings(max_examples=60)
@given(st.lists(CONSTRAINTS, min_size=1, max_size=3))
def test_a_fix_for_a_brief_works_on_the_brief_that_it_makes(everyone):
    scenario = brief(*everyone)
    survey = Survey(scenario)
    assume(not survey.passing.any())
    for fix in islice(find_fixes(survey), 3):
        assert Survey(brief(*(changed(party, fix).constraints for party in scenario.parties))).passing.any()
