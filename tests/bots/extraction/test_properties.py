import sys
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.extraction import is_inverted, mistakes, read_labels
from parley_bots.extraction import extract
from parley_bots.extraction.patterns import WORDS
from parley_protocol.constraints import Constraints
from tests.council.test_messages import DINNER, FLATS

LINKS = [",", ".", ":", "\n", "-", "?", "and", "or", "but"]
FIGURES = ["$", "5", "40k", "1,200", "€9.50", "1.2.3", "two", "9" * 30, "3+", "hours", "bedrooms", "0"]
THINGS = ["zorb", "big zorb", "peanuts", "Friday", "the 8th", "vegan", "allergic to", "a month", "for 2"]
piece = st.sampled_from([*LINKS, *FIGURES, *THINGS]) | st.sampled_from(
    sorted(WORDS["grammar"] | WORDS["money"])
)
babble = st.lists(piece, max_size=12).map(" ".join)


@settings(max_examples=100)
@given(babble | st.text(max_size=40), st.sampled_from([(), DINNER, FLATS]))
def test_any_text_gives_valid_constraints_in_its_own_words(text, issues):
    found = extract(text, issues)

    assert msgspec.convert(msgspec.to_builtins(found), Constraints) == found
    assert (found.budget_min or 0) <= (found.budget_max if found.budget_max is not None else float("inf"))
    assert all(clause and clause in text for clause in found.unparsed)
    assert all(found.must_have + found.reject + found.preferences)


@given(babble, babble)
def test_a_sentence_of_unknown_words_is_never_dropped(before, after):
    found = extract(f"{before}.\n\nQuux frobs blarg.\n\n{after}")

    assert "quux frobs blarg" in repr(found).lower()


def steps(text):
    """Calls made, which unlike seconds are the same on every run."""
    count = 0

    def tally(*_):
        nonlocal count
        count += 1

    extract(text)
    sys.setprofile(tally)
    try:
        extract(text)
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.slow
@pytest.mark.parametrize("piece", ["no nuts, ", "need zorb and ", "£5 ", "not Friday. "])
def test_work_grows_in_step_with_length(piece):
    assert steps(piece * 360) < 5 * steps(piece * 90)


@pytest.mark.slow
def test_no_labelled_sentence_is_turned_round_without_a_question():
    labels = [
        label for path in Path(__file__).with_name("sentences").iterdir() for label in read_labels(path)
    ]
    results = [(label, extract(label["text"])) for label in labels]
    assert [
        label["text"] for label, found in results if is_inverted(label, found) and not found.unparsed
    ] == []
    assert sum(not mistakes(*result) for result in results) > 0.35 * len(results)
