"""Wire messages and plugin interfaces. Plugins import the names below."""

from parley_protocol.formats import Field, Fixture, Format, Meeting
from parley_protocol.game import PARTY, Game, IllegalMove, Outcome, Public, RuleSet, Seat

__all__ = [
    "PARTY",
    "Field",
    "Fixture",
    "Format",
    "Game",
    "IllegalMove",
    "Meeting",
    "Outcome",
    "Public",
    "RuleSet",
    "Seat",
]
