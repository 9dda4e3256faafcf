"""`parley plugins` and `parley check-game`."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer
from rich import box
from rich.table import Table

from parley_arena.runs.settings import load_settings
from parley_cli.options import GAME_HELP, ConfigOption
from parley_cli.output.terminal import console, plain
from parley_games.conformance import check_game as run_checks
from parley_protocol.plugins import Plugins, Registry, rule_set_name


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
        package = registry.entry_points[name].dist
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
