"""What is installed: rule sets, formats and house bots."""

import asyncio
from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from starlette.responses import Response

from parley_protocol import RuleSet
from parley_protocol.bots import BotTraits
from parley_protocol.errors import Refusal
from parley_protocol.prompter import Schema, schema_of
from parley_server.gateway.routes.pages import renderer_path
from parley_server.gateway.routing import Call, Router
from parley_server.gateway.wheel import wheel, wheel_name

router = Router()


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
    model_bots: list[str]
    """Those of `bots` that need the server to have a model key."""
    renderer: str | None
    """The path of the game's own renderer."""
    seats: dict[str, str]
    """Each seat's role, in seat order."""
    description: str
    """The rules in words."""
    rules_schema: Schema
    own_scenario: bool
    """It has a built-in case, which is fixed, or which a lesson draws once for each round."""
    has_starter: bool
    """`parley new` can write a bot for it."""


class GameEntry(Struct):
    """What a page needs to show a game's matches and to take its moves."""

    renderer: str | None
    move_schema: Schema


class FormatEntry(Struct):
    name: str
    summary: str
    endless: bool


class Catalog(Struct):
    rule_sets: list[RuleSetEntry]
    formats: list[FormatEntry]
    wheel: str
    """The path of this server's Parley, for `pip install`."""


@router.route("GET", "/api/catalog")
async def get_catalog(call: Call) -> Catalog:
    """The rule sets, each with its house bots, and the formats. A broken plugin is left out."""
    plugins = call.services.plugins
    working = await call.services.house.working()
    bots = {name: traits for name, traits in working.items() if call.may_spend_key or not traits.spends_key}
    return Catalog(
        [_entry(name, each, bots) for name, each in plugins.games.working().items()],
        [FormatEntry(name, each.summary, each.endless) for name, each in plugins.formats.working().items()],
        wheel=wheel_path(),
    )


@router.route("GET", "/api/games/{name}")
async def get_game(call: Call, name: str) -> GameEntry:
    """A game, by the name that its turns and matches carry."""
    for rule_set, each in call.services.plugins.games.working().items():
        if each.game.name == name:
            return GameEntry(renderer_path(rule_set, each.game), schema_of(each.game.move_type))
    raise Refusal("not_found", f"there is no game {name[:80]!r}")


def _entry(name: str, rule_set: RuleSet, bots: Mapping[str, BotTraits]) -> RuleSetEntry:
    game, config = rule_set.game, rule_set.config
    return RuleSetEntry(
        name,
        game.name,
        rule_set.summary,
        config,
        dict(rule_set.house),
        bots=[bot for bot, traits in bots.items() if traits.plays(game.name)],
        model_bots=[bot for bot, traits in bots.items() if traits.plays(game.name) and traits.spends_key],
        renderer=renderer_path(name, game),
        seats=dict(game.seats(config)),
        description=game.describe(config),
        rules_schema=schema_of(game.config_type),
        own_scenario=game.is_case(config) or game.own_scenario(config) is not None,
        has_starter=game.starter is not None,
    )


def wheel_path() -> str:
    return f"/install/{wheel_name()}"


@router.route("GET", "/install/{name}")
async def get_wheel(call: Call, name: str) -> Response:
    """This server's version of Parley, for `pip install`."""
    if name != wheel_name():
        raise Refusal("not_found", f"this server has only {wheel_path()}")
    return Response(await asyncio.to_thread(wheel), media_type="application/zip")
