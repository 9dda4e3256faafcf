"""Plain English becomes suggested constraints. What no pattern reads whole is reported, with a safe guess."""

from parley_bots.extraction.reader import extract

__all__ = ["extract"]
