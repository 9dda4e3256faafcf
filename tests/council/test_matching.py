"""What a label says of a term, and whether a date falls in a period."""

import pytest

from parley_games.matching.index import OptionIndex
from parley_games.matching.migrations.version1 import TermIndex
from parley_protocol.council import Issue, Option
from tests.council.samples import agenda_of

ANSWERS = {"has": "yes", "lacks": "no", "maybe": "maybe"}


def says_now(label, term, aliases=None):
    index = OptionIndex([Issue("choice", (Option("it", tags=(label,)),))], aliases or {})
    finding = index.find(term).get(0)
    return ANSWERS[finding.presence] if finding else "nothing"


def says_in_version_1(label, term, aliases=None):
    having, denying = TermIndex([[label]], aliases or {}).find(term)
    return "yes" if having else "no" if denying else "nothing"


@pytest.fixture(params=[says_now, says_in_version_1])
def says(request):
    return request.param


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
        ("coconut", "nuts", "nothing"),
        ("16 GB RAM", "16gb ram", "yes"),
        ("carpet", "car", "nothing"),
        ("plane", "plan", "nothing"),
        ("शाकाहारी भोजन", "शाकाहारी", "yes"),
        ("मांसाहारी", "शाकाहारी", "nothing"),
    ],
)
def test_terms_match_whole_and_mind_negation(says, label, term, answer):
    assert says(label, term) == answer


def test_a_request_extends_the_aliases(says):
    assert says("climatisation", "aircon") == "nothing"
    assert says("climatisation", "aircon", {"AC": ("climatisation",)}) == "yes"
    assert says("air conditioning", "climatisation", {"climatisation": ("AC",)}) == "yes"


@pytest.mark.parametrize(
    ("label", "term", "answer"),
    [
        ("wheelchair access - no", "wheelchair access", "no"),
        ("wifi: none", "wifi", "no"),
        ("wifi?", "wifi", "maybe"),
        ("limited wheelchair access", "wheelchair access", "maybe"),
        ("vegan on request", "vegan", "maybe"),
        ("may contain nuts", "peanuts", "maybe"),
        ("nuts", "peanuts", "maybe"),
        ("walnuts", "peanuts", "maybe"),
        ("chicken satay", "nuts", "yes"),
        ("mussels", "shellfish", "yes"),
        ("prawn toast", "shellfish", "yes"),
        ("mac and cheese", "dairy", "yes"),
        ("soy sauce", "soya", "yes"),
        ("hot dogs", "dogs", "nothing"),
        ("burrata", "lactose", "yes"),
        ("tagliatelle", "coeliac", "no"),
        ("GF", "gluten-free", "yes"),
        ("nut and gluten free", "nuts", "no"),
        ("carnitas", "halal", "no"),
        ("vegan", "vegetarian", "yes"),
        ("steps at entrance", "wheelchair access", "no"),
        ("step-free", "wheelchair access", "yes"),
        ("lift", "wheelchair access", "maybe"),
    ],
)
def test_doubts_foods_diets_and_access(label, term, answer):
    assert says_now(label, term) == answer


@pytest.mark.parametrize(
    ("food", "allergen"),
    {
        "waldorf salad": "celery",
        "sourdough": "gluten",
        "scampi": "crustaceans",
        "meringue": "eggs",
        "ceviche": "fish",
        "lupine flour": "lupin",
        "paneer": "milk",
        "oysters": "molluscs",
        "dijon": "mustard",
        "pad thai": "peanuts",
        "tahini": "sesame",
        "tofu": "soya",
        "wine": "sulphites",
        "marzipan": "tree nuts",
    }.items(),
)
def test_each_of_the_14_allergens_is_known_in_a_common_food(food, allergen):
    assert says_now(food, allergen) == "yes"


DAYS = ["Fri 8 Jan", "Sat 9 Jan", "Mon 1 Feb"]


@pytest.mark.parametrize(
    ("options", "period", "answers"),
    [
        (DAYS, "friday", "yes no no"),
        (DAYS, "the 9th", "no yes no"),
        (DAYS, "weekends", "no yes no"),
        (DAYS, "8-10 Jan", "yes yes no"),
        (DAYS, "30 Dec to 8 Jan", "yes no no"),
        (DAYS, "after 8 January", "no yes yes"),
        (DAYS, "from the 9th of Jan", "no yes yes"),
        (DAYS, "february", "no no yes"),
        (DAYS, "9/1", "no yes no"),
        (DAYS, "friday the 9th", "maybe maybe no"),
        (DAYS, "friday night", "maybe no no"),
        (["8 Jan", "9 Jan"], "friday", "maybe maybe"),
        (["2027-01-08", "2027-01-09"], "friday", "yes no"),
        (["16-18 July", "23-25 July"], "24 july", "no yes"),
        (["10:00", "12:30", "15:00"], "until 1", "yes yes no"),
        (["Monday 9am", "Monday 6:30pm"], "evenings", "no yes"),
    ],
)
def test_a_period_is_compared_with_dates_and_nothing_unstated_is_assumed(options, period, answers):
    findings = OptionIndex(agenda_of({"when": options}).issues, {}).find(period)
    assert " ".join(ANSWERS[each.presence] for each in findings.values()) == answers
