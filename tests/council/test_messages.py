"""From chat messages to a plan, by the rules. The sets are model-labelled."""

import random
from pathlib import Path

import pytest

from benchmarks.council_messages import Message, mediate, read_messages
from parley_bots.extraction import extract
from parley_protocol.constraints import Limit
from tests.council.samples import agenda_of

SETS = Path(__file__).with_name("messages")
NOISE = """really bad honestly unfortunately lol sorry pls tbh um like severe sadly guys 🙈 x please ok yes
love fine need want actually zorp blarg mate thanks just so well the a my i it is , . ! ? - : and but"""
DINNER = agenda_of(
    {
        "restaurant": {"Thai Orchid": "peanuts; upstairs", "Luigi's": "nut-free; step-free; halal"},
        "date": ["Fri 8 Jan", "Sat 9 Jan"],
    }
).issues
FLATS = agenda_of({"flat": {"Mill": "2 bedrooms; 25 min commute", "Park": "sleeps 6; 3 km away"}}).issues


@pytest.mark.slow
@pytest.mark.parametrize(("names", "least_right"), [("set*", 0.85), ("[cim]*", 0.5)])
async def test_no_message_breaks_a_need_in_silence_and_most_get_a_right_plan(names, least_right):
    messages = [message for path in SETS.glob(names) for message in read_messages(path)]
    outcomes = [(message.text, await mediate(message)) for message in messages]
    assert [text for text, each in outcomes if each.is_agreed and not each.is_right] == []
    assert sum(each.is_right for _, each in outcomes) > least_right * len(outcomes)


@pytest.mark.slow
async def test_noise_round_a_refusal_never_turns_a_violation_into_agreed():
    rng = random.Random(0)
    refusals = {
        DINNER[0]: [
            "no peanuts",
            "allergic to peanuts",
            "peanut allergy",
            "can't eat nuts",
            "can't do stairs",
        ],
        DINNER[1]: ["can't do Friday", "not the 8th", "Friday is out", "I'm working Friday", "busy on Fri"],
    }
    for _ in range(1000):
        issue = rng.choice(DINNER)
        before, after = (rng.choices(NOISE.split(), k=rng.randint(0, 4)) for _ in range(2))
        text = " ".join([*before, rng.choice(refusals[issue]), *after])
        outcome = await mediate(Message(text, [issue.options[0].name], issue))
        assert outcome.is_right or not outcome.is_agreed, text


@pytest.mark.parametrize(
    ("text", "needs", "refusals", "unread"),
    [
        ("no peanuts im allergic", [], ["peanuts"], []),
        ("only Saturday works for me", ["saturday"], [], []),
        ("Friday is fine. Sat works, max £30", ["friday or sat"], [], []),
        ("I'm working Friday and I use a wheelchair", ["wheelchair access"], ["friday"], []),
        ("busy Friday so not then", [], ["friday"], ["not then"]),
        ("no nuts or kiwi", [], ["nuts", "kiwi"], []),
        ("my gf is allergic to peanuts", [], ["peanuts"], []),
        ("no dorms, private room", [], ["dorms"], ["private room"]),
        ("Requirements: peanuts", [], [], ["Requirements: peanuts"]),
        ("I don't just want halal", [], [], ["I don't just want halal"]),
        ("I like my Fridays free", [], [], ["I like my Fridays free"]),
        ("I'd love Friday but can't", [], [], ["I'd love Friday but can't"]),
        ("enjoy Friday", [], [], ["enjoy Friday"]),
        ("no dietary requirements, thanks", [], [], []),
    ],
)
def test_each_clause_is_read_or_reported(text, needs, refusals, unread):
    found = extract(text, DINNER)
    assert (list(found.must_have), list(found.reject), list(found.unparsed)) == (needs, refusals, unread)


@pytest.mark.parametrize(
    ("text", "needs", "guesses"),
    [
        ("Sat is best for me but Fri works too", (), ["fri or sat"]),
        ("I'd prefer Saturday but can do Friday", (), ["friday or saturday"]),
        ("I'd love Saturday but I can only do Friday", ("friday",), []),
        ("Fri or Sat work, prefer Saturday", ("fri or sat",), []),
    ],
)
def test_the_day_that_someone_wishes_for_is_not_ruled_out_in_silence(text, needs, guesses):
    found = extract(text, DINNER)
    assert (found.must_have, [each.term for each in found.guesses]) == (needs, guesses)
    assert bool(found.unparsed) == bool(guesses)


@pytest.mark.parametrize(
    ("text", "guesses"),
    [
        ("we obviously need 3 bedrooms", ["at least 3 bedrooms"]),
        ("if the commute is over 30 mins I'm out", ["at most 30 minutes (commute)"]),
        ("Paying more than 800 € is out of the question", ["at most €800"]),
        ("a long commute would kill me", []),
    ],
)
def test_a_figure_is_guessed_the_safe_way_and_its_words_name_no_thing(text, guesses):
    assert [each.term for each in extract(text, FLATS).guesses] == guesses


def test_a_preference_between_two_days_wishes_for_the_first():
    assert extract("I prefer Saturday to Friday", DINNER).preferences == ("saturday",)


@pytest.mark.parametrize(
    ("text", "each", "period", "is_total"),
    [
        ("£100 for the 4 of us", 25, None, False),
        ("max $90 between three of us", 30, None, False),
        ("£60 for me and my partner", 30, None, False),
        ("I'm paying for my sister too so £60 total", 30, None, False),
        ("£25 each for the 4 of us", 25, None, False),
        ("£100 for all of us", 100, None, True),
        ("£100 total", 100, None, True),
        ("max £600 a month", 600, "month", False),
        ("anything under 160pw", 160, "week", False),
        ("my rent shouldn't be over £650", 650, None, False),
        ("1.200,50 € per week", 1200.5, "week", False),
    ],
)
def test_a_budget_keeps_its_period_and_is_for_one_person(text, each, period, is_total):
    found = extract(text, DINNER)
    assert (found.budget_max, found.budget_period, found.budget_is_total) == (each, period, is_total)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("At least 3 bedrooms", Limit("bedrooms", 3)),
        ("more than two bedrooms", Limit("bedrooms", 3)),
        ("no more than 2 bedrooms", Limit("bedrooms", None, 2)),
        ("Commute max 40", Limit("commute", None, 40)),
        ("Commute mustn't be over 40 mins", Limit("commute", None, 40, "minutes")),
        ("under an hour", Limit("time", None, 1, "hours")),
        ("needs to fit 14 people", Limit("people", 14)),
        ("within 2 miles", Limit("distance", None, 2, "miles")),
    ],
)
def test_a_limit_on_a_number_is_no_budget(text, limit):
    found = extract(text, FLATS)
    assert (found.limits, found.budget_max, found.unparsed) == ((limit,), None, ())
