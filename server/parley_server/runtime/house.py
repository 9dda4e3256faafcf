"""What the installed bots declare. The referee's process runs no bot's code, so it asks another."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from parley_protocol.bots import BotTraits, wrong_game
from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins

Describe = Callable[[str], Awaitable[BotTraits]]
"""Raises `Refusal` for a bot that can't be loaded."""


class HouseBots:
    def __init__(self, plugins: Plugins, describe: Describe | None) -> None:
        self._plugins = plugins
        self._describe = describe
        self._known: dict[str, BotTraits] = {}

    async def traits(self, bot: str) -> BotTraits:
        self._plugins.bots.require(bot)
        if bot not in self._known:
            self._known[bot] = await self._describe(bot) if self._describe else BotTraits()
        return self._known[bot]

    async def working(self) -> dict[str, BotTraits]:
        found = {}
        for bot in self._plugins.bots.names():
            with suppress(Refusal):
                found[bot] = await self.traits(bot)
        return found

    async def require(self, bot: str, rule_set: str) -> BotTraits:
        """Refuse a bot that is missing or broken, or that doesn't play the rule set's game."""
        traits, game = await self.traits(bot), self._plugins.games.load(rule_set).game.name
        if not traits.plays(game):
            raise wrong_game(bot, traits, game, await self.working())
        return traits
