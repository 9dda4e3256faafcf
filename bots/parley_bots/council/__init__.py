"""The house bots of `council`."""

from parley_bots.council.delegates import delegate
from parley_bots.council.mediators import mediator

__all__ = ["delegate", "mediator"]
