"""Reading a host's scenario files."""

import asyncio
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from parley_protocol.errors import Refusal
from parley_protocol.scenario_sets import as_setting
from parley_server.gateway.routing import Call, Router

router = Router()


class ScenarioFiles(Struct):
    game: str
    """A rule set."""
    files: Annotated[dict[str, bytes], Meta(min_length=1)]
    """Each file's content in Base64, by its name."""


class ScenarioReading(Struct):
    scenario: Any
    """For a tournament's `scenario` setting."""
    count: int
    first: Any
    game: str
    """The rule set's game."""


@router.route("POST", "/api/scenarios", host_only=True)
async def read_scenarios(call: Call, body: ScenarioFiles) -> ScenarioReading:
    """Read scenario files as `--scenario` does. Nothing is stored."""
    game = call.services.plugins.games.load(body.game).game
    try:
        scenarios = msgspec.to_builtins((await asyncio.to_thread(game.read_files, body.files)).playable())
    except ValueError as error:
        raise Refusal("bad_file", str(error)) from None
    return ScenarioReading(as_setting(scenarios), len(scenarios), scenarios[0], game.name)
