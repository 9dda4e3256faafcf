"""Accounts for every passage of a text: as a statement, as its reason, as an aside, or as left to be read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from parley_bots.extraction.grounding.asides import Asides
from parley_bots.extraction.grounding.leftovers import has_relative_time, unexplained
from parley_bots.extraction.grounding.lists import with_answers, words_for_the_rest
from parley_bots.extraction.grounding.mentions import find_mentions
from parley_bots.extraction.grounding.passages import (
    NEGATIVE,
    Cue,
    Passage,
    cues_in,
    cut_passages,
    names_a_harm,
    unknown_words,
    words_in,
)
from parley_bots.extraction.grounding.statements import Statement, statements_in
from parley_bots.extraction.grounding.tails import with_tails_apart
from parley_bots.extraction.grounding.word_lists import suggestions
from parley_bots.extraction.stance import Stance
from parley_bots.extraction.tokens import NOUNS, Tag, Token, tags
from parley_games.council.matching.index import OptionIndex
from parley_games.council.matching.words import split_words


class Statements(NamedTuple):
    statements: list[Statement]
    others: list[Passage]
    """The passages that mention nothing, and are neither small talk nor a reason for a statement."""
    asides: list[Passage]
    """Those that pass for one or the other, although not all their words are known."""
    passages: list[Passage]
    """All of the text, as it was cut."""


def read_statements(text: str, index: OptionIndex) -> Statements:
    as_cut = list(cut_passages(text, find_mentions(text, index)))
    passages = list(with_answers(list(with_tails_apart(as_cut))))
    read = statements_in(text, passages, index)
    harmless = Asides(text, passages, list(read.values()), index)
    others, asides = [], []
    for at, passage in enumerate(passages):
        if passage.mention:
            continue
        if _is_small_talk(passage, index):
            others += [passage] if harmless.hides_a_need(at) else []
            continue
        near = _neighbours(passages, at)
        taken_back = [each for each in near if each < at and _takes_back(passage, read[each])]
        if _refuses_the_rest(passage) and (offered := _offered_dates(read)):
            read |= {each: replace(read[each], stance=Stance.NEEDS, is_exclusive=True) for each in offered}
        elif explained := [each for each in near if _explains(passage, read[each])]:
            read |= {each: replace(read[each], cues=read[each].cues | passage.cues) for each in explained}
        elif not taken_back and harmless.includes(at):
            asides.append(passage)
        else:
            others.append(passage)
            doubted = (each for each in taken_back if not _stands(read[each], passage))
            read |= {each: replace(read[each], stance=Stance.REJECTS, is_sure=False) for each in doubted}
    return Statements(list(_with_guessed_stances(read.values())), others, asides, as_cut)


def _takes_back(passage: Passage, earlier: Statement) -> bool:
    """As the second half of "I love prawns, but they make me ill" does."""
    if earlier.stance is Stance.REJECTS or earlier.mention.implies or passage.is_for_the_grammar:
        return False
    objections = NEGATIVE if earlier.mention.is_date else NEGATIVE - {Cue.BUSY}
    refers_back = (
        not unknown_words(passage.words)
        or passage.link.tag is Tag.BUT
        or any(each.text in ("it", "they", "them", "that") for each in passage.words)
    )
    is_objection = bool(passage.cues & objections) or names_a_harm(passage.words)
    return is_objection and refers_back and not has_relative_time(passage.words)


def _stands(statement: Statement, objection: Passage) -> bool:
    """In "need a kitchen, I can't expense meals out" the objection is reported, and is likely the reason."""
    is_needed = statement.is_demand and statement.mention.kind == "features" and Cue.NEED in statement.cues
    return is_needed and objection.link.tag is Tag.COMMA and bool(unknown_words(objection.words))


def _with_guessed_stances(statements: Iterable[Statement]) -> Iterator[Statement]:
    """A mention of which nothing is said goes the way of the last one like it, or else is asked for."""
    last = {True: Stance.NEEDS, False: Stance.NEEDS}  # of dates, and of other things
    for each in statements:
        stance = last[each.mention.is_date] = each.stance or last[each.mention.is_date]
        yield each if each.stance else replace(each, stance=stance, is_alternative=True)


def _refuses_the_rest(passage: Passage) -> bool:
    """As "can't do the others" does."""
    rest = words_for_the_rest(passage)
    is_negative = sum(cue in NEGATIVE for cue in cues_in(passage.words)) == 1
    return bool(rest) and is_negative and set(unknown_words(passage.words)) <= set(rest)


def _offered_dates(read: Mapping[int, Statement]) -> list[int]:
    wanted = (Stance.NEEDS, Stance.PREFERS)
    return [at for at, each in read.items() if each.mention.is_date and each.stance in wanted]


def _is_small_talk(passage: Passage, index: OptionIndex) -> bool:
    asks_nothing = passage.cues <= {Cue.LIKE, Cue.ACCEPT, Cue.WAIVE, Cue.HEDGE}
    asks_nothing &= not (names_a_harm(passage.words) or _spells_a_name(passage, index))
    return asks_nothing and not (
        passage.is_for_the_grammar or _points_elsewhere(passage) or unknown_words(passage.words)
    )


def _spells_a_name(passage: Passage, index: OptionIndex) -> bool:
    """As "own room" does, although each of its words is small talk."""
    nouns = " ".join(each.text for each in passage.words if each.tag in NOUNS)
    return any(" " in each.thing for each in index.vocabulary.names(split_words(nouns)))


def _neighbours(passages: Sequence[Passage], at: int) -> list[int]:
    """The nearest mention on each side, if no more than two other passages lie between."""
    sides = (range(at - 1, max(at - 4, -1), -1), range(at + 1, min(at + 4, len(passages))))
    nearest = (next((each for each in side if passages[each].mention), None) for side in sides)
    return [each for each in nearest if each is not None]


def _explains(passage: Passage, statement: Statement) -> bool:
    """Whether it only gives the reason for a statement, or says it again: "I'm allergic", "so I can't"."""
    mention = statement.mention
    if passage.is_for_the_grammar or statement.stance not in (Stance.REJECTS, Stance.NEEDS):
        return False
    if _is_a_threat(passage) and statement.stance is Stance.NEEDS:
        return statement.is_sure and statement.end <= passage.start
    is_firm = statement.stance is Stance.REJECTS or mention.implies is not None
    words = [each for each in passage.words if each.text not in mention.reasons]
    cues, unknown = set(cues_in(words)), unknown_words(words)
    if _points_elsewhere(passage) or _names_a_thing(words) or (cues & NEGATIVE and not is_firm):
        return False
    if mention.is_date:
        is_a_routine = not {"every", "daily", "always"}.isdisjoint(words_in(words))  # "I work every day"
        return not (unknown or has_relative_time(words) or is_a_routine or Cue.ALLERGY in cues)
    if Cue.BUSY in cues or any(each.text in suggestions() for each in unknown):
        return False
    adds = any(each.text in ("also", "too", "as well", "else") for each in words)
    if adds or passage.link.tag is Tag.AND:
        return not (unknown or (adds and cues & NEGATIVE))
    if names_a_harm(words) and not is_firm:
        return False
    return not unexplained(words, mention, is_firm)


def _is_a_threat(passage: Passage) -> bool:
    """What would follow if a need went unmet: "near a station, otherwise I can't get there"."""
    is_of_the_writer = words_in(passage.words)[:1] in (["i"], ["we"]) and not unknown_words(passage.words)
    return passage.link.text in ("otherwise", "or") and is_of_the_writer and bool(passage.cues & NEGATIVE)


def _names_a_thing(words: Sequence[Token]) -> bool:
    """As "no drinks" does, although its words would pass for small talk elsewhere."""
    plain = [each for each in words if each.tag is not Tag.ARTICLE]
    return any(
        (cue.text == "no" or (cue.tag in (Tag.NEED, Tag.WANT, Tag.REFUSE) and not cue.trails))
        and not cue.text.endswith(" be")
        and (word.tag in NOUNS or (cue.text, word.tag) == ("no", Tag.USE))
        for cue, word in pairwise(plain)
    )


def _points_elsewhere(passage: Passage) -> bool:
    """To something that it does not name: "not that one", "or the usual"."""
    is_listed = passage.link.tag is Tag.OR and Tag.WORD in tags(passage.words)
    return is_listed or any(token.text in ("one", "ones", "same") for token in passage.words)
