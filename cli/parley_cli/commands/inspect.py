"""`parley inspect`."""

import re
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from parley_arena.results.saved_run import Run
from parley_arena.workbench.saved import read_run
from parley_cli import dispute
from parley_cli.options import ServerOption
from parley_cli.run_report import print_game, print_prompts, print_summary
from parley_cli.terminal import plain
from parley_cli.usage_report import describe_usage
from parley_protocol.errors import Refusal
from parley_protocol.usage import UsageTally
from parley_sdk.address import DEFAULT_SERVER


def inspect(
    source: Annotated[str, typer.Argument(help="A saved run, an export, or a match's id such as spring.12.")],
    game: Annotated[int | None, typer.Option(help="Show only this game of a saved run, from 0.")] = None,
    reasoning: Annotated[bool, typer.Option("--reasoning", help="Show a saved run's thinking.")] = False,
    prompts: Annotated[
        bool, typer.Option("--prompts", help="Show what a saved run's models were asked.")
    ] = False,
    match: Annotated[str | None, typer.Option(help="The match to show from an export.")] = None,
    server: ServerOption = DEFAULT_SERVER,
    token: Annotated[
        str | None, typer.Option(help="An entrant's token, to see its notes on a server.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The entrant's name, if several share the token.")] = None,
) -> None:
    """Read a run saved by `test` or by the Negotiation Challenge harness, or one match of a tournament."""
    path = Path(source)
    if not path.exists() and re.fullmatch(r"[\w-]+\.\d+", source):
        dispute.show_from_server(server, source, token, name)
    elif path.is_file() and dispute.is_export(path):
        dispute.show_from_export(path, match or (None if game is None else str(game)))
    elif match:
        raise typer.BadParameter(f"--match goes with an export, and {source} is not one; try --game N")
    else:
        _show_run(read_run(path), game, reasoning, prompts)


def _show_run(run: Run, game: int | None, reasoning: bool, prompts: bool) -> None:
    if game is not None and not 0 <= game < len(run.games):
        known = f"games 0 to {len(run.games) - 1}" if run.games else "no games"
        raise Refusal("not_found", f"there is no game {game}: the run has {known}")
    if prompts and not any(each.prompts for each in run.games):
        raise Refusal("not_found", "this run holds no prompts: no model played, or it was saved without them")
    if game is None:
        _print_facts(run)
    for index in range(len(run.games)) if game is None else [game]:
        if prompts:
            print_prompts(run, index)
        try:
            print_game(run, index, reasoning)
        except (msgspec.ValidationError, LookupError, ValueError) as error:
            raise Refusal("bad_file", f"game {index} does not hold together: {error}") from None
    if game is None:
        print_summary([run])
        if run.usage:
            total = UsageTally.of(turn for each in run.games for turn in each.match.turns).total
            print(describe_usage(run.usage, total.cost if total else None))


def _print_facts(run: Run) -> None:
    player = run.players.get(run.name)
    facts = {
        "Strategy": run.prompt,
        "Provider": run.provider,
        "Model": run.model,
        "Temperature": player and player.temperature,
        "Conditions": "the harness's" if player and player.as_harness else None,
        "Rules": run.rule_set,
        "Seed": run.seed,
        "Stopped early": run.stopped,
    }
    for label, fact in facts.items():
        if fact not in (None, "", "none"):
            print(f"{label}: {plain(str(fact), keep_lines=True)}")
    print()
