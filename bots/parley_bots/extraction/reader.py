"""Reads a text clause by clause, and adds up what the clauses ask."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from parley_bots.extraction.figures import Sum, figure_text, read_figure, says_head_count
from parley_bots.extraction.patterns import OPENER, Clause, has_word, normalised, sentences
from parley_bots.extraction.statements import Statement, guess, read
from parley_games.matching.index import OptionIndex
from parley_games.matching.periods import as_phrase
from parley_protocol.constraints import Constraints, Flexibility, Guess, Limit
from parley_protocol.council import Aliases, Issue

_LONGEST_CLAUSE = 240
_LONGEST_LIST = 8
_RUN_ON = re.compile(rf" (?:and )?(?={OPENER})| and ")
_FLEXIBILITIES: tuple[Flexibility, ...] = ("rigid", "moderate", "flexible")

Meaning = Statement | Sum | Limit


class Reading(NamedTuple):
    """One clause as it was typed, and what it asks."""

    words: str
    meanings: list[Meaning]
    is_plain: bool
    """If not, its meanings are guesses."""
    is_disputed: bool = False
    """A model read it otherwise, so its author is asked."""


def extract(
    text: str, issues: Sequence[Issue] = (), aliases: Aliases | None = None, small_talk: Container[str] = ()
) -> Constraints:
    """What the text asks of a plan that picks among `issues`. What is not understood is in `unparsed`."""
    index = OptionIndex(issues, aliases or {})
    return constraints_of(read_clauses(text, index, small_talk), index)


def read_clauses(text: str, index: OptionIndex, small_talk: Container[str]) -> list[Reading]:
    """`small_talk` has the clauses that their author has dismissed, and those are left out."""
    readings = []
    for clauses in sentences(text):
        at = 0
        while at < len(clauses):
            nearby = clauses[max(at - 2, 0) : at + 3]
            sentence = normalised(text[nearby[0].start : nearby[-1].end][: 5 * _LONGEST_CLAUSE])
            reading, count = _read_next(text, clauses[at : at + _LONGEST_LIST], sentence, index)
            readings.append(reading)
            at += count
    return [each for each in readings if each.words not in small_talk]


def _read_next(text: str, clauses: list[Clause], sentence: str, index: OptionIndex) -> tuple[Reading, int]:
    """Commas also part the items of a list, so the longest run of clauses that reads as one is one."""
    for count in range(len(clauses), 1, -1):
        words = text[clauses[0].start : clauses[count - 1].end]
        if len(words) <= _LONGEST_CLAUSE and (statements := read(normalised(words), index)):
            return Reading(words, list(statements), True), count
    first, *later = clauses
    if later and text[first.end : later[0].start].strip(" ,").lower() == "but":
        # In "I'd love Friday but can't", the denial names nothing, so it takes back what went before.
        turn = _read_clause(text[later[0].start : later[0].end], sentence, index)
        if not (turn.is_plain or turn.meanings) and has_word("negative", normalised(turn.words)):
            return _read_clause(text[first.start : later[0].end], sentence, index), 2
    return _read_clause(text[first.start : first.end], sentence, index), 1


def _read_clause(words: str, sentence: str, index: OptionIndex) -> Reading:
    clause = normalised(words)
    if len(clause) <= _LONGEST_CLAUSE:
        cuts = [(clause[: each.start()], clause[each.end() :]) for each in _RUN_ON.finditer(clause)]
        for parts in ((clause,), *cuts):
            meanings = [_read_plainly(part, sentence, index) for part in parts]
            if None not in meanings:
                return Reading(words, [each for part in meanings for each in part or ()], True)
    figure = read_figure(clause, sentence, index)
    return Reading(words, [*(figure[:1] if figure else ()), *guess(clause, sentence, index)], False)


def _read_plainly(clause: str, sentence: str, index: OptionIndex) -> Sequence[Meaning] | None:
    if not clause or (says_head_count(clause) and re.search(r"\d", sentence.replace(clause, ""))):
        return []
    figure = read_figure(clause, sentence, index)
    return [figure[0]] if figure and figure[1] else None if figure else read(clause, index)


def constraints_of(readings: list[Reading], index: OptionIndex) -> Constraints:
    said = [(each, meaning) for each in readings for meaning in each.meanings]
    statements = [(each, meaning) for each, meaning in said if isinstance(meaning, Statement)]
    unparsed = [each.words for each in readings if each.is_disputed or not each.is_plain]

    def terms(*kinds: str) -> list[str]:
        return [what.term for each, what in statements if each.is_plain and what.kind in kinds]

    must_have, reject = terms("must_have"), terms("reject", "allergy")
    guesses = [
        Guess(each.words, "must_have" if what.kind == "must_have" else "reject", what.term)
        for each, what in statements
        if not each.is_plain and what.kind in ("must_have", "reject", "allergy")
    ]
    guesses += (
        Guess(each.words, "figure", figure_text(what))
        for each, what in said
        if not (each.is_plain or isinstance(what, Statement))
    )
    for kind in ("days", "times"):
        # Any of the days that someone can make will do, in whichever clause they named it.
        if named := [(each, what.term) for each, what in statements if what.kind == kind]:
            # "Saturday is best, Friday works too" adds a day. "I'd love Saturday, I'm free Friday" may not.
            wishes = [(each, what.term) for each, what in statements if what.kind == "preferences"]
            added = [(each, term) for each, term in wishes if _widens(term, named, kind, index)]
            unparsed += (each.words for each, _ in added)
            either = " or ".join(_unique(term for _, term in (*named, *added)))
            if unsure := next((each for each, _ in (*named, *added) if each.words in unparsed), None):
                guesses.append(Guess(unsure.words, "must_have", either))
            else:
                must_have.append(either)
    allergies = [what.term for _, what in statements if what.kind == "allergy"]
    for before, reading in zip([None, *readings], readings, strict=False):
        # "No cats, I'm allergic" gives the refusal before it its reason.
        if has_word("health", reading.words.lower()) and not _terms(reading, "allergy"):
            refused = _terms(reading, "reject") or (_terms(before, "reject") if before else [])
            allergies += refused
            unparsed += [reading.words] * (Statement("allergic") in reading.meanings and not refused)
    both = set(reject) & {*must_have, *terms("preferences")}
    unparsed += [each.words for each, what in statements if what.term in both]
    found = Constraints(
        must_have=_unique(term for term in must_have if term not in both),
        reject=_unique(reject),
        allergies=_unique(allergies),
        preferences=_unique(term for term in terms("preferences") if term not in both),
        flexibility=next((kind for kind in _FLEXIBILITIES if terms(kind)), None),
        limits=tuple(dict.fromkeys(meaning for _, meaning in said if isinstance(meaning, Limit))),
        guesses=tuple(dict.fromkeys(each for each in guesses if each.term not in (*must_have, *reject))),
    )
    for reading, meaning in sorted(said, key=lambda pair: not pair[0].is_plain):
        if isinstance(meaning, Sum):
            found, is_clear = _with_sum(found, meaning)
            unparsed += [reading.words] * (not is_clear)
    return replace(found, unparsed=_unique(unparsed))


def _widens(wish: str, named: list[tuple[Reading, str]], kind: str, index: OptionIndex) -> bool:
    """Whether the wish is for a day or a time beyond those named, which were not said to be the only ones."""
    phrase, terms = as_phrase(wish), [term for _, term in named]
    are_all = any("only" in each.words.lower() for each, _ in named)
    if are_all or not phrase or phrase.has_days != (kind == "days"):
        return False
    return not index.having(wish) <= index.having(" or ".join(terms)) if index.options else wish not in terms


def _with_sum(found: Constraints, new: Sum) -> tuple[Constraints, bool]:
    """A sum that is at odds with an earlier one is left out, for its author to settle."""
    least = found.budget_min if new.at_least is None else new.at_least
    most = found.budget_max if new.at_most is None else new.at_most
    before = found.budget_min, found.budget_max, found.currency, found.budget_period
    after = least, most, new.currency or found.currency, new.period or found.budget_period
    is_changed = any(old not in (None, now) for old, now in zip(before, after, strict=True))
    if is_changed or (least is not None and most is not None and least > most):
        return found, False
    return replace(
        found,
        budget_min=least,
        budget_max=most,
        currency=after[2],
        budget_period=after[3],
        budget_min_is_soft=found.budget_min_is_soft or None not in (new.at_least, new.at_most),
        budget_is_total=found.budget_is_total or new.is_total,
    ), True


def _terms(reading: Reading, kind: str) -> list[str]:
    return [each.term for each in reading.meanings if isinstance(each, Statement) and each.kind == kind]


def _unique(terms: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(terms))
