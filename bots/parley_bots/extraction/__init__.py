"""Plain English becomes constraints, by rules alone and in time linear in its length.

spelling → figures → lexicon → senses give tagged tokens; clauses → joining → lists give statements;
budget, flexibility, stance and terms say what each statement means.
"""

from parley_bots.extraction.reading import extract

__all__ = ["extract"]
