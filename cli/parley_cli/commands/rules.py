"""`parley rules`."""

import shutil
import textwrap
from typing import Annotated, Any

import msgspec
import typer

from parley_arena.runs.settings import load_settings, rulebook_of
from parley_cli.options import ConfigOption, ScenarioOption
from parley_cli.output.terminal import plain
from parley_protocol.plugins import Plugins


def rules(
    rule_set: Annotated[str | None, typer.Argument(metavar="[RULE_SET]", help="Default: challenge.")] = None,
    config: ConfigOption = None,
    scenario: ScenarioOption = None,
) -> None:
    """Print a rule set in words, then its settings as they would go in a TOML file."""

    settings = load_settings(config, {"id": "rules"}, game=rule_set, scenario=scenario)
    rulebook = rulebook_of(settings)
    width = min(shutil.get_terminal_size().columns, 100)
    print(f"The rules of {settings.game}\n")
    for line in plain(rulebook.game.describe(rulebook.config), keep_lines=True).split("\n"):
        print(textwrap.fill(line, width, break_on_hyphens=False))
    print("\nTo change a setting, put it in a file like this one, and pass that as --config:\n")
    print(f"game = {_toml(settings.game)}\n\n[rules]")
    for name, value in msgspec.to_builtins(rulebook.config).items():
        print(f"{name} = {_toml(value)}")
    others = [name for name in Plugins().games.names() if name != settings.game]
    print(f"\n# Other rule sets: {', '.join(others)}")


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return plain(msgspec.json.encode("none" if value is None else value).decode())
