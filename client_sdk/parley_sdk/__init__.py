"""Connect a bot to a Parley server. docs/bots.md is the guide."""

from parley_protocol.bargain import BargainMove, BargainView
from parley_protocol.bots import plays
from parley_protocol.errors import Refusal
from parley_protocol.messages import Finished, Result
from parley_protocol.split import SplitMove, SplitView, accept, propose, reject
from parley_protocol.usage import MoveUsage
from parley_sdk.bot import Bot, LostTurn, StopPlaying, Turn
from parley_sdk.client import Client, play, run

__all__ = [
    "BargainMove",
    "BargainView",
    "Bot",
    "Client",
    "Finished",
    "LostTurn",
    "MoveUsage",
    "Refusal",
    "Result",
    "SplitMove",
    "SplitView",
    "StopPlaying",
    "Turn",
    "accept",
    "play",
    "plays",
    "propose",
    "reject",
    "run",
]
