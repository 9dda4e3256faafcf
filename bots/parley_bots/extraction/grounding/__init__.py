"""Reads a person's words in the light of the options.

The grammar asks what each clause is about, and takes whatever stands there for the thing. This starts from
the other end: mentions finds the options, dates, allergens and diets that the words name; passages gives
each the words around it; statements says what is asked of it; accounting and asides place the other words;
and reading and review make constraints.
"""
