"""Puts the grammar's reading and the grounded one together."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from parley_bots.extraction.figures import fold_figures
from parley_bots.extraction.grounding.accounting import read_statements
from parley_bots.extraction.grounding.guesses import suggested
from parley_bots.extraction.grounding.hints import unanswered_hints
from parley_bots.extraction.grounding.passages import Cue
from parley_bots.extraction.grounding.reading import constraints_of, unique
from parley_bots.extraction.grounding.review import Review
from parley_bots.extraction.grounding.statements import Statement
from parley_bots.extraction.grounding.typos import respell
from parley_bots.extraction.reading import read_by_grammar
from parley_bots.extraction.shares import is_a_total
from parley_bots.extraction.spelling import read_words
from parley_bots.extraction.stance import Stance
from parley_games.council.matching.index import OptionIndex
from parley_games.council.wording import money
from parley_protocol.constraints import Constraints
from parley_protocol.council import Aliases, Issue

_OF_ALLERGY = re.compile(r"all?erg|intoleran|anaphyla|epi.?pen|asthma", re.IGNORECASE)


def extract(text: str, issues: Sequence[Issue] = (), aliases: Aliases | None = None) -> Constraints:
    """What the text asks of a plan that picks among `issues`. What is not understood is in `unparsed`."""
    index = OptionIndex(issues, aliases or {})
    text = respell(text, index)
    read = read_statements(text, index)
    if not issues:
        # With nothing to tie them to, the terms stay in the person's own words, unless those were misread.
        first = read_by_grammar(text)
        disputed = Review(text, read.statements, first, index).disputed()
        if not any(_is_misread(each, first, each in disputed) for each in read.statements):
            return first
    return constraints_of(text, read, index.has_dates)


def second_look(text: str, found: Constraints, issues: Sequence[Issue], aliases: Aliases) -> Constraints:
    """A model's reading, with whatever it dropped or turned round put in `unparsed`."""
    index = OptionIndex(issues, aliases)
    text = respell(text, index)
    read = read_statements(text, index)
    review = Review(text, read.statements, found, index)
    checked, by_rules = review.corrected(), extract(text, issues, aliases)
    # A budget that only the model could read may account for the words that the rules could not.
    dropped = list(review.dropped(read.others)) if by_rules.budget_max or not found.budget_max else []
    if by_rules.budget_max is not None and by_rules.currency and found.budget_max is None:
        dropped.append(money(by_rules.budget_max, by_rules.currency))
    checked = replace(
        checked, unparsed=unique(*checked.unparsed, *dropped), asides=tuple(review.dropped(read.asides))
    )
    return annotate(text, checked, issues, aliases)


def annotate(text: str, found: Constraints, issues: Sequence[Issue], aliases: Aliases) -> Constraints:
    """Adds unanswered hints, allergies, what unread words suggest, and the kind of budget."""
    index = OptionIndex(issues, aliases)
    text = respell(text, index)
    read = read_statements(text, index)
    hints = unanswered_hints(text, read.passages, found, issues, index)
    found = replace(found, unparsed=unique(*found.unparsed, *hints))
    beside = Review(text, read.statements, found, index).allergies()
    sentences = [each for each in re.split(r"[.!?;\n]", text.lower()) if _OF_ALLERGY.search(each)]
    unknown_to_options = (
        term for term in found.reject if not index.find(term) and any(term in s for s in sentences)
    )
    words = list(fold_figures(list(read_words(text))))
    has_range = any(word.figure and word.figure.low is not None for word in words)
    return replace(
        found,
        guesses=tuple(dict.fromkeys((*found.guesses, *suggested(found.unparsed, index)))),
        allergies=unique(*found.allergies, *beside, *unknown_to_options),
        budget_min_is_soft=has_range and None not in (found.budget_min, found.budget_max),
        budget_is_total=is_a_total(words, found.budget_max),
        asides=tuple(each for each in found.asides if each not in found.unparsed),
    )


def _is_misread(statement: Statement, first: Constraints, is_disputed: bool) -> bool:
    if statement.stance is not Stance.REJECTS and not statement.mention.implies:
        return False
    if Cue.ALLERGY in statement.cues and not statement.mention.implies:
        return statement.mention.term not in first.reject
    return is_disputed and statement.is_sure
