"""A second look at somebody else's reading of a text: the grammar's, or a model's."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from parley_bots.extraction.grounding.guesses import guesses_of
from parley_bots.extraction.grounding.passages import NEGATIVE, Cue, Passage, unknown_words
from parley_bots.extraction.grounding.reading import unique
from parley_bots.extraction.grounding.statements import Statement
from parley_bots.extraction.stance import Stance
from parley_games.council.matching.index import OptionIndex
from parley_games.council.matching.words import alternatives, key_of
from parley_protocol.constraints import Constraints


class Review:
    def __init__(
        self, text: str, statements: Sequence[Statement], first: Constraints, index: OptionIndex
    ) -> None:
        self._text, self._statements, self._first, self._index = text, statements, first, index

    def disputed(self) -> list[Statement]:
        """What the reading leaves out, or has the wrong way round."""
        return [
            each
            for each in self._statements
            if any(self._inversions(each)) or not self._is_accounted_for(each)
        ]

    def corrected(self) -> Constraints:
        """The reading, with each disputed clause marked as unread. A refusal read as a wish is dropped."""
        first, disputed = self._first, self.disputed()
        inverted = {term for each in disputed if each.is_sure for term in self._inversions(each)}
        return replace(
            first,
            must_have=tuple(term for term in first.must_have if term not in inverted),
            preferences=tuple(term for term in first.preferences if term not in inverted),
            unparsed=unique(*first.unparsed, *(self._text[each.start : each.end] for each in disputed)),
            guesses=tuple(guesses_of(self._text, disputed)),
        )

    def dropped(self, others: Sequence[Passage]) -> Iterator[str]:
        """The passages that mention no option, and of which the reading shows no trace.

        A term that comes from nowhere may be its translation of any of them, and then none can be blamed.
        """
        first = self._first
        terms = (*first.must_have, *first.reject, *first.preferences)
        for term in terms:
            is_quoted = not _stems(term).isdisjoint(_stems(self._text))
            if not (is_quoted or any(self._is_about(term, each) for each in self._statements)):
                return
        recorded = _stems(" ".join((*terms, *first.unparsed)))
        for passage in others:
            said = _stems(" ".join(each.text for each in unknown_words(passage.words)))
            if said and said.isdisjoint(recorded) and not passage.is_for_the_grammar:
                yield self._text[passage.start : passage.end]

    def allergies(self) -> Iterator[str]:
        """The refusals that stand beside a word of allergy."""
        for each in self._statements:
            if Cue.ALLERGY in each.cues:
                yield from (term for term in self._first.reject if self._is_about(term, each))

    def _inversions(self, statement: Statement) -> Iterator[str]:
        if statement.stance is Stance.REJECTS and (statement.is_sure or statement.cues & NEGATIVE):
            for term in (*self._first.must_have, *self._first.preferences):
                if self._is_about(term, statement) and self._asks_for_it(term, statement):
                    yield term

    def _asks_for_it(self, term: str, statement: Statement) -> bool:
        """As "peanuts" does, and "nut-free" does not."""
        refused = self._options(statement.mention.term, "has")
        if statement.mention.is_date:
            return self._options(term, "has") <= refused
        if refused & self._options(term, "lacks"):
            return False
        return not any(self._index.denies(side) for side in alternatives(term))

    def _is_accounted_for(self, statement: Statement) -> bool:
        first, term = self._first, statement.mention.term
        if statement.is_sure and statement.stance is Stance.INDIFFERENT:
            return True
        if not (statement.is_sure and statement.stance in (Stance.NEEDS, Stance.REJECTS)):
            return any(
                self._is_about(each, statement)
                for each in (*first.must_have, *first.reject, *first.preferences)
            )
        if statement.stance is Stance.REJECTS:
            unfit = self._options(term, "has")
            return (
                unfit <= self._ruled_out()
                if unfit
                else self._is_among((*first.reject, *first.must_have), statement)
            )
        if statement.mention.is_date:
            free = [
                each.mention.term
                for each in self._statements
                if each.mention.is_date and each.stance is not Stance.REJECTS
            ]
            is_partial = any(
                each.mention.is_date and each.stance is Stance.REJECTS for each in self._statements
            )
            unfit = (
                set()
                if is_partial and not statement.is_exclusive
                else self._options(" or ".join(free), "lacks")
            )
            return unfit <= self._ruled_out()
        # "Coeliac" may be read as needing gluten-free, or as refusing gluten.
        return self._is_among(
            (*first.must_have, *(first.reject if self._index.denies(term) else ())), statement
        )

    def _ruled_out(self) -> set[int]:
        refused = (self._options(term, "has", "maybe") for term in self._first.reject)
        return set[int]().union(*refused, *(self._options(term, "lacks") for term in self._first.must_have))

    def _is_date(self, term: str) -> bool:
        return any(each.basis == "date" for each in self._index.find(term).values())

    def _is_among(self, terms: Sequence[str], statement: Statement) -> bool:
        return any(self._is_about(term, statement) for term in terms)

    def _is_about(self, term: str, statement: Statement) -> bool:
        mentioned = statement.mention.term
        if statement.mention.is_date:
            return self._is_date(alternatives(term)[0]) and bool(
                self._options(term, "has", "maybe") & self._options(mentioned, "has", "maybe")
            )
        return not self._index.family(mentioned).isdisjoint(self._index.things(term))

    def _options(self, term: str, *presences: str) -> set[int]:
        sides = [
            {n for n, each in self._index.find(side).items() if each.presence in presences}
            for side in alternatives(term)
        ]
        return set.intersection(*sides) if presences == ("lacks",) else set[int]().union(*sides)


def _stems(text: str) -> set[str]:
    return set(key_of(text).split())
