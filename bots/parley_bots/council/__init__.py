"""The house bots of `council`."""

from parley_bots.council.house import delegate, mediator

__all__ = ["delegate", "mediator"]
