import pytest
from msgspec.structs import replace

from parley_games.council.survey import harmony
from parley_protocol.constraints import Constraints
from parley_protocol.council import Issue, Option, Party
from tests.council.samples import TRIP, interests_of, person

HOTEL, HOSTEL, TENT = ({"stay": stay, "travel": "bus"} for stay in ("hotel", "hostel", "tent"))


def verdicts(plan, agenda=TRIP, **constraints):
    return [check.verdict for check in interests_of(agenda, person(**constraints)).checks(plan)]


def test_a_budget_is_met_up_to_its_very_limit():
    assert verdicts(HOTEL, budget_min=5500, budget_max=5500) == ["met", "met"]
    assert verdicts(HOTEL, budget_min=5501, budget_max=5499) == ["violated", "violated"]


def test_small_change_adds_up_exactly():
    agenda = replace(TRIP, issues=(Issue("a", (Option("x", 0.1),)), Issue("b", (Option("y", 0.2),))))
    assert verdicts({"a": "x", "b": "y"}, agenda, budget_max=0.3) == ["met"]


def test_a_missing_price_is_unknown_unless_the_rest_is_already_too_much():
    agenda = replace(TRIP, issues=(TRIP.issues[0], Issue("travel", (Option("bus"), Option("train", 1)))))
    assert verdicts(HOTEL, agenda, budget_max=5000) == ["unknown"]
    assert verdicts(HOTEL, agenda, budget_max=4000) == ["violated"]


def test_an_issue_with_no_prices_is_free():
    agenda = replace(TRIP, issues=(*TRIP.issues, Issue("day", (Option("Friday"), Option("Sunday")))))
    assert verdicts(HOTEL | {"day": "Friday"}, agenda, budget_max=5500) == ["met"]


def test_no_exchange_rate_is_guessed():
    assert verdicts(HOTEL, budget_max=100, currency="USD") == ["unknown"]


def test_tags_are_the_facts():
    assert [verdicts(plan, must_have=("ac",)) for plan in (HOTEL, HOSTEL, TENT)] == [
        ["met"],
        ["violated"],
        ["violated"],
    ]
    assert verdicts(TENT, must_have=("sauna", "pool or beach"), reject=("camping", "pool")) == [
        "unknown",
        "met",
        "violated",
        "met",
    ]


def test_one_option_does_not_make_up_for_another_that_denies():
    agenda = replace(TRIP, issues=(TRIP.issues[0], Issue("travel", (Option("bus", 0, ("AC",)),))))
    assert verdicts(HOSTEL, agenda, must_have=("ac",)) == ["violated"]


def test_utility_with_constraints():
    rahul = interests_of(TRIP, person(budget_max=4000, preferences=("beach", "train")))
    assert rahul.utility(TENT) == 0.75
    assert rahul.utility(HOSTEL) == 0.5
    assert rahul.utility(HOTEL) == 0
    assert interests_of(TRIP, person(budget_max=5500, must_have=("ac",))).utility(HOTEL) == 1
    assert interests_of(TRIP, Party(name="Easy")).utility(HOTEL) == 1


def test_utility_with_scores_and_a_threshold():
    scores = {"stay": {"hotel": 60, "hostel": 30, "tent": -50}, "travel": {"train": 20}}
    party = Party(name="Priya", scores=scores, threshold=30)
    priya = interests_of(TRIP, party)
    assert [priya.utility(plan) for plan in (HOTEL, HOSTEL, TENT)] == [0.75, 0.375, 0]
    assert [priya.is_satisfied(plan) for plan in (HOTEL, HOSTEL, TENT)] == [True, True, False]
    assert interests_of(TRIP, replace(party, constraints=Constraints(budget_max=5000))).utility(HOTEL) == 0


def test_harmony_is_the_harmonic_mean():
    assert harmony([0.5, 1]) == pytest.approx(2 / 3)
    assert harmony([0, 1]) == 0
