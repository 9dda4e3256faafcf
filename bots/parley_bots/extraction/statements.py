"""What one clause names and asks: for certain if a pattern reads all of it, and otherwise as a safe guess."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from parley_bots.extraction.patterns import CONDITIONS, WORDS, has_word, matches
from parley_games.matching.index import OptionIndex
from parley_games.matching.periods import find_phrases
from parley_games.matching.quantities import take_period
from parley_games.matching.vocabulary import Topic, Word, split_words
from parley_protocol.constraints import TermKind

_LONGEST_NAME = 6
_MOST_WORDS = 3
_JOINT = re.compile(r"(,? (?:and|or|nor) |, | ?/ ?(?=[a-z]{3}))")
_LEAD = re.compile(r"(?:(?:on|a|an|the|some|any|somewhere with|somewhere) )*")
# These are more often the occasion or an amount than a time.
_NO_TIME = re.compile(r"(?:dinner|lunch|breakfast|brunch|night)s?|(?:up to|from|by) \d+")
# Anywhere else "gf" is gluten-free.
_GIRLFRIEND = re.compile(r"\b(?:my|his|her|your|the) (gf)\b")


class Mention(NamedTuple):
    term: str
    kind: Topic | Literal["days", "times"]
    start: int
    end: int
    implies: TermKind | None = None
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
        implies: TermKind | None = "must_have" if is_free or name.is_absent else None
        yield Mention(text[name.start : stop], topic, name.start, stop, implies)


def _is_listed(term: str, index: OptionIndex) -> bool:
    """The words of "25 min commute" and "per week" belong to a figure, and name nothing to have or refuse."""
    for number, each in index.find_things(term).items():
        is_figure = any(each.label == quantity.label for quantity in index.quantities[number])
        if each.basis != "tag" or (take_period(each.label)[1].strip() and not is_figure):
            return True
    return False


class Statement(NamedTuple):
    kind: str
    """One of the kinds of pattern. The days or times that someone can make are `days` or `times`."""
    term: str = ""


def read(clause: str, index: OptionIndex) -> list[Statement] | None:
    for kind, slot in matches(clause):
        if not slot:
            return [Statement(kind)]
        # In "I prefer life to peanuts", the pattern would pass over what matters.
        passed_over = find_mentions(clause.replace(slot, "", 1), index)
        if any(not each.is_date and each.kind != "features" for each in passed_over):
            continue
        parts = _JOINT.split(slot)
        items = [item for part in parts[::2] if (item := _item(part, index))]
        if index.options and clause.startswith("not "):
            # "Not then" and "not great" name no thing, so here only a known one counts.
            items = [item for item in items if item.end]
        joints = [joint.strip(", ") for joint in parts[1::2]]
        if len(items) > len(joints) and _is_a_list(kind, items, joints, has_heading=":" in clause):
            statements = list(_statements(kind, items, is_choice=bool({"or", "/"} & set(joints))))
            if statements:
                return statements
    return None


def guess(clause: str, sentence: str, index: OptionIndex) -> Iterator[Statement]:
    """Where the words could go either way, a day or a food is taken to be refused."""
    mentions = find_mentions(clause, index)
    rest = clause
    for mention in reversed(mentions):
        rest = rest[: mention.start] + rest[mention.end :]
    is_bare = not set(re.findall(r"[a-z]+", rest)) - {"or", "and", "the", "for", "me"}
    is_negative = has_word("negative", sentence if is_bare else rest)
    barriers = {"strobe", "stair", *index.vocabulary.signs_of("stair")}
    for mention in mentions:
        if mention.is_date:
            is_wanted = not is_negative and (is_bare or has_word("positive", rest))
            yield Statement(mention.kind if is_wanted else "reject", mention.term)
        elif mention.implies:
            yield Statement(mention.implies, mention.term)
        elif has_word("comforts", mention.term) or (
            mention.kind == "access" and barriers.isdisjoint(index.things(mention.term))
        ):
            yield Statement("must_have", mention.term)
        elif has_word("health", sentence):
            yield Statement("allergy", mention.term)
        elif is_negative:
            yield Statement("must_have" if "without" in rest else "reject", mention.term)
        elif mention.kind == "features" and has_word("needing", rest):
            yield Statement("must_have", mention.term)
        elif not has_word("liking", rest) and (
            mention.kind != "features" or not (is_bare or has_word("positive", rest))
        ):
            yield Statement("reject", mention.term)


def _item(text: str, index: OptionIndex) -> Mention | None:
    """The one thing or day that these words name."""
    term = _LEAD.sub("", text, 1)
    mentions = find_mentions(text, index)
    for mention in mentions:
        before, after = text[: mention.start], text[mention.end :].strip()
        is_generic = (index.options or mention.implies) and after in WORDS["generic"]
        if _LEAD.fullmatch(before) and (not after or is_generic):
            return mention
    is_name = re.fullmatch(r"[\w' /&-]+", term) and len(term.split()) <= _MOST_WORDS
    if not is_name or WORDS["grammar"] & set(term.split()) or any(each.is_date for each in mentions):
        return None
    # "Dodgy hostels" is no tag, and a guess at "hostels" is safer than a term that matches nothing.
    if any(each.implies for each in mentions) or (index.options and mentions and not index.find(term)):
        return None
    return Mention(term, index.topic(term), 0, 0)


def _is_a_list(kind: str, items: list[Mention], joints: list[str], has_heading: bool) -> bool:
    """In "no dorms, private room" and "no dorms and a pool", the second may be wanted."""
    if not joints or has_heading or all(each.kind != "features" for each in items):
        return True
    if kind == "reject":
        return joints[-1] in ("or", "nor", "/")
    return bool(joints[-1]) and not {"and", "or"} <= set(joints)


def _statements(kind: str, items: list[Mention], is_choice: bool) -> Iterator[Statement]:
    """None at all, unless the pattern makes sense of every item."""
    terms = [each.term for each in items]
    are_dates = all(each.is_date for each in items)
    are_implied = [each.implies for each in items]
    if are_dates and kind in ("available", "must_have"):
        yield from (Statement(each.kind, each.term) for each in items)
    elif are_dates and kind == "busy":
        yield from (Statement("reject", term) for term in terms)
    elif kind == "condition" and all(are_implied) and not is_choice:
        yield from (Statement(each.implies or "", each.term) for each in items)
    elif kind == "must_have":
        # "Requirements: peanuts" more likely warns of them.
        if "reject" not in are_implied and all(each.implies or each.kind != "allergens" for each in items):
            yield from (Statement(kind, term) for term in ([" or ".join(terms)] if is_choice else terms))
    elif kind in ("reject", "allergy", "preferences", "indifferent") and not any(are_implied):
        yield from (Statement(kind, term) for term in terms)
