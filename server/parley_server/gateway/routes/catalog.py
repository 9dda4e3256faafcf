"""What a host makes a tournament from: rule sets, formats, house bots and their own scenario files."""

import asyncio
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

import msgspec
from msgspec import Struct

from parley_protocol import RuleSet, limits
from parley_protocol.bots import BotTraits
from parley_protocol.errors import Refusal
from parley_protocol.helpers.spreadsheets import write_csv
from parley_protocol.prompter import Schema, schema_of
from parley_protocol.scenario_sets import as_setting, is_litter
from parley_server.gateway.routes.pages import renderer_path
from parley_server.gateway.routing import Call, Router
from parley_server.gateway.wheel import wheel_name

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
        wheel=f"/install/{wheel_name()}",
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


class ScenarioFiles(Struct):
    game: str
    """A rule set."""
    files: dict[str, bytes] = {}
    """Each file's content in Base64, by its name or its path."""
    table: list[list[str]] | None = None
    """In place of files, the rows of one CSV file."""
    skip_unreadable: bool = False
    """List what can't be read in the reply, and refuse nothing."""


class ScenariosRead(Struct):
    scenario: Any
    """For a tournament's `scenario` setting. Null if nothing could be read."""
    count: int
    first: Any
    game: str
    """The rule set's game."""
    unreadable: list[str]
    unused: list[str]
    table: list[list[str]] | None
    """Of a single case, or of a draft of it, for the host to mend."""
    csv: str
    """The table that was sent, as a file."""


@router.route("POST", "/api/scenarios", host_only=True, body_bytes=limits.UPLOAD_BYTES)
async def read_scenarios(call: Call, body: ScenarioFiles) -> ScenariosRead:
    """Read scenario files as `--scenario` does. Nothing is stored."""
    game = call.services.plugins.games.load(body.game).game
    csv = write_csv(body.table) if body.table else ""
    files = {
        path: data for path, data in body.files.items() if not any(map(is_litter, PurePosixPath(path).parts))
    }
    if not (files := {"case.csv": csv.encode()} if csv else files):
        raise Refusal("bad_message", "give files or a table")
    reading = await asyncio.to_thread(game.read_files, files)
    if reading.unreadable and not body.skip_unreadable:
        raise Refusal("bad_file", "\n".join(reading.unreadable))
    scenarios = msgspec.to_builtins(reading.scenarios)
    return ScenariosRead(
        as_setting(scenarios) if scenarios else None,
        len(scenarios),
        next(iter(scenarios), None),
        game.name,
        reading.unreadable,
        reading.unused,
        reading.tables[0] if len(reading.tables) == 1 else None,
        csv,
    )
