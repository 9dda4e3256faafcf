"""The rules, one construction at a time. The batches in sentences/ are model-written and model-labelled."""

from pathlib import Path

import pytest

from benchmarks.extraction import is_inverted, mistakes, read_labels
from parley_bots.extraction import extract
from parley_protocol.constraints import Constraints

BATCHES = sorted(Path(__file__).with_name("sentences").glob("*.jsonl"))


@pytest.mark.parametrize(
    ("text", "low", "high", "currency"),
    [
        ("max Rs. 2,40,000/-", None, 240_000, "INR"),
        ("up to 2.750,25 €", None, 2750.25, "EUR"),
        ("€ 1 200,50 at most", None, 1200.5, "EUR"),
        ("CHF 1'800 tops", None, 1800, "CHF"),
        ("under CAD $40/person", None, 40, "CAD"),
        ("budget 1.75L", None, 175_000, None),
        ("one thousand five hundred euros max", None, 1500, "EUR"),
        ("two and a half lakh rupees", None, 250_000, "INR"),
        ("between two hundred and five hundred dollars", 200, 500, "USD"),
        ("3-4k quid", 3000, 4000, "GBP"),
        ("$800 to $2k", 800, 2000, "USD"),
        ("$500+", 500, None, "USD"),
        ("200 min 500 max", 200, 500, None),
        ("min 200 max 500", 200, 500, None),
        ("over 300 and under 700 dollars", 300, 700, "USD"),
        ("I won't go below 90 or above 120", 90, 120, None),
        ("no hotels over $200", None, 200, "USD"),
        ("Over $500 and I'm out", None, 500, "USD"),
        ("ideally under £50, but I can stretch to £70", None, 70, "GBP"),
        ("I earn $4000 a month and can spend $900", None, 900, "USD"),
        ("max 6 people, back by 11, in 2027", None, None, None),
        ("it must weigh under 3 pounds", None, None, None),
        ("must be at least 4K", None, None, None),
        ("Tickets are $40 each", None, None, None),
    ],
)
def test_budgets(text, low, high, currency):
    found = extract(text)
    assert (found.budget_min, found.budget_max, found.currency) == (low, high, currency)


@pytest.mark.parametrize(
    ("text", "needs", "rejects", "prefers"),
    [
        ("need wifi no dorms prefer hills", ["wifi"], ["dorms"], ["hills"]),
        ("wifi's a must camping's out", ["wifi"], ["camping"], []),
        ("no dorms, wifi and parking are essential", ["wifi", "parking"], ["dorms"], []),
        ("need wifi, parking, and a pool would be nice", ["wifi", "parking"], [], ["pool"]),
        ("need a lift or a ramp", ["lift or ramp"], [], []),
        ("no shellfish like prawns", [], ["shellfish", "prawns"], []),
        ("I don't want a place without parking", ["parking"], [], []),
        ("I won't go unless there's a pool", ["pool"], [], []),
        ("No wifi or AC is a dealbreaker", ["wifi", "ac"], [], []),
        ("no wifi, no deal", ["wifi"], [], []),
        ("need a villa without stairs", ["villa"], ["stairs"], []),
        ("a flat with a lift for my mother", ["lift"], [], []),
        ("must not have carpets", [], ["carpets"], []),
        ("a sauna would come in handy, a tent would be pure torture", [], ["tent"], ["sauna"]),
        ("I don't like buses, nor do I want a ferry", [], ["buses", "ferry"], []),
        ("any cuisine but Thai", [], ["thai"], []),
        ("not big on museums", [], ["museums"], []),
        ("I wouldn't say no to a sauna", [], [], ["sauna"]),
        ("If possible, a sea view", [], [], ["sea view"]),
        ("Must: wifi\nOptional: spa, gym", ["wifi"], [], ["spa", "gym"]),
        ("a spa is optional", [], [], []),
        ("I'm not allergic to nuts or bees", [], [], []),
        ("it doesn't have to be fancy, and no parking needed", [], [], []),
        ("Avoid:\n- carpet\n- damp\n\nNeed:\n1. a desk", ["desk"], ["carpet", "damp"], []),
        ("alergic to penuts, preffer thai", [], ["peanuts"], ["thai"]),
        ("need a firm mattress and budget airlines", ["firm mattress", "budget airlines"], [], []),
    ],
)
def test_stances(text, needs, rejects, prefers):
    expected = Constraints(must_have=tuple(needs), reject=tuple(rejects), preferences=tuple(prefers))
    assert extract(text) == expected


@pytest.mark.parametrize(
    ("text", "flexibility"),
    [
        ("I'm not very flexible", "rigid"),
        ("not too fussy", "flexible"),
        ("a little wiggle room", "moderate"),
        ("Flexibility: low", "rigid"),
        ("I won't compromise on wifi", None),
        ("need flexible dates", None),
    ],
)
def test_flexibility(text, flexibility):
    assert extract(text).flexibility == flexibility


@pytest.mark.parametrize(
    "text",
    [
        "I don't want no hostels",
        "I can't not have wifi",
        "No wifi would ruin everything",
        "I never said I hate camping",
        "I can't imagine wanting a pool",
        "Helpless without wifi",
        "Anything over $500 is robbery",
        "I can't afford $500",
        "I don't need to stay under 500",
        "It's silly not to swim",
        "I'd be glad",
        "I don't have a car",
        "I need to check",
        "मुझे AC चाहिए",
    ],
)
def test_what_is_doubtful_comes_back_whole(text):
    assert extract(text) == Constraints(unparsed=(text,))


@pytest.mark.parametrize(
    ("text", "unparsed"),
    [
        ("no dorms, private room", "private room"),
        ("no meat except fish", "except fish"),
        ("can't do stairs, bad knee", "bad knee"),
        ("max $500, max €300", "max €300"),
        ("at least $500, under $300", "under $300"),
        ("Dealbreakers: no pets", "no pets"),
    ],
)
def test_a_clause_that_could_contradict_its_neighbour_is_not_guessed(text, unparsed):
    assert extract(text).unparsed == (unparsed,)


def test_a_stretched_budget_leaves_nothing_unread():
    assert extract("budget £50 but could stretch to 60") == Constraints(budget_max=60, currency="GBP")


@pytest.mark.slow
def test_the_batches_are_read_right_and_nothing_is_inverted():
    results = [(label, extract(label["text"])) for batch in BATCHES for label in read_labels(batch)]

    assert [label["text"] for label, found in results if is_inverted(label, found)] == []
    assert sum(not mistakes(label, found) for label, found in results) > 0.93 * len(results) > 0
