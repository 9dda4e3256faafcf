"""What a tag, an option's name or a term claims: "wheelchair access - no" denies, and "wifi?" doubts."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from parley_games.matching.vocabulary import Name, Vocabulary, Word, split_words

_PART_END = re.compile(r"[,;:=()\[\]|!\n–—]|\.\s|\s-|-\s|(?<=\?)|\b(?=(?:with|but|except)\b)", re.IGNORECASE)
_OPENERS = {"with", "but", "except"}
_AND = "and"


class Claim(NamedTuple):
    """The things that one part of a label names, in order."""

    things: tuple[str, ...]
    denied: tuple[bool, ...]
    qualified: tuple[bool, ...]
    """For each thing, whether the label goes on in words that may limit it: "wifi in the lobby"."""
    is_doubtful: bool


def read_label(label: str, vocabulary: Vocabulary) -> list[Claim]:
    parts = _parts(label, vocabulary)
    plain = [_without(vocabulary.phrases["doubts"], part) for part in parts]
    return _claims(plain, vocabulary, is_doubtful=plain != parts)


def read_term(term: str, vocabulary: Vocabulary) -> list[Claim]:
    """A term keeps its words of doubt: to refuse "slow wifi" is not to refuse wifi."""
    return _claims(_parts(term.replace("?", ""), vocabulary), vocabulary, is_doubtful=False)


def _parts(label: str, vocabulary: Vocabulary) -> list[list[Word]]:
    parts: list[list[Word]] = []
    for part in filter(None, map(split_words, _PART_END.split(label))):
        key = " ".join(word.stem for word in part)
        only_denies = not _without(vocabulary.phrases["denies_what_precedes"], part[:4])
        if parts and (only_denies or key in vocabulary.phrases["answers_no"]):
            parts[-1] += [Word("unavailable", 0, 0)]
        else:
            parts.append(part)
    return parts


def _claims(parts: list[list[Word]], vocabulary: Vocabulary, is_doubtful: bool) -> list[Claim]:
    claims = (
        _read_part(part, vocabulary, _limits(later, vocabulary), is_doubtful)
        for part, later in pairwise([*parts, []])
    )
    return [claim for claim in claims if claim.things]


def _limits(part: list[Word], vocabulary: Vocabulary) -> bool:
    """As "(ground floor only)" and "but no toilet" do, and the "wifi" of "no pets, wifi" does not."""
    names = list(vocabulary.names(_without(vocabulary.phrases["harmless"], part)))
    if not names or part[0].stem == "with":
        return False
    is_list_item = all(name.thing in vocabulary for name in names)
    return part[0].stem in _OPENERS or part[-1].stem == "only" or not is_list_item


def _read_part(words: list[Word], vocabulary: Vocabulary, goes_on: bool, is_doubtful: bool) -> Claim:
    kept = _without(vocabulary.phrases["denies_what_precedes"], words)
    plain = _without(vocabulary.phrases["denies_what_follows"], kept, Word("no", 0, 0))
    names = list(_signed(plain, vocabulary, denying=kept != words))
    things, qualified = [name for name in names if name.thing != _AND], []
    is_limited = goes_on
    for name in reversed(names):
        if name.thing == _AND:
            is_limited = goes_on
        else:
            qualified.append(is_limited)
            # "Vegan gluten-free" lists two things, where "vegan wine" narrows one.
            is_food = bool(vocabulary.parents(name.thing)) and not name.is_absent
            is_listed = vocabulary.topic(name.thing) != "features" and not is_food
            is_harmless = name.thing in vocabulary.phrases["harmless"] | {"to", "floor", "site"}
            is_limited |= not (is_harmless or is_listed)
    denied = tuple(name.is_absent for name in things)
    return Claim(tuple(name.thing for name in things), denied, tuple(reversed(qualified)), is_doubtful)


def _signed(words: list[Word], vocabulary: Vocabulary, denying: bool) -> Iterator[Name]:
    names = list(vocabulary.names(words))
    stems = ["", *(name.thing for name in names), "", "", "", ""]
    denying |= bool(names) and names[-1].thing == "no"  # "wifi no"
    for at, name in enumerate(names):
        before, after, next_but_one = stems[at], stems[at + 2], stems[at + 3]
        if name.thing == "no":
            denying = True
        elif name.thing in (_AND, "or"):
            yield name._replace(thing=_AND)
        elif name.thing not in ("free", "non", *_OPENERS) and name.thing not in vocabulary.phrases["skipped"]:
            # The "free" of "nut and gluten free" speaks of both.
            shares = after == _AND and vocabulary.topic(name.thing) == "allergens" and next_but_one
            rest = stems[at + 4 : at + 6] if shares else [after, next_but_one]
            is_free = rest[0] == "free" and rest[1] not in vocabulary.phrases["free_of_charge"]
            is_free |= after == "safe" and vocabulary.topic(name.thing) == "allergens"
            is_denied = denying or before == "non"
            yield name._replace(is_absent=is_denied ^ (name.is_absent or is_free))


def _without(phrases: frozenset[str], words: list[Word], *stand_in: Word) -> list[Word]:
    """The words with these phrases taken out, or replaced."""
    kept: list[Word] = []
    at = 0
    while at < len(words):
        ends = range(min(at + 3, len(words)), at, -1)
        end = next((end for end in ends if " ".join(w.stem for w in words[at:end]) in phrases), None)
        kept += stand_in if end else [words[at]]
        at = end or at + 1
    return kept
