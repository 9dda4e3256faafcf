"""`parley rules`, `plugins` and `check-game`, which tell of the games that are installed."""

import inspect
import shutil
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer
from msgspec.structs import replace
from rich import box
from rich.table import Table

from parley_arena.runs.scenario_files import read_named, setting_of
from parley_arena.runs.settings import as_toml, load_settings, rulebook_of
from parley_cli.options import GAME_HELP, ConfigOption, ScenarioOption, SkipOption
from parley_cli.output.terminal import console, plain, print_table, say
from parley_games.conformance import check_game as run_checks
from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins, Registry, rule_set_name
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


def plugins() -> None:
    """List the installed games, formats and bots, and say what is wrong with any that is broken."""
    installed = Plugins()
    _print_registry(installed.games, lambda rule_set: rule_set.summary)
    _print_registry(installed.formats, lambda format: getattr(format, "summary", ""))
    _print_registry(installed.bots, lambda bot: (inspect.getdoc(bot) or "").partition("\n")[0].rstrip("."))


def _print_registry(registry: Registry[Any], summarise: Callable[[Any], str]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column(registry.noun.title(), no_wrap=True)
    table.add_column("Package", no_wrap=True)
    table.add_column("Summary", overflow="fold")
    problems = registry.problems()
    for name in registry.names():
        # A game from a file has no entry point.
        package = point.dist if (point := registry.entry_points.get(name)) else None
        summary = problems.get(name) or summarise(registry.load(name))
        style = "red" if name in problems else None
        table.add_row(plain(name), package.name if package else "", plain(summary), style=style)
    console.print(table)


def check_game(
    name: Annotated[str, typer.Argument(help=GAME_HELP)],
    config: ConfigOption = None,
    matches: Annotated[int, typer.Option(min=1, help="How many random matches to play.")] = 100,
    seed: Annotated[int, typer.Option(help="Another seed plays other matches.")] = 0,
) -> None:
    """Check that a game keeps the promises that the referee relies on. Exits with 1 if it doesn't."""
    name = rule_set_name(name)
    rule_set = Plugins().games.load(name)
    rules = load_settings(config, {"id": "check"}, game=name).rules
    verdicts = run_checks(rule_set.game, rule_set.configure(rules), matches=matches, seed=seed)
    for promise, problem in verdicts.items():
        print(f"{'FAIL' if problem else 'ok  '}  {promise}")
        if problem:
            print(f"      {plain(problem)}")
    failed = sum(map(bool, verdicts.values()))
    if failed:
        print(f"\n{name} fails {failed} check{'s' * (failed > 1)}.")
        raise typer.Exit(1)
    print(f"\n{name} passes all {len(verdicts)} checks, over {matches:,} random matches.")
