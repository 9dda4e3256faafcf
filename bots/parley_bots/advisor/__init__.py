"""The mediation service's advisor: the rules, helped by a model if there is one."""

from parley_bots.advisor.advising import make_advisor

__all__ = ["make_advisor"]
