"""NegMAS negotiators as bots. NegMAS is AGPL, so it is imported only by a user's own agent."""

import inspect
import sys
from typing import Any


def is_negotiator(candidate: Any) -> bool:
    """Whether it is a NegMAS negotiator, or a class of them."""
    base = getattr(sys.modules.get("negmas"), "Negotiator", None)
    kind = candidate if inspect.isclass(candidate) else type(candidate)
    return inspect.isclass(base) and issubclass(kind, base)


def adapted(candidate: Any) -> Any:
    """A negotiator as a bot, and anything else as it is."""
    if not is_negotiator(candidate):
        return candidate
    from parley_arena.entrants.negmas.adapter import bot_class

    return bot_class(candidate)
