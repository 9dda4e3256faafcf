"""Runs the grammar's stages, and gathers what each clause says."""

from collections.abc import Iterable, Iterator

from parley_bots.extraction.budget import read_budget
from parley_bots.extraction.clauses import Clause, cut_clauses
from parley_bots.extraction.figures import fold_figures
from parley_bots.extraction.flexibility import read_flexibility, speaks_of_flexibility
from parley_bots.extraction.joining import join_clauses
from parley_bots.extraction.lexicon import tag_phrases
from parley_bots.extraction.lists import spread_over_lists
from parley_bots.extraction.senses import settle_senses
from parley_bots.extraction.spelling import read_words
from parley_bots.extraction.stance import Stance, read_stance
from parley_bots.extraction.terms import read_term
from parley_bots.extraction.tokens import Tag, tags
from parley_protocol.constraints import Constraints, Flexibility


def extract(text: str) -> Constraints:
    """Never fails: whatever is not understood comes back in `unparsed`."""
    clauses = parse(text)
    budget = read_budget([clause for clause in clauses if clause.is_amount])
    unread = budget.unread
    flexibility: Flexibility | None = None
    terms: dict[Stance, list[list[str]]] = {stance: [] for stance in Stance}
    last_stance = None
    for clause in clauses:
        stance = None
        if speaks_of_flexibility(clause):
            level = read_flexibility(clause)
            if level is None or flexibility not in (None, level):
                unread.append(clause)
            flexibility = flexibility or level
        elif clause.is_thing:
            if (term := read_term(clause, text)) and (stance := read_stance(clause)):
                if stance is last_stance is Stance.NEEDS and clause.link is Tag.OR:
                    terms[stance][-1].append(term)  # either will do, so they are one need
                else:
                    terms[stance].append([term])
            else:
                unread.append(clause)
        elif not clause.is_amount and not _is_courtesy(clause):
            unread.append(clause)
        last_stance = stance
    return Constraints(
        budget_min=budget.low,
        budget_max=budget.high,
        currency=budget.currency,
        must_have=_distinct(terms[Stance.NEEDS]),
        reject=_distinct(terms[Stance.REJECTS]),
        preferences=_distinct(terms[Stance.PREFERS]),
        flexibility=flexibility,
        unparsed=tuple(_as_typed(unread, text)),
    )


def parse(text: str) -> list[Clause]:
    words = list(fold_figures(list(read_words(text))))
    tokens = settle_senses(list(tag_phrases(words)))
    return spread_over_lists(list(join_clauses(cut_clauses(tokens))))


def _is_courtesy(clause: Clause) -> bool:
    said = tags(clause.before)
    is_empty = said <= {Tag.COURTESY, Tag.FILLER, Tag.PERSON, Tag.AUX}
    return is_empty and (Tag.COURTESY in said or all(token.text[0].isalpha() for token in clause.before))


def _distinct(alternatives: Iterable[list[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(" or ".join(terms) for terms in alternatives))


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
