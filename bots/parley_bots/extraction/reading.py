"""Runs the grammar's stages, and gathers what each clause says."""

from collections.abc import Iterable, Iterator

from parley_bots.extraction.budget import read_budget
from parley_bots.extraction.clauses import Clause, cut_clauses
from parley_bots.extraction.figures import fold_figures
from parley_bots.extraction.flexibility import read_flexibility, speaks_of_flexibility
from parley_bots.extraction.joining import join_clauses
from parley_bots.extraction.lexicon import GRAMMAR
from parley_bots.extraction.lists import spread_over_lists
from parley_bots.extraction.senses import settle_senses
from parley_bots.extraction.shares import share_out
from parley_bots.extraction.spelling import read_words
from parley_bots.extraction.stance import Stance, read_stance
from parley_bots.extraction.terms import read_term
from parley_bots.extraction.tokens import Tag, tags
from parley_protocol.constraints import Constraints, Flexibility


def read_by_grammar(text: str) -> Constraints:
    """Never fails: whatever is not understood comes back in `unparsed`."""
    words = share_out(list(fold_figures(list(read_words(text)))))
    tokens = settle_senses(list(GRAMMAR.tag(words)))
    clauses = spread_over_lists(list(join_clauses(cut_clauses(tokens))))
    reading, unread = _Reading(text), []
    for clause in clauses:
        if not (clause.is_amount or reading.take(clause)):
            unread.append(clause)
    budget = read_budget([clause for clause in clauses if clause.is_amount])
    return Constraints(
        budget_min=budget.low,
        budget_max=budget.high,
        currency=budget.currency,
        must_have=reading.terms(Stance.NEEDS),
        reject=reading.terms(Stance.REJECTS),
        preferences=reading.terms(Stance.PREFERS),
        flexibility=reading.flexibility,
        unparsed=tuple(_as_typed(unread + budget.unread, text)),
    )


class _Reading:
    """All but the budget, which is settled between its clauses rather than one by one."""

    def __init__(self, text: str) -> None:
        self.flexibility: Flexibility | None = None
        self._text = text
        self._alternatives: dict[Stance, list[list[str]]] = {stance: [] for stance in Stance}
        self._follows_a_need = False

    def take(self, clause: Clause) -> bool:
        """Whether the clause was understood."""
        follows_a_need, self._follows_a_need = self._follows_a_need, False
        if speaks_of_flexibility(clause):
            level = read_flexibility(clause)
            self.flexibility = self.flexibility or level
            return level is not None and level == self.flexibility
        if not clause.is_thing:
            return _is_courtesy(clause)
        term, stance = read_term(clause, self._text), read_stance(clause)
        if not (term and stance):
            return False
        # "Need tea or coffee" is one need, and "can't go without tea or coffee" two.
        self._follows_a_need = stance is Stance.NEEDS and not clause.is_negative
        if follows_a_need and self._follows_a_need and clause.link is Tag.OR:
            self._alternatives[stance][-1].append(term)
        else:
            self._alternatives[stance].append([term])
        return True

    def terms(self, stance: Stance) -> tuple[str, ...]:
        return tuple(dict.fromkeys(" or ".join(terms) for terms in self._alternatives[stance]))


def _is_courtesy(clause: Clause) -> bool:
    said = tags(clause.before)
    is_empty = said <= {Tag.COURTESY, Tag.FILLER, Tag.PERSON, Tag.AUX}
    return is_empty and (Tag.COURTESY in said or all(token.text[0].isalpha() for token in clause.before))


def _as_typed(clauses: Iterable[Clause], text: str) -> Iterator[str]:
    """Neighbours with no punctuation between them come back as one passage."""
    passages: list[list[int]] = []
    for clause in sorted(clauses, key=lambda clause: clause.start):
        gap = text[passages[-1][1] : clause.start] if passages else "\n"
        if gap.strip(" ").lower() in ("", "and", "or", "&", "/"):
            passages[-1][1] = clause.end
        else:
            passages.append([clause.start, clause.end])
    return (text[start:end] for start, end in passages)
