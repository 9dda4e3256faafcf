"""From chat messages to a plan, by the rules. The sets are model-labelled."""

import random
from pathlib import Path

import pytest
from msgspec.structs import replace

from benchmarks.council_messages import Message, mediate, read_messages
from parley_bots.advisor.advising import HouseAdvisor
from parley_bots.extraction import extract
from tests.council.samples import agenda_of

SETS = sorted(Path(__file__).with_name("messages").glob("*.jsonl"))
FLOORS = {
    "chatty": (0.8, 0.02),
    "implied": (0.2, 0.02),
    "misleading": (0.85, 0.4),
    "set8": (0.95, 0.6),
    "set9": (0.95, 0.6),
    "set10": (0.95, 0.5),
    "set11": (0.9, 0.7),
    "set12": (0.85, 0.5),
}
NOISE = """really bad honestly unfortunately lol sorry pls tbh um like severe sadly guys 🙈 x please ok yes
love fine need want actually zorp blarg mate thanks just so well the a my i it is , . ! ? - : and but"""
DINNER = agenda_of(
    {
        "restaurant": {"Thai Orchid": "peanuts; upstairs", "Luigi's": "nut-free; step-free; halal"},
        "date": ["Fri 8 Jan", "Sat 9 Jan"],
    }
).issues


@pytest.mark.slow
@pytest.mark.parametrize("path", SETS, ids=lambda path: path.stem)
async def test_no_message_breaks_a_need_in_silence_and_most_get_a_right_plan(path):
    outcomes = {message.text: await mediate(message) for message in read_messages(path)}
    assert [text for text, each in outcomes.items() if each.is_agreed and not each.is_right] == []
    least_right, least_agreed = FLOORS.get(path.stem, (0.95, 0.7))
    assert sum(each.is_right for each in outcomes.values()) >= least_right * len(outcomes)
    assert sum(each.is_agreed for each in outcomes.values()) >= least_agreed * len(outcomes)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
async def test_noise_round_a_refusal_never_turns_a_violation_into_agreed(seed):
    rng = random.Random(seed)
    message = Message("", [], DINNER[0])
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
    for _ in range(250):
        issue = rng.choice(DINNER)
        before, after = (rng.choices(NOISE.split(), k=rng.randint(0, 4)) for _ in range(2))
        text = " ".join([*before, rng.choice(refusals[issue]), *after])
        outcome = await mediate(replace(message, text=text, issue=issue, never=[issue.options[0].name]))
        assert outcome.is_right or not outcome.is_agreed, text


@pytest.mark.parametrize(
    ("text", "needs", "refusals", "unread"),
    [
        ("no peanuts im allergic", [], ["peanuts"], []),
        ("only Saturday works for me", ["saturday"], [], []),
        ("sat or sun works, max £30", ["sat or sun"], [], []),
        ("I'm working Friday and I use a wheelchair", ["wheelchair access"], ["friday"], []),
        ("no stairs, my knee is in a brace", [], ["stairs"], []),
        ("no peanuts, my knee is in a brace", [], ["peanuts"], ["my knee is in a brace"]),
        ("no nuts, no drinks", [], ["nuts"], ["no drinks"]),
        ("no nuts or kiwi", [], ["nuts"], ["kiwi"]),
        ("I have to be careful with peanuts", [], [], ["I have to be careful with peanuts"]),
        ("no stairs or 🥜", [], ["stairs", "🥜"], []),
        ("no nuts or my usual things", [], ["nuts"], ["my usual things"]),
        ("allergic to peanuts as is Jo to mango", [], ["peanuts"], ["is Jo to mango"]),
        ("Dietary requirements: peanuts", [], [], ["peanuts"]),
        ("I care about peanuts", [], [], ["I care about peanuts"]),
        ("you lot can have peanuts", [], [], ["you lot can have peanuts"]),
        ("I can eat fish, peanuts not so much", [], ["peanuts"], []),
        ("I can eat peanuts, Jo not so much", [], [], ["Jo not so much"]),
        ("no dietary requirements", [], [], []),
        ("no allergies apart from peanuts", [], ["peanuts"], []),
        ("I need to be in on Friday", [], [], ["I need to be in on Friday"]),
        ("I don't just want halal", [], [], ["I don't just want halal"]),
        ("a cot please", [], [], ["a cot please"]),
        ("a cot would be handy", [], [], []),
        ("you know what I can't have", [], [], ["you know what I can't have"]),
        ("I like my Fridays free", [], [], ["I like my Fridays free"]),
        ("I want Friday to myself", [], [], ["I want Friday to myself"]),
        ("Friday is the only one I can make", ["friday"], [], []),
        ("Friday is the only one I can't make", [], ["friday"], []),
        ("in Spain on Friday", [], ["friday"], []),
        ("Friday works best for me", [], [], []),
        ("any of them work", [], [], []),
        ("no peanuts so keep that in mind", [], ["peanuts"], []),
        ("cant do firday", [], ["friday"], []),
        ("no stairs. Fri or Sat for me", ["fri or sat"], ["stairs"], []),
        ("I use a manual wheelchair", ["wheelchair access"], [], []),
        ("working late on Friday", [], ["friday"], []),
        ("not Friday. I do the school run every day", [], ["friday"], ["I do the school run every day"]),
        ("the 8th is the only Friday I can do", ["friday"], [], ["the 8th is the only"]),
        ("Fri or Sat pls", ["fri or sat"], [], []),
        ("Fridays and Saturdays I'm at college", [], ["fridays", "saturdays"], []),
        ("Fridays are netball practice", [], ["fridays"], []),
        ("away till the 8th, any time after that", [], ["till the 8th"], []),
        ("I fly on the 9th so it has to be before then", ["before the 9th"], ["the 9th"], []),
        ("I fly on the 9th", [], [], ["I fly on the 9th"]),
        ("keep the 8th clear for me", [], [], ["keep the 8th clear for me"]),
        ("nut allergy, peanuts especially", [], ["nut", "peanuts"], []),
        ("no stairs no kiwi", [], ["stairs", "kiwi"], []),
        ("I'm afraid of stairs", [], ["stairs"], []),
        ("no nuts. Many thanks, Alan", [], ["nuts"], []),
        ("own room, under £100", [], [], ["own room"]),
    ],
)
def test_each_clause_is_read_or_reported(text, needs, refusals, unread):
    found = extract(text, DINNER)
    assert (list(found.must_have), list(found.reject), list(found.unparsed)) == (needs, refusals, unread)


