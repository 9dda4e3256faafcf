"""Reading a host's scenario files."""

import asyncio
from pathlib import PurePosixPath
from typing import Any

import msgspec
from msgspec import Struct

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.helpers.spreadsheets import write_csv
from parley_protocol.scenario_sets import as_setting, is_litter
from parley_server.gateway.routing import Call, Router

router = Router()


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
