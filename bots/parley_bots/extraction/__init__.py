"""Plain English becomes constraints, by rules alone and in time linear in its length.

The grammar reads any text. spelling → figures → lexicon → senses give tagged tokens; clauses → joining →
lists give statements; budget, flexibility, stance and terms say what each statement means. grounding/ reads
what a text says of the options, and takes a second look at the readings of the grammar and of a model.
"""

from parley_bots.extraction.readers import annotate, extract, second_look

__all__ = ["annotate", "extract", "second_look"]
