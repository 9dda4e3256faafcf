"""Finds what a clause names: dates, the options and their tags, allergens, diets and needs of access."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from parley_bots.extraction.patterns import CONDITIONS, WORDS, Stance
from parley_games.matching.index import OptionIndex
from parley_games.matching.periods import find_phrases
from parley_games.matching.quantities import take_period
from parley_games.matching.vocabulary import Topic
from parley_games.matching.words import Word, split_words

_LONGEST_NAME = 6
# These are more often the occasion or an amount than a time.
_NO_TIME = re.compile(r"(?:dinner|lunch|breakfast|brunch|night)s?|(?:up to|from|by) \d+")
# Anywhere else "gf" is gluten-free.
_GIRLFRIEND = re.compile(r"\b(?:my|his|her|your|the) (gf)\b")


class Mention(NamedTuple):
    term: str
    kind: Topic | Literal["days", "times"]
    start: int
    end: int
    implies: Stance | None = None
    """What it asks with nothing more said: "coeliac" needs, and "on crutches" refuses stairs."""

    @property
    def is_date(self) -> bool:
        return self.kind in ("days", "times")


def find_mentions(text: str, index: OptionIndex) -> list[Mention]:
    words = split_words(text)
    candidates = [*_dates(text, index), *_phrases(text, words, index), *_things(text, words, index)]
    people = {each.start(1) for each in _GIRLFRIEND.finditer(text)}
    mentions: list[Mention] = []
    for mention in sorted(candidates, key=lambda each: (each.start, -each.end)):
        if (not mentions or mention.start >= mentions[-1].end) and mention.start not in people:
            mentions.append(mention)
    return mentions


def _dates(text: str, index: OptionIndex) -> Iterator[Mention]:
    for phrase in find_phrases(text):
        bears = any(each.bears_on(phrase) for each in index.schedules) if index.options else phrase.has_days
        # "That weekend" is not every weekend.
        if bears and not _NO_TIME.fullmatch(phrase.text) and not text.endswith("that ", 0, phrase.start):
            yield Mention(phrase.text, "days" if phrase.has_days else "times", phrase.start, phrase.end)


def _phrases(text: str, words: Sequence[Word], index: OptionIndex) -> Iterator[Mention]:
    """Conditions, and whole names of options."""
    for at, first in enumerate(words):
        for count, last in enumerate(words[at : at + _LONGEST_NAME], 1):
            typed = text[first.start : last.end]
            if known := CONDITIONS.get(" ".join(word.stem for word in words[at : at + count])):
                term, stance = known
                if (topic := index.topic(term)) != "features" or index.find(term):
                    yield Mention(term, topic, first.start, last.end, stance)
            elif count > 1 and index.named(typed) and not any(find_phrases(typed)):
                yield Mention(typed, "features", first.start, last.end)


def _things(text: str, words: Sequence[Word], index: OptionIndex) -> Iterator[Mention]:
    names = list(index.vocabulary.names(words))
    things = [name.thing for name in names]
    for at, name in enumerate(names):
        typed, topic = text[name.start : name.end], index.vocabulary.topic(name.thing)
        is_common = typed in WORDS["grammar"] | WORDS["generic"] | {"a", "the", "and", "or", "free", "near"}
        if is_common or not (topic != "features" or (typed[0].isalpha() and _is_listed(typed, index))):
            continue
        end = at + 1
        while end < min(len(names), at + _LONGEST_NAME) and index.has_sequence(things[at : end + 1]):
            end += 1
        is_free = topic != "features" and things[end : end + 1] == ["free"]
        stop = names[end if is_free else end - 1].end
        yield Mention(
            text[name.start : stop],
            topic,
            name.start,
            stop,
            "must_have" if is_free or name.is_absent else None,
        )


def _is_listed(term: str, index: OptionIndex) -> bool:
    """The words of "25 min commute" and "per week" belong to a figure, and name nothing to have or refuse."""
    return any(
        each.basis != "tag"
        or (
            take_period(each.label)[1].strip()
            and all(each.label != q.label for q in index.quantities[number])
        )
        for number, each in index.find_things(term).items()
    )
