import pytest
from msgspec.structs import replace

from parley_games.council.interests import Interests, harmony_of
from parley_games.council.survey import Survey
from parley_games.council.terms import TermIndex
from parley_protocol.constraints import Constraints
from parley_protocol.council import Agenda, Issue, Option, Party
from tests.council.samples import TRIP, council, person

HOTEL, HOSTEL, TENT = ({"stay": stay, "travel": "bus"} for stay in ("hotel", "hostel", "tent"))


def says(label, term, aliases=None):
    having, denying = TermIndex([[label]], aliases or {}).find(term)
    return "yes" if having else "no" if denying else "nothing"


def verdicts(plan, agenda=TRIP, **constraints):
    return [check.verdict for check in Interests(agenda, person(**constraints)).checks(plan)]


@pytest.mark.parametrize(
    ("label", "term", "answer"),
    [
        ("Air-conditioned room", "AC", "yes"),
        ("A/C", "air conditioning", "yes"),
        ("pure veg", "vegetarian food", "yes"),
        ("wifi", "reliable internet", "yes"),
        ("beach", "ac", "nothing"),
        ("non-AC", "ac", "no"),
        ("nonsmoking", "smoking", "no"),
        ("non-AC sleeper bus", "buses", "yes"),
        ("room without air conditioning", "ac", "no"),
        ("AC: no", "ac", "no"),
        ("breakfast not included", "breakfast", "no"),
        ("no pets or smoking", "smoking", "no"),
        ("no pets, wifi", "wifi", "yes"),
        ("peanut-free", "peanuts", "no"),
        ("peanut free kitchen", "peanut-free", "yes"),
        ("gluten-free breakfast", "gluten", "no"),
        ("peanuts", "peanut-free", "no"),
        ("free from peanuts", "peanuts", "no"),
        ("not peanut-free", "peanuts", "yes"),
        ("eggless cake", "eggs", "no"),
        ("wireless internet", "wifi", "yes"),
        ("doesn't have AC", "ac", "no"),
        ("lacks AC", "ac", "no"),
        ("AC broken", "ac", "no"),
        ("AC (no)", "ac", "no"),
        ("AC ❌", "ac", "no"),
        ("dogs prohibited", "dogs", "no"),
        ("far from the beach", "beach", "no"),
        ("metro", "near the metro", "yes"),
        ("subway nearby", "close to a metro", "yes"),
        ("far from the metro", "near the metro", "no"),
        ("5 km from the metro", "near the metro", "nothing"),
        ("Café", "cafe", "yes"),
        ("groundnut oil", "nuts", "yes"),
        ("cheese board", "lactose", "yes"),
        ("nut-free", "peanut-free", "yes"),
        ("no pets", "dogs", "no"),
        ("no pets except cats", "cats", "yes"),
        ("dairy-free cheese", "dairy", "no"),
        ("peanut-free", "nut-free", "nothing"),
        ("smoke-free", "non-smoking", "yes"),
        ("free Wi-Fi", "wifi", "yes"),
        ("pool and free parking", "pool", "yes"),
        ("peanut sauce", "nuts", "yes"),
        ("peanut-free", "nuts", "nothing"),
        ("walnuts", "peanuts", "nothing"),
        ("coconut", "nuts", "nothing"),
        ("16 GB RAM", "16gb ram", "yes"),
        ("carpet", "car", "nothing"),
        ("plane", "plan", "nothing"),
        ("शाकाहारी भोजन", "शाकाहारी", "yes"),
        ("मांसाहारी", "शाकाहारी", "nothing"),
    ],
)
def test_terms_match_whole_and_mind_negation(label, term, answer):
    assert says(label, term) == answer


def test_a_request_extends_the_aliases():
    assert says("climatisation", "aircon") == "nothing"
    assert says("climatisation", "aircon", {"AC": ("climatisation",)}) == "yes"
    assert says("air conditioning", "climatisation", {"climatisation": ("AC",)}) == "yes"


def test_a_budget_is_met_up_to_its_very_limit():
    assert verdicts(HOTEL, budget_min=5500, budget_max=5500) == ["met", "met"]
    assert verdicts(HOTEL, budget_min=5501, budget_max=5499) == ["violated", "violated"]


def test_small_change_adds_up_exactly():
    agenda = Agenda(issues=(Issue("a", (Option("x", 0.1),)), Issue("b", (Option("y", 0.2),))))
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
        "violated",
        "met",
        "violated",
        "met",
    ]


def test_one_option_does_not_make_up_for_another_that_denies():
    agenda = replace(TRIP, issues=(TRIP.issues[0], Issue("travel", (Option("bus", 0, ("AC",)),))))
    assert verdicts(HOSTEL, agenda, must_have=("ac",)) == ["violated"]


def test_what_nothing_speaks_of_is_unknown():
    untagged = Agenda(issues=(Issue("dinner", (Option("Thai"), Option("pizza"))),))
    wishes = {"must_have": ("ramp",), "reject": ("peanuts", "pizza")}
    assert verdicts({"dinner": "Thai"}, untagged, **wishes) == ["unknown", "unknown", "met"]
    assert verdicts(HOTEL, must_have=("under 3 hours",)) == ["unknown"]


def test_a_dish_with_nuts_is_not_cleared_of_peanuts():
    dishes = {"curry": ("may contain nuts",), "pesto": ("nuts", "peanut-free"), "tart": ("walnuts",)}
    agenda = Agenda(issues=(Issue("dish", tuple(Option(name, tags=tags) for name, tags in dishes.items())),))
    judged = [verdicts({"dish": dish}, agenda, reject=("peanuts",)) for dish in dishes]
    assert judged == [["unknown"], ["met"], ["met"]]
    assert Survey(council(person(reject=("peanuts",)), agenda=agenda)).best_plan() == {"dish": "pesto"}


def test_utility_with_constraints():
    rahul = Interests(TRIP, person(budget_max=4000, preferences=("beach", "train")))
    assert rahul.utility(TENT) == 0.5 + 0.5 * (1 / 2 + 2000 / 4000) / 2
    assert rahul.utility(HOSTEL) == 0.5 + 0.5 * (0 + 1000 / 4000) / 2
    assert rahul.utility(HOTEL) == 0
    assert Interests(TRIP, Party(name="Easy")).utility(HOTEL) == 1


def test_utility_with_scores_and_a_threshold():
    scores = {"stay": {"hotel": 60, "hostel": 30, "tent": -50}, "travel": {"train": 20}}
    party = Party(name="Priya", scores=scores, threshold=30)
    priya = Interests(TRIP, party)
    assert [priya.utility(plan) for plan in (HOTEL, HOSTEL, TENT)] == [0.75, 0.375, 0]
    assert [priya.is_satisfied(plan) for plan in (HOTEL, HOSTEL, TENT)] == [True, True, False]
    assert Interests(TRIP, replace(party, constraints=Constraints(budget_max=5000))).utility(HOTEL) == 0


def test_harmony_is_the_harmonic_mean():
    assert harmony_of([0.5, 1]) == pytest.approx(2 / 3)
    assert harmony_of([0, 1]) == 0
