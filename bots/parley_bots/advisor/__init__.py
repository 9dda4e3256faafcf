"""The mediation service's advisor: Gemini when there is a key, and rules otherwise."""

from parley_bots.advisor.advising import make_advisor

__all__ = ["make_advisor"]
