"""What is installed: rule sets, formats and house bots."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import quote

from msgspec import Struct

from parley_protocol import RuleSet
from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins, Registry
from parley_server.gateway.routing import Call, Router

router = Router()
Plugin = TypeVar("Plugin")

_PLAYS_ANY_GAME = "random"
_USUAL_GAME = "split"


class RuleSetEntry(Struct):
    name: str
    game: str
    summary: str
    rules: Any
    """The settings that a tournament's `rules` may override."""
    house: dict[str, str]
    """The house bot that fills an empty seat, by role."""
    bots: list[str]
    """The house bots that play this game."""
    renderer: str | None
    """The path of the game's own renderer."""


class FormatEntry(Struct):
    name: str
    summary: str
    endless: bool


class Catalog(Struct):
    rule_sets: list[RuleSetEntry]
    formats: list[FormatEntry]


@router.route("GET", "/api/catalog")
async def get_catalog(call: Call) -> Catalog:
    """The rule sets, each with its house bots, and the formats. A broken plugin is left out."""
    plugins = call.services.plugins
    rule_sets = dict(_working(plugins.games))
    games_of = {bot: _games_played_by(bot, plugins, rule_sets) for bot in plugins.bots.names()}
    return Catalog(
        [
            RuleSetEntry(
                name,
                each.game.name,
                each.summary,
                each.config,
                dict(each.house),
                bots=[bot for bot, games in games_of.items() if each.game.name in games],
                renderer=f"/renderers/{quote(name)}.js" if each.game.renderer else None,
            )
            for name, each in rule_sets.items()
        ],
        [FormatEntry(name, each.summary, each.endless) for name, each in _working(plugins.formats)],
    )


def _working(registry: Registry[Plugin]) -> Iterator[tuple[str, Plugin]]:
    for name in registry.names():
        with suppress(Refusal):
            yield name, registry.load(name)


def _games_played_by(bot: str, plugins: Plugins, rule_sets: Mapping[str, RuleSet]) -> set[str]:
    """The server never imports a bot, so this goes by who employs it and by where its code lives."""
    entry_point = plugins.bots.entry_points.get(bot)
    packages = entry_point.module.split(".") if entry_point else []
    return {
        each.game.name
        for each in rule_sets.values()
        if bot == _PLAYS_ANY_GAME or bot in each.house.values() or each.game.name in packages
    } or {_USUAL_GAME}
