"""What the clauses that were not understood probably ask."""

import re
from collections.abc import Iterable, Iterator, Sequence

from parley_bots.extraction.grounding.statements import Statement
from parley_bots.extraction.grounding.word_lists import suggestions, word_list
from parley_bots.extraction.stance import Stance
from parley_games.council.matching.index import OptionIndex
from parley_games.council.matching.periods import as_phrase
from parley_protocol.constraints import Guess


def guesses_of(text: str, statements: Sequence[Statement]) -> Iterator[Guess]:
    wanted: list[Statement] = []
    for each in statements:
        clause = text[each.start : each.end]
        if each.stance is Stance.REJECTS:
            yield from (Guess(clause, "reject", term) for term in _absences(each.mention.term, clause))
        elif each.stance is not Stance.INDIFFERENT:
            wanted.append(each)
    choices = [each for each in wanted if each.mention.kind == "days" or each.is_alternative]
    for each in wanted:
        alike = [other for other in choices if other.mention.kind == each.mention.kind]
        terms = dict.fromkeys(other.mention.term for other in (alike[:5] if each in alike else [each]))
        yield Guess(text[each.start : each.end], "must_have", " or ".join(terms))


def suggested(clauses: Iterable[str], index: OptionIndex) -> Iterator[Guess]:
    """From single words: whoever speaks of their knee may well want no stairs."""
    for clause in clauses:
        demands = dict.fromkeys(demand for word in _words(clause) for demand in suggestions().get(word, ()))
        for term, stance in demands:
            if index.find(term):
                yield Guess(clause, "reject" if stance is Stance.REJECTS else "must_have", term)


def _absences(term: str, clause: str) -> Iterator[str]:
    """Whoever leaves on a day is likely to be away after it too."""
    yield term
    for verbs, bound in (("leaving", "from"), ("returning", "before")):
        if not word_list(verbs).isdisjoint(_words(clause)) and as_phrase(f"{bound} {term}"):
            yield f"{bound} {term}"


def _words(clause: str) -> list[str]:
    return re.findall(r"[a-z]+", clause.lower())
