import sys

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parley_bots.extraction import extract
from parley_bots.extraction.lexicon import GRAMMAR
from parley_bots.extraction.spelling import read_words
from parley_bots.extraction.tokens import Tag
from parley_protocol.constraints import Constraints


def spelled(*tags, trailing=None):
    return [
        " ".join(phrase)
        for phrase, (tag, trails) in sorted(GRAMMAR.phrases.items())
        if tag in tags and trailing in (None, trails)
    ]


LINKS = [",", ".", ":", "\n", "\n\n", "-", "?", "and", "or", "but"]
FIGURES = ["$", "5", "40k", "1,200", "€9.50", "two", "9" * 30]
# A tag first and then one of its phrases, or the tags with the most phrases would crowd out the rest.
phrase = st.one_of([st.sampled_from(spelled(tag)) for tag in Tag if spelled(tag)])
piece = st.sampled_from(["zorb", "big zorb", *LINKS, *FIGURES]) | phrase.map(str)
babble = st.lists(piece, max_size=12).map(" ".join)


@settings(max_examples=300)
@given(babble | st.text(max_size=40))
def test_any_text_gives_valid_constraints_in_its_own_words(text):
    found = extract(text)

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
@settings(max_examples=20)
@given(*[st.lists(piece, min_size=1, max_size=3).map(" ".join)] * 2)
def test_work_grows_in_step_with_length(first, second):
    short, long = (f"{first} " * times + f"{second} " * times for times in (40, 160))

    assert steps(long) < 5 * steps(short)


def test_a_long_list_after_a_long_preamble_is_linear_too():
    short, long = ("need " * times + "zorb " + "please " * times + ", quux" * times for times in (100, 400))

    assert steps(long) < 5 * steps(short)


def test_no_negated_wish_is_read_as_a_wish():
    wishes = (Tag.NEED, Tag.MUST, Tag.WANT, Tag.LIKE, Tag.ACCEPT, Tag.USE)
    leading, trailing = (
        [each for each in spelled(*wishes, trailing=side) if not {"not", "no"} & set(each.split())]
        for side in (False, True)
    )
    texts = [f"{negation} {wish} zorb" for wish in leading for negation in ("not", "I don't")]
    texts += [f"zorb is not {wish}" for wish in trailing]

    assert [text for text in texts if "zorb" in (found := extract(text)).must_have + found.preferences] == []


def test_every_refusal_refuses():
    texts = [f"{refusal} zorb" for refusal in spelled(Tag.REFUSE, Tag.NO, trailing=False)]
    texts += [f"zorb {refusal}" for refusal in spelled(Tag.REFUSE, trailing=True)]

    assert [text for text in texts if extract(text).reject != ("zorb",)] == []


def test_spelling_leaves_every_phrase_within_reach():
    def as_read(words):
        return tuple(word.text for word in read_words(" ".join(("a", *words))))[1:]

    assert [words for words in GRAMMAR.phrases if as_read(words) != words] == []
