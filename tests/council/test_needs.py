"""A need is met only on evidence, and the mediator keeps away from doubt."""

import pytest
from msgspec.structs import replace

from parley_games.council.conflicts import find_fixes
from parley_games.council.survey import Survey
from parley_protocol.constraints import Guess, Limit
from parley_protocol.council import Issue, Option
from tests.council.samples import TRIP, agenda_of, council, interests_of, person

PLACES = {"Orchid": "peanuts; wifi", "Luigi's": "pizza; wifi?", "Mystery": "", "Cellar": "steps; no wifi"}


def verdicts(options, **constraints):
    interests = interests_of(agenda_of({"restaurant": options}), person(**constraints))
    return " ".join(interests.checks({"restaurant": name})[0].verdict for name in options)


def priced(**options):
    built = (Option(name, cost, tuple(tags)) for name, (cost, *tags) in options.items())
    return replace(TRIP, issues=(Issue("restaurant", tuple(built)),))


def chosen(agenda, *people, quorum=None):
    return Survey(council(*people, agenda=agenda, quorum=quorum)).best_plan()["restaurant"]


@pytest.mark.parametrize(
    ("constraints", "expected"),
    [
        ({"reject": ("peanuts",)}, "violated unknown unknown unknown"),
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


@pytest.mark.parametrize(
    ("need", "tag", "silent"),
    [
        ({"reject": ("peanuts",)}, "peanuts", "unknown"),
        ({"reject": ("pork",)}, "bacon", "unknown"),
        ({"reject": ("stairs",)}, "upstairs", "unknown"),
        ({"allergies": ("cats",)}, "cat", "unknown"),
        ({"reject": ("karaoke",)}, "karaoke", "met"),
    ],
)
def test_silence_meets_a_dislike_but_no_allergy_diet_or_access(need, tag, silent):
    assert verdicts({"A": tag, "B": "cosy"}, **need) == f"violated {silent}"


@pytest.mark.parametrize(
    ("limit", "tags", "expected"),
    [
        (Limit("bedrooms", 3), "2 bedrooms|three-bed|bedrooms: 4|3 bathrooms", "violated met met unknown"),
        (Limit("people", 14), "sleeps 8|seats up to 14|10-20 guests", "violated met unknown"),
        (
            Limit("travel", None, 90, "minutes"),
            "3 hours away|1h30|1 hr 35 min|half an hour",
            "violated met violated met",
        ),
        (
            Limit("travel", None, 1, "hours"),
            "5 min walk to the beach|over 30 min|2 km",
            "unknown unknown unknown",
        ),
        (Limit("distance", None, 5, "miles"), "8 km|8.1 km|900m", "met violated met"),
        (Limit("commute", None, 40), "25 min commute|55 min commute", "met violated"),
        (Limit("commute", None, 40), "25 min commute|2 hour commute", "unknown unknown"),
    ],
)
def test_a_limit_is_compared_with_the_figures_in_tags(limit, tags, expected):
    assert verdicts(dict(zip("ABCD", tags.split("|"), strict=False)), limits=(limit,)) == expected


@pytest.mark.parametrize(
    ("period", "tags", "expected"),
    [
        ("month", "per week|pcm|£250 a year", "violated met met"),
        ("month", "garden|weekly cleaner", "unknown unknown"),
        (None, "per week|per month", "violated unknown"),
        (None, "per week|per week", "met met"),
    ],
)
def test_a_price_is_converted_to_the_budgets_period(period, tags, expected):
    agenda = priced(**{name: (250, tag) for name, tag in zip("ABC", tags.split("|"), strict=False)})
    interests = interests_of(agenda, person(budget_max=600, budget_period=period))
    checks = (interests.checks({"restaurant": each.name})[0] for each in agenda.issues[0].options)
    assert " ".join(check.verdict for check in checks) == expected


def test_a_need_bears_only_on_the_issues_that_it_is_about():
    agenda = agenda_of({"place": {"A": "peanuts", "B": "nut-free"}, "date": ["Fri 8 Jan", "Sat 9 Jan"]})
    interests = interests_of(agenda, person(reject=("peanuts", "friday")))
    assert list(interests.to_check({"place": "B", "date": "Sat 9 Jan"})) == []


def test_fewest_unknowns_come_before_harmony_and_price():
    agenda = priced(curry=(15, "nuts", "terrace"), pasta=(16, "nut-free"))
    assert chosen(agenda, person(reject=("peanuts",)), person("Bo", preferences=("terrace",))) == "pasta"


def test_a_guess_steers_the_plan_but_is_never_checked():
    agenda = priced(curry=(15, "nuts"), pasta=(16, "nut-free"))
    sam = person(unparsed=("nuts, yikes",), guesses=(Guess("nuts, yikes", "reject", "nuts"),))
    assert chosen(agenda, sam) == "pasta"
    assert list(interests_of(agenda, sam).to_check({"restaurant": "pasta"})) == [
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


def test_a_correction_overrules_the_tags_but_not_a_listed_allergen():
    def judged(option, suits):
        sam = person(reject=("peanuts",), unparsed=("hmm",), corrections={"restaurant": {option: suits}})
        interests = interests_of(agenda_of({"restaurant": PLACES}), sam)
        plan = {"restaurant": option}
        return interests.is_satisfied(plan), len(list(interests.to_check(plan)))

    assert judged("Mystery", True) == (True, 0)
    assert judged("Cellar", False) == (False, 3)
    # Unconfirmed, the Yes may be older than the allergy.
    assert judged("Orchid", True) == (False, 1)
