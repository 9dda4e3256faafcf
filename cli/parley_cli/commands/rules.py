"""`parley rules`."""

import shutil
import textwrap
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from msgspec.structs import replace

from parley_arena.runs.scenario_files import read_named, setting_of
from parley_arena.runs.settings import as_toml, load_settings, rulebook_of
from parley_cli.options import ConfigOption, ScenarioOption, SkipOption
from parley_cli.output.terminal import plain, print_table, say
from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins
from parley_protocol.scenario_sets import ScenarioReading


def rules(
    rule_set: Annotated[str | None, typer.Argument(metavar="[RULE_SET]", help="Default: challenge.")] = None,
    config: ConfigOption = None,
    scenario: ScenarioOption = None,
    skip_unreadable: SkipOption = None,
) -> None:
    """Print a rule set in words, what was read in its scenario, and its settings as TOML."""
    settings = load_settings(config, {"id": "rules"}, game=rule_set, skip_unreadable=skip_unreadable)
    if scenario:
        # A point sheet or a domain needs no rule set named.
        game, reading = _read(scenario, [settings.game] if rule_set or config else [settings.game, "bargain"])
        settings = replace(settings, game=game, scenario=setting_of(reading, bool(skip_unreadable)))
    rulebook = rulebook_of(settings)
    width = min(shutil.get_terminal_size().columns, 100)
    print(f"The rules of {settings.game}\n")
    for line in plain(rulebook.game.describe(rulebook.config), keep_lines=True).split("\n"):
        print(textwrap.fill(line, width, break_on_hyphens=False))
    if scenario:
        _print_reading(reading)
    print("\nTo change a setting, put it in a file like this one, and pass that as --config:\n")
    print(f"game = {as_toml(settings.game)}\n\n[rules]")
    for name, value in msgspec.to_builtins(rulebook.config).items():
        say(f"{name} = {as_toml(value)}")
    others = [name for name in Plugins().games.names() if name != settings.game]
    print(f"\n# Other rule sets: {', '.join(others)}")


def _read(scenario: Path, games: list[str]) -> tuple[str, ScenarioReading]:
    """For the first game that makes anything of it."""
    causes = []
    for game in games:
        reading = read_named(scenario, Plugins().games.load(game).game)
        if reading.scenarios or reading.tables:
            return game, reading
        causes += [f"for {game}, {cause}" for cause in reading.unreadable]
    raise Refusal("bad_file", "\n".join(causes))


def _print_reading(reading: ScenarioReading) -> None:
    print("\nWhat was read, with every side's secrets:")
    for headings, *rows in reading.tables[-len(reading.scenarios) :]:
        print_table(headings, rows)
    for each in [] if reading.tables else reading.scenarios:
        print(plain(msgspec.json.encode(each).decode()))
    for unused in reading.unused:
        print(f"Not used: {plain(unused)}")
