"""Wire messages and plugin interfaces. Plugins import the names below."""

from parley_protocol.debrief import Proposal, Stakes
from parley_protocol.formats import Field, Fixture, Format, Meeting
from parley_protocol.game import PARTY, Encoding, Game, IllegalMove, Outcome, Public, RuleSet, Seat
from parley_protocol.narration import Narrator
from parley_protocol.prompter import Prompter

__all__ = [
    "PARTY",
    "Encoding",
    "Field",
    "Fixture",
    "Format",
    "Game",
    "IllegalMove",
    "Meeting",
    "Narrator",
    "Outcome",
    "Prompter",
    "Proposal",
    "Public",
    "RuleSet",
    "Seat",
    "Stakes",
]
