"""A need is met only on evidence, and the mediator keeps away from doubt."""

import pytest
from msgspec.structs import replace

from parley_games.council.fixes import find_fixes
from parley_games.council.interests import Interests
from parley_games.council.survey import Survey
from parley_protocol.constraints import Guess
from parley_protocol.council import Issue, Option
from tests.council.samples import TRIP, agenda_of, council, person

PLACES = {"Orchid": "peanuts; wifi", "Luigi's": "pizza; wifi?", "Mystery": "", "Cellar": "steps; no wifi"}


def verdicts(options, **constraints):
    interests = Interests(agenda_of({"restaurant": options}), person(**constraints))
    return " ".join(interests.checks({"restaurant": name})[0].verdict for name in options)


def priced(**options):
    built = (Option(name, cost, tuple(tags)) for name, (cost, *tags) in options.items())
    return replace(TRIP, issues=(Issue("restaurant", tuple(built)),))


def chosen(agenda, *people, quorum=None):
    return Survey(council(*people, agenda=agenda, quorum=quorum)).best_plan()["restaurant"]


@pytest.mark.parametrize(
    ("constraints", "expected"),
    [
        ({"reject": ("peanuts",)}, "violated met unknown met"),
        ({"must_have": ("wifi",)}, "met unknown unknown violated"),
        ({"must_have": ("wheelchair access",)}, "unknown unknown unknown violated"),
        ({"reject": ("working friday",)}, "unknown unknown unknown unknown"),
        ({"reject": ("bad peanut",)}, "unknown unknown unknown unknown"),
        ({"must_have": ("a view",)}, "unknown unknown unknown unknown"),
    ],
)
def test_met_takes_evidence(constraints, expected):
    assert verdicts(PLACES, **constraints) == expected


@pytest.mark.parametrize(
    ("constraint", "term", "tag"),
    [
        ("reject", "peanuts", "not suitable for nut allergies"),
        ("reject", "peanuts", "not peanut safe"),
        ("reject", "peanuts", "no allergen info"),
        ("reject", "peanuts", "nut-free desserts"),
        ("must_have", "gluten-free", "gluten-free beer"),
        ("must_have", "gluten-free", "GF (shared fryer)"),
        ("must_have", "vegan", "nothing vegan"),
        ("must_have", "halal", "halal chicken only"),
        ("must_have", "wheelchair access", "accessible by stairs only"),
        ("must_have", "wifi", "wifi in lobby only"),
    ],
)
def test_a_tag_that_only_looks_like_a_yes_is_none(constraint, term, tag):
    assert verdicts({"A": tag, "B": term}, **{constraint: (term,)}).split()[0] != "met"


def test_beside_an_option_marked_safe_a_silent_one_is_not():
    options = {"A": "nuts", "B": "nut-free", "C": "cosy"}
    assert verdicts(options, reject=("nuts",)) == "violated met unknown"


@pytest.mark.parametrize(("tag", "silent"), [("soy sauce", "met"), ("tofu", "unknown")])
def test_silence_clears_an_allergy_only_where_a_tag_names_the_allergen(tag, silent):
    assert verdicts({"A": tag, "B": "cosy"}, reject=("soy",), allergies=("soy",)) == f"violated {silent}"


def test_a_dish_that_is_not_known_clears_nothing():
    options = {"A": "cheese", "B": "khachapuri; cosy", "C": "chicken kiev", "D": "salads; cosy"}
    assert verdicts(options, reject=("dairy",)) == "violated unknown unknown met"


def test_a_need_bears_only_on_the_issues_that_it_is_about():
    agenda = agenda_of({"place": {"A": "peanuts", "B": "cosy"}, "date": ["Fri 8 Jan", "Sat 9 Jan"]})
    interests = Interests(agenda, person(reject=("peanuts", "friday")))
    assert list(interests.to_check({"place": "B", "date": "Sat 9 Jan"})) == []


def test_fewest_unknowns_come_before_harmony_and_price():
    agenda = priced(curry=(15, "nuts", "terrace"), pasta=(16, "nut-free"))
    assert chosen(agenda, person(reject=("peanuts",)), person("Bo", preferences=("terrace",))) == "pasta"


def test_a_guess_steers_the_plan_but_is_never_checked():
    agenda = priced(curry=(15, "nuts"), pasta=(16, "nut-free"))
    sam = person(unparsed=("nuts, yikes",), guesses=(Guess("nuts, yikes", "reject", "nuts"),))
    assert chosen(agenda, sam) == "pasta"
    assert list(Interests(agenda, sam).to_check({"restaurant": "pasta"})) == [
        'Rahul said "nuts, yikes", which was not understood'
    ]


def test_an_allergy_is_not_outvoted_while_anything_else_can_be():
    agenda = priced(satay=(10, "peanuts", "garden"), pasta=(10, "nut-free"))
    people = (
        person(reject=("peanuts",)),
        person("Bo", must_have=("garden",)),
        person("Cy", preferences=("garden",)),
    )
    assert chosen(agenda, *people, quorum=2) == "pasta"


def test_the_low_end_of_a_range_rejects_nothing():
    agenda = priced(cafe=(19,), grill=(38,))
    assert chosen(agenda, person(budget_min=20, budget_max=30, budget_min_is_soft=True)) == "cafe"
    assert Survey(council(person(budget_min=20, budget_max=30), agenda=agenda)).best_plan() is None


@pytest.mark.parametrize(
    "need",
    [
        {"reject": ("peanuts",)},
        {"must_have": ("wheelchair access",)},
        {"reject": ("stairs",)},
        {"must_have": ("halal",)},
        {"reject": ("kiwi",), "allergies": ("kiwi",)},
    ],
)
def test_no_fix_costs_anyone_their_health_diet_or_access(need):
    agenda = priced(cheap=(10, "peanuts", "stairs", "pork", "kiwi"), dear=(30, "step-free", "halal"))
    survey = Survey(council(person(**need), person("Bo", budget_max=20), agenda=agenda))
    assert [fix.summary for fix in find_fixes(survey)] == ["Bo: ₹10 more (a budget of ₹30)"]


def test_a_correction_overrules_the_tags_either_way():
    def judged(option, suits):
        sam = person(reject=("peanuts",), unparsed=("hmm",), corrections={"restaurant": {option: suits}})
        interests = Interests(agenda_of({"restaurant": PLACES}), sam)
        plan = {"restaurant": option}
        return interests.is_satisfied(plan), len(list(interests.to_check(plan)))

    assert judged("Orchid", True) == judged("Mystery", True) == (True, 0)
    assert judged("Cellar", False) == (False, 2)
