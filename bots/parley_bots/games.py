"""For bots that play any game, and so need its rules."""

from parley_protocol.game import AnyGame
from parley_protocol.plugins import game_called
from parley_sdk import Refusal


def installed_game(name: str) -> AnyGame:
    if game := game_called(name):
        return game
    raise Refusal("not_found", f"to play {name!r} with this bot, install the game's plugin here too")