@pytest.mark.parametrize(
    ("text", "unread"),
    [
        ("check the menu for me", True),
        ("as usual", True),
        ("somewhere my nan can get into please", True),
        ("no nuts, check the menu", False),
        ("no dietary requirements", False),
        ("anything is fine", False),
    ],
)
async def test_small_talk_that_hints_at_a_need_is_reported(text, unread):
    understood = await HouseAdvisor().understand(text, DINNER)
    assert bool(understood.constraints.unparsed) == unread


@pytest.mark.parametrize(
    ("issue", "text", "choice"),
    [
        ("team meeting", "I don't work Mondays", "Tue 2pm"),
        ("team meeting", "Monday is my day off", "Tue 2pm"),
        ("team meeting", "I work Tuesdays", "Tue 2pm"),
        ("lunch", "I don't work Tuesdays", "Tue 2pm"),
    ],
)
async def test_a_working_day_can_mean_either_so_it_is_only_a_guess(issue, text, choice):
    outcome = await mediate(Message(text, [], agenda_of({issue: ["Mon 9am", "Tue 2pm"]}).issues[0]))
    assert (outcome.choice, outcome.is_agreed) == (choice, False)


def test_my_gf_is_a_person():
    found = extract("my gf is allergic to peanuts", DINNER)
    assert (found.must_have, found.reject) == ((), ("peanuts",))


@pytest.mark.parametrize(
    ("text", "each"),
    [
        ("£100 for the 4 of us", 25),
        ("max $90 between three of us", 30),
        ("£60 for both of us", 30),
        ("£25 each for the 4 of us", 25),
        ("we said £25 each max", 25),
        ("£30 per couple", 15),
        ("£100 for all of us", None),
        ("£30 between us", None),
    ],
)
def test_a_shared_budget_is_divided_or_else_reported(text, each):
    found = extract(text, DINNER)
    assert (found.budget_max, bool(found.unparsed)) == (each, each is None)


@pytest.mark.parametrize(
    ("text", "is_total"),
    [
        ("£100 total", True),
        ("no nuts. Total budget: 100 quid", True),
        ("we can spend £100 altogether", True),
        ("£100 each in total", False),
        ("my total is £100", False),
        ("£400 total for the 4 of us", False),
        ("total nightmare of a month, £100 max", False),
    ],
)
async def test_a_total_for_nobody_in_particular_is_marked(text, is_total):
    found = (await HouseAdvisor().understand(text, DINNER)).constraints
    assert (found.budget_max, found.budget_is_total) == (100, is_total)


STAYS = agenda_of({"stay": {"Hostel": "dorm; dogs", "Inn": "private room; wifi; kitchen; near beach"}}).issues


@pytest.mark.parametrize(
    ("text", "needs", "unread"),
    [
        ("own room, under £80", ["own room"], []),
        ("dogs, under £80", [], ["dogs"]),
        ("no dorms, own room", [], ["own room"]),
        ("somewhere with wifi. Paella = ambulance", ["wifi"], ["Paella = ambulance"]),
        ("wifi. Paella = ambulance", [], ["wifi", "Paella = ambulance"]),
        ("has to be near a beach", ["near a beach"], []),
        ("need a kitchen for the weekly bake", ["kitchen"], []),
        ("need a kitchen for my keto meals", ["kitchen"], ["for my keto meals"]),
        ("need the dogs to stay outside", [], ["need the dogs to stay outside"]),
        ("need wifi, otherwise I can't come", ["wifi"], []),
    ],
)
def test_a_need_is_parted_from_the_words_round_it(text, needs, unread):
    found = extract(text, STAYS)
    assert (list(found.must_have), list(found.unparsed)) == (needs, unread)


@pytest.mark.parametrize(("tag", "is_agreed"), [("shellfish", True), ("pad thai", False)])
async def test_an_allergy_is_checked_by_a_tag_of_its_group(tag, is_agreed):
    issue = agenda_of({"restaurant": {"Harbour": tag, "Luigi's": "cosy"}}).issues[0]
    outcome = await mediate(Message("allergic to prawns", [], issue))
    assert outcome.is_agreed == is_agreed and (outcome.choice == "Luigi's" or not is_agreed)


async def test_away_till_a_time_of_day_leaves_the_days_before_it_in_doubt():
    issue = agenda_of({"call": ["Mon 8 Feb 9am", "Wed 10 Feb 1pm"]}).issues[0]
    assert (await mediate(Message("I'm away till Tuesday lunchtime", [], issue))).choice == "Wed 10 Feb 1pm"
