"""What a bot declares, or shows by the type of its view."""

import inspect
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from parley_protocol.bots import BotTraits, members_of, wrong_game
from parley_protocol.errors import Refusal
from parley_protocol.game import AnyGame
from parley_protocol.plugins import Plugins
from parley_sdk import Bot
from parley_sdk.bot import Player


def traits_of(bot: Bot, plugins: Plugins, wanted_for: AnyGame | None = None) -> BotTraits:
    """Raises `TypeError` for what is not a bot.

    If its view fits the game that it is `wanted_for`, no other is looked for, since that imports them all.
    """
    declared: BotTraits = getattr(bot, "parley_traits", BotTraits())
    view_types = members_of(Player(bot).view_type)

    def fits(game: AnyGame) -> bool:
        return any(_are_related(game.view_type, kind) for kind in view_types)

    games = declared.games
    if not games and all(inspect.isclass(kind) and kind not in (dict, Any) for kind in view_types):
        if wanted_for and fits(wanted_for):
            games = (wanted_for.name,)
        else:
            installed = (rule_set.game for rule_set in plugins.games.working().values())
            games = tuple({game.name: None for game in installed if fits(game)})
    return replace(declared, games=games, role=declared.role or getattr(bot, "role", None))


def require_plays(name: str, traits: BotTraits, game: str, plugins: Plugins) -> None:
    if not traits.plays(game):
        installed = {}
        for other in plugins.bots.names():
            with suppress(Refusal, TypeError):
                installed[other] = traits_of(plugins.bots.load(other), plugins)
        raise wrong_game(name, traits, game, installed)


def _are_related(sent: object, wanted: type) -> bool:
    return inspect.isclass(sent) and (issubclass(sent, wanted) or issubclass(wanted, sent))
