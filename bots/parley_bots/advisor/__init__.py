"""The mediation service's advisor: the rules, helped by a model if there is one."""

from parley_bots.advisor.advisor import Advisor, Understanding, make_advisor

__all__ = ["Advisor", "Understanding", "make_advisor"]
