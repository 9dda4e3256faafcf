"""A remark passes only if it is small talk, or is about a matter that its writer has settled."""

import pytest

from parley_bots.extraction import extract
from tests.council.samples import agenda_of

DINNER = agenda_of(
    {
        "restaurant": {
            "Thai Orchid": "peanuts; upstairs; strobes",
            "Luigi's": "nut-free; step-free; parking",
        },
        "date": ["Fri 8 Jan", "Sat 9 Jan"],
    }
).issues


@pytest.mark.parametrize(
    ("text", "aside"),
    [
        ("no peanuts, will bring the biscuits", "will bring the biscuits"),
        ("no peanuts, my face puffs right up", "my face puffs right up"),
        ("not Thai Orchid, they were rude to us", "they were rude to us"),
        ("£25 max, the boiler just packed in", "the boiler just packed in"),
        ("can't do Friday, got a pottery class on", "got a pottery class on"),
        ("no Fridays, because of pottery", "pottery"),
        ("no strobes, Ruby has seizures", "Ruby has seizures"),
        ("no peanuts. Many thanks, Alan", "Alan"),
        ("slipped disc so no stairs", "slipped disc"),
    ],
)
def test_a_harmless_remark_is_shown_and_needs_no_checking(text, aside):
    found = extract(text, DINNER)
    assert (found.asides, found.unparsed) == ((aside,), ())


@pytest.mark.parametrize(
    ("text", "unread"),
    [
        ("not Luigi's, I have a pacemaker", "I have a pacemaker"),
        ("no peanuts, I had an op on my knee", "I had an op on my knee"),
        ("no peanuts, the boiler just packed in", "the boiler just packed in"),
        ("no peanuts, rambutans make my face puff right up", "rambutans make my face puff right up"),
        ("parking please, my face puffs right up", "my face puffs right up"),
        ("parking please. Found out the hard way that Reese's cups = ambulance", "Reese's cups"),
        ("no stairs, the twins are coming along", "the twins are coming along"),
        ("can't do Friday, I'm skiing 9-10", "I'm skiing 9-10"),
        ("can't do Friday, it's my wedding on the ninth", "on the ninth"),
        ("I need peanuts like a hole in the head", "a hole in the head"),
        ("no peanuts thanks, Dyslexic", "Dyslexic"),
        ("no stairs thanks, Kiwi", "Kiwi"),
        ("£40 is daft", "is daft"),
    ],
)
def test_a_remark_that_may_be_another_need_is_reported(text, unread):
    found = extract(text, DINNER)
    assert not found.asides and unread in " ".join(found.unparsed)
