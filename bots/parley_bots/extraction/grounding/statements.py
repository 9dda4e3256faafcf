"""What a text asks of each thing that it mentions, and which of its other words are left to be read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from parley_bots.extraction.grounding.asides import is_an_aside
from parley_bots.extraction.grounding.leftovers import has_relative_time, unexplained
from parley_bots.extraction.grounding.lists import in_its_list, with_answers, words_for_the_rest
from parley_bots.extraction.grounding.mentions import Mention, find_mentions
from parley_bots.extraction.grounding.passages import (
    NEGATIVE,
    Cue,
    Passage,
    cues_in,
    cut_passages,
    names_a_harm,
    unknown_words,
)
from parley_bots.extraction.grounding.stances import read_stance
from parley_bots.extraction.grounding.word_lists import suggestions
from parley_bots.extraction.grounding.working_days import guess_from_work, is_for_work
from parley_bots.extraction.stance import Stance
from parley_bots.extraction.tokens import NOUNS, Tag, Token, tags
from parley_games.council.matching.index import OptionIndex

_SENTENCE_ENDS = frozenset({Tag.STOP, Tag.LINE, Tag.PARAGRAPH, Tag.QUESTION, Tag.SEMICOLON})
_CAUSE_FOLLOWS = ("because", "because of", "as", "since", "due to", "thanks to")
_CAUSE_PRECEDES = ("so", "therefore", "hence")


@dataclass(frozen=True, slots=True)
class Statement:
    mention: Mention
    stance: Stance | None
    is_sure: bool
    """If not, the stance is a guess."""
    start: int
    end: int
    cues: set[Cue]
    is_alternative: bool
    """It follows the statement before with "or", or stands in a list of which nothing is said."""
    is_exclusive: bool
    """As "only Saturday works" is."""


class Statements(NamedTuple):
    statements: list[Statement]
    others: list[Passage]
    """The passages that mention nothing, and are neither small talk nor a reason for a statement."""
    asides: list[Passage]
    """Those that pass for a reason by where they stand, although their words are unknown."""
    passages: list[Passage]
    """All of the text, as it was cut."""


def read_statements(text: str, index: OptionIndex) -> Statements:
    as_cut = list(cut_passages(text, find_mentions(text, index)))
    passages = list(with_answers(as_cut))
    listed = [in_its_list(passages, at) for at in range(len(passages))]
    for_work = is_for_work(index.issue_names)
    read = {
        at: _statement(listed, at, text, for_work) for at, passage in enumerate(listed) if passage.mention
    }
    is_all_dates = all(each.has_days or each.has_times for each in index.schedules)
    others, asides = [], []
    for at, passage in enumerate(passages):
        if passage.mention or _is_small_talk(passage):
            continue
        if _refuses_the_rest(passage) and (offered := _offered_dates(read)):
            read |= {each: replace(read[each], stance=Stance.NEEDS, is_exclusive=True) for each in offered}
            continue
        near = _neighbours(passages, at)
        explained = [each for each in near if _explains(passage, read[each])]
        caused = [
            each
            for each in near
            if _is_its_cause(passages, at, each, read[each], is_all_dates)
            or _goes_with(passages, at, each, read[each])
        ]
        if explained or caused:
            read |= {
                each: replace(read[each], cues=read[each].cues | passage.cues) for each in explained + caused
            }
            asides += [] if explained else [passage]
            continue
        others.append(passage)
        for each in near:
            if each < at and _takes_back(passage, read[each]):
                read[each] = replace(read[each], stance=Stance.REJECTS, is_sure=False)
    return Statements(list(_with_guessed_stances(read.values())), others, asides, as_cut)


def _goes_with(passages: Sequence[Passage], at: int, of: int, statement: Statement) -> bool:
    is_firm = statement.stance is Stance.REJECTS or (
        statement.stance is Stance.NEEDS and (statement.is_exclusive or not statement.mention.is_date)
    )
    if abs(at - of) > 1 or not (statement.is_sure and is_firm) or _points_elsewhere(passages[at]):
        return False
    return is_an_aside(passages[at], passages[max(at, of)].link, statement.mention)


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


def _with_guessed_stances(statements: Iterable[Statement]) -> Iterator[Statement]:
    """A mention of which nothing is said goes the way of the one before, or else is asked for."""
    stance = Stance.NEEDS
    for each in statements:
        stance = each.stance or stance
        yield each if each.stance else replace(each, stance=stance, is_alternative=True)


def _refuses_the_rest(passage: Passage) -> bool:
    """As "can't do the others" does."""
    rest = words_for_the_rest(passage)
    is_negative = sum(cue in NEGATIVE for cue in cues_in(passage.words)) == 1
    return bool(rest) and is_negative and set(unknown_words(passage.words)) <= set(rest)


def _offered_dates(read: Mapping[int, Statement]) -> list[int]:
    wanted = (Stance.NEEDS, Stance.PREFERS)
    return [at for at, each in read.items() if each.mention.is_date and each.stance in wanted]


def _statement(passages: Sequence[Passage], at: int, text: str, for_work: bool) -> Statement:
    passage = passages[at]
    assert passage.mention
    stance, is_sure = read_stance(passage.before, passage.mention, passage.after)
    earlier = passages[at - 1] if at and passage.link.tag not in _SENTENCE_ENDS else None
    if (
        earlier and Tag.EXCEPT in tags(passage.before[:1]) and earlier.cues & NEGATIVE
    ):  # "no meat except fish"
        stance, is_sure = Stance.NEEDS if passage.mention.is_date else None, False
    if _is_a_condition(passage, passages[at + 1 : at + 2]):
        stance, is_sure = Stance.NEEDS, False
    if passage.mention.is_date and (guess := guess_from_work(passage, stance, for_work)):
        stance, is_sure = guess, False
    is_question = (
        text[passage.end :].lstrip(" ")[:1] == "?"
        and stance is not Stance.REJECTS
        and not passage.mention.implies
    )
    return Statement(
        passage.mention,
        stance,
        is_sure and not is_question,
        passage.start,
        passage.end,
        passage.cues,
        is_alternative=passage.link.tag is Tag.OR
        and bool(earlier and earlier.mention)
        and not passage.cues & NEGATIVE,
        is_exclusive=bool(passage.cues & {Cue.NEED, Cue.WITHOUT}),
    )


def _is_a_condition(passage: Passage, following: Sequence[Passage]) -> bool:
    """ "No lift, no booking" asks for one, and "no nuts, or I'm out" does not."""
    is_threat = any(
        Tag.NO_DEAL in tags(each.words) and not each.mention and each.link.tag is not Tag.OR
        for each in following
    )
    can_be_wanted = (
        passage.mention is not None and passage.mention.kind != "allergens" and not passage.mention.is_date
    )
    return is_threat and can_be_wanted and Tag.NO in tags(passage.before)


def _is_small_talk(passage: Passage) -> bool:
    asks_nothing = passage.cues <= {Cue.LIKE, Cue.ACCEPT, Cue.WAIVE, Cue.HEDGE}
    asks_nothing &= not names_a_harm(passage.words)
    return asks_nothing and not (
        passage.is_for_the_grammar or _points_elsewhere(passage) or unknown_words(passage.words)
    )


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
    is_firm = statement.stance is Stance.REJECTS or mention.implies is not None
    words = [each for each in passage.words if each.text not in mention.reasons]
    cues, unknown = set(cues_in(words)), unknown_words(words)
    if _points_elsewhere(passage) or _names_a_thing(words) or (cues & NEGATIVE and not is_firm):
        return False
    if mention.is_date:
        if has_relative_time(words) or Cue.ALLERGY in cues:
            return False
        is_engagement = Cue.BUSY in cues and cues <= {Cue.BUSY, Cue.NEED, Cue.HEDGE}
        return not unknown or (is_engagement and passage.link.tag is not Tag.AND)
    if Cue.BUSY in cues or any(each.text in suggestions() for each in unknown):
        return False
    adds = any(each.text in ("also", "too", "as well", "else") for each in words)
    if adds or passage.link.tag is Tag.AND:
        return not (unknown or (adds and cues & NEGATIVE))
    if names_a_harm(words) and not is_firm:
        return False
    gives_its_reason = len(words) < len(passage.words) and not cues
    return gives_its_reason or not unexplained(words, mention, is_firm)


def _names_a_thing(words: Sequence[Token]) -> bool:
    """As "no drinks" does, although its words would pass for small talk elsewhere."""
    plain = [each for each in words if each.tag is not Tag.ARTICLE]
    return any(
        (cue.text == "no" or (cue.tag in (Tag.NEED, Tag.WANT, Tag.REFUSE) and not cue.trails))
        and not cue.text.endswith(" be")
        and (word.tag in NOUNS or (cue.text, word.tag) == ("no", Tag.USE))
        for cue, word in pairwise(plain)
    )


def _is_its_cause(
    passages: Sequence[Passage], at: int, of: int, statement: Statement, is_all_dates: bool
) -> bool:
    """Words that are given as the cause need not be known: "no Fridays, because of pottery"."""
    passage, link = passages[at], passages[max(at, of)].link
    if abs(at - of) > 1 or passage.is_for_the_grammar or not passage.cues <= {Cue.HEDGE, Cue.BUSY}:
        return False
    if (
        not statement.is_sure
        or statement.stance not in (Stance.REJECTS, Stance.NEEDS)
        or has_relative_time(passage.words)
    ):
        return False
    if not statement.mention.is_date and any(each.text in suggestions() for each in passage.words):
        return False
    if link.text == "as" and Tag.AUX in tags(passage.words[:1]):  # "as is Jo to mango"
        return False
    if link.text in (_CAUSE_FOLLOWS if of < at else _CAUSE_PRECEDES):
        return statement.stance is Stance.REJECTS or not statement.mention.is_date
    # With only dates to choose from, a remark beside a refusal or an "only" is its reason.
    is_firm = statement.stance is Stance.REJECTS or statement.is_exclusive
    return is_all_dates and is_firm and link.tag in (Tag.COMMA, Tag.DASH)


def _points_elsewhere(passage: Passage) -> bool:
    """To something that it does not name: "not that one", "or the usual"."""
    is_listed = passage.link.tag is Tag.OR and Tag.WORD in tags(passage.words)
    return is_listed or any(token.text in ("one", "ones", "same") for token in passage.words)
