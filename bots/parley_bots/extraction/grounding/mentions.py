"""Finds what a text names: dates, the options and their tags, allergens, diets and needs of access."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise, zip_longest
from typing import Literal

from parley_bots.extraction.grounding.word_lists import CUES, conditions, suggestions, word_list
from parley_bots.extraction.stance import Stance
from parley_bots.extraction.tokens import NOUNS
from parley_games.council.matching.index import OptionIndex
from parley_games.council.matching.periods import Phrase, as_phrase, find_phrases
from parley_games.council.matching.vocabulary import Name, Topic
from parley_games.council.matching.words import Word, key_of, split_words, stem

_LONGEST_NAME = 6
_LONGEST_DAY_LIST = 60
_NUMBERS_BEFORE = re.compile(r"(?<![\w£$€₹.:-])(?:(?:3[01]|[12]?\d)(?:, | and | or | & ))+$")
# These are more often the occasion or an amount than a time.
_NO_TIME = re.compile(r"(?:dinner|lunch|breakfast|brunch|night)s?|(?:up to|from|by) \d+")
# Anywhere else "gf" is gluten-free. Before a word for food it still is: "my gf diet".
_GIRLFRIEND = re.compile(r"\b(?:my|his|her|your|ur|the) (gf)\b(?! (?:diet|food|menu|opt|bread))", re.I)
_REFERS_BACK = re.compile(r"\b(before|after) (?:that|then)\b(?! (?:one|day|week|date))", re.I)
# Only a longer phrase explains these, as "up to" does "up".
_FRAGMENTS = {
    "up",
    "out",
    "down",
    "non",
    "cant",
    "dont",
    "wont",
    "doesnt",
    "isnt",
    "m",
    "d",
    "ll",
    "ve",
    "re",
}


@dataclass(frozen=True, slots=True)
class Mention:
    term: str
    kind: Topic | Literal["days", "times"]
    start: int
    end: int
    implies: Stance | None = None
    """What it asks with nothing more said: "coeliac" needs, and "on crutches" refuses stairs."""
    reasons: frozenset[str] = frozenset()
    """Words that may explain it, as "knee" does stairs."""
    refers_back: bool = False
    """It takes its day from the mention before, as "after that" does."""

    @property
    def is_date(self) -> bool:
        return self.kind in ("days", "times")


def find_mentions(text: str, index: OptionIndex) -> list[Mention]:
    words = split_words(text)
    names = list(index.vocabulary.names(words))
    candidates = [*_options(text, words, index), *_dates(text, index), *_conditions(words, index)]
    candidates += _things(text, names, index)
    people = {each.start(1) for each in _GIRLFRIEND.finditer(text)}
    mentions: list[Mention] = []
    for mention in sorted(candidates, key=lambda each: (each.start, -each.end)):
        if (not mentions or mention.start >= mentions[-1].end) and mention.start not in people:
            mentions.append(mention)
    reasons = {term: _reasons_for(term, index) for term in {each.term for each in mentions}}
    return [replace(each, reasons=reasons[each.term]) for each in mentions]


def _reasons_for(term: str, index: OptionIndex) -> frozenset[str]:
    terms = {demand.term for demands in suggestions().values() for demand in demands}
    alike = {other for other in terms if index.are_related(term, other)}
    return frozenset(word for word, demands in suggestions().items() if any(d.term in alike for d in demands))


def _options(text: str, words: Sequence[Word], index: OptionIndex) -> Iterator[Mention]:
    for at, first in enumerate(words):
        for last in words[at + 1 : at + _LONGEST_NAME]:
            typed = text[first.start : last.end]
            if index.named(typed) and not any(find_phrases(typed)):
                yield Mention(typed, "features", first.start, last.end)


def _dates(text: str, index: OptionIndex) -> Iterator[Mention]:
    phrases = list(find_phrases(text))
    for phrase, following in zip_longest(phrases, phrases[1:]):
        if text.endswith(("that ", "That "), 0, phrase.start):  # "that weekend" is not every weekend
            continue
        term = phrase.text.lower()
        is_time = not _NO_TIME.fullmatch(term) or index.has_sequence([key_of(term)])
        if (phrase.has_days or is_time) and any(each.bears_on(phrase) for each in index.schedules):
            yield Mention(term, "days" if phrase.has_days else "times", phrase.start, phrase.end)
            yield from _listed_days(text, phrase) if re.search(r"\d", term) and phrase.has_days else ()
            yield from _bound_by(phrase, text, following.start if following else len(text))


def _bound_by(phrase: Phrase, text: str, end: int) -> Iterator[Mention]:
    """In "away 10-14 Feb, any time after that", the last two words are "after 14 feb"."""
    if (bound := _REFERS_BACK.search(text, phrase.end, end)) and (day := phrase.edge(bound[1].lower())):
        yield Mention(f"{bound[1].lower()} {day}", "days", *bound.span(), refers_back=True)


def _listed_days(text: str, phrase: Phrase) -> Iterator[Mention]:
    """The bare numbers of "7, 8 or 10 Jan"."""
    if listed := _NUMBERS_BEFORE.search(text, max(phrase.start - _LONGEST_DAY_LIST, 0), phrase.start):
        for day in re.finditer(r"\d+", listed[0]):
            yield Mention(f"the {day[0]}", "days", listed.start() + day.start(), listed.start() + day.end())


def _conditions(words: Sequence[Word], index: OptionIndex) -> Iterator[Mention]:
    for at, first in enumerate(words):
        for end in range(at + 1, min(at + 3, len(words)) + 1):
            if known := conditions().get(" ".join(word.stem for word in words[at:end])):
                term, stance = known
                if (topic := index.topic(term)) != "features" or index.find(term):
                    yield Mention(term, topic, first.start, words[end - 1].end, stance)


def _things(text: str, names: Sequence[Name], index: OptionIndex) -> Iterator[Mention]:
    # "Near a beach" is what the tag "near beach" says.
    names = [one for earlier, one in pairwise((None, *names)) if one and not _is_near_article(earlier, one)]
    things = [name.thing for name in names]
    for at, name in enumerate(names):
        if not _is_thing(name, text, index):
            continue
        end = at + 1
        while end < min(len(names), at + _LONGEST_NAME) and _goes_on(text, names[end - 1 : end + 1]):
            if not index.has_sequence(things[at : end + 1]):
                break
            end += 1
        start, stop, topic = name.start, names[end - 1].end, index.vocabulary.topic(name.thing)
        # "Nut free" is without nuts, and "Friday free" is not without Friday.
        can_lack = name.thing != "wheelchair access" and not as_phrase(text[start:stop])
        if can_lack and things[end : end + 1] == ["free"] and _goes_on(text, names[end - 1 : end + 1]):
            stop = names[end].end
        elif things[at - 1 : at] == ["non"]:
            start = names[at - 1].start
        term = " ".join(text[start:stop].lower().split())
        is_absent = name.is_absent or (start, stop) != (name.start, names[end - 1].end)
        if topic == "allergens" and not is_absent and _shares_free(things[end : end + 6], index):
            term, is_absent = f"{term}-free", True
        yield Mention(term, topic, start, stop, Stance.NEEDS if is_absent else None)


def _goes_on(text: str, pair: Sequence[Name]) -> bool:
    return text[pair[0].end : pair[1].start].lower() in (" ", "-", " a ", " the ")


def _is_near_article(earlier: Name | None, name: Name) -> bool:
    return earlier is not None and earlier.thing == "near" and name.thing in ("a", "the")


def _shares_free(following: list[str], index: OptionIndex) -> bool:
    """As "gluten" does in "gluten and dairy free"."""
    between = following[: following.index("free")] if "free" in following else []
    return bool(between) and all(
        each == "and" or index.vocabulary.topic(each) == "allergens" for each in between
    )


def _is_thing(name: Name, text: str, index: OptionIndex) -> bool:
    typed = text[name.start : name.end].lower()
    if index.vocabulary.topic(name.thing) != "features":
        return True
    if name.thing in index.vocabulary:
        return bool(index.find(typed))
    tag, _ = CUES.phrases.get((typed,), (None, False))
    if (tag and tag not in NOUNS) or not name.thing[0].isalpha() or name.thing in _FRAGMENTS:
        return False
    if index.has_label(name.thing):
        return True
    return index.has_sequence([name.thing]) and not tag and name.thing not in _neutral_stems()


@cache
def _neutral_stems() -> frozenset[str]:
    return frozenset(map(stem, word_list("neutral")))
