"""`parley inspect`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from parley_arena.results.conversion import SAVED_RUN
from parley_arena.results.files import files_in, find_match, open_results
from parley_arena.results.record import Results
from parley_bots.llm import Usage
from parley_cli.options import ServerOption
from parley_cli.output.dispute import print_troubles, print_with_timings, show_from_server
from parley_cli.output.results import print_comparison, print_prompts, print_standings
from parley_cli.output.terminal import plain
from parley_cli.output.transcript import print_match
from parley_cli.output.usage import describe_usage
from parley_protocol.errors import Refusal
from parley_sdk.address import DEFAULT_SERVER


def inspect(
    source: Annotated[
        str,
        typer.Argument(
            help="A folder from --out, an export, a saved run, or a match's id such as spring.12."
        ),
    ],
    game: Annotated[int | None, typer.Option(help="Show only this game of a comparison, from 0.")] = None,
    reasoning: Annotated[bool, typer.Option("--reasoning", help="Show a comparison's thinking.")] = False,
    prompts: Annotated[bool, typer.Option("--prompts", help="Show what the models were asked.")] = False,
    match: Annotated[str | None, typer.Option(help="Show only this match, with its timings.")] = None,
    server: ServerOption = DEFAULT_SERVER,
    token: Annotated[
        str | None, typer.Option(help="An entrant's token, to see its notes on a server.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The entrant's name, if several share the token.")] = None,
) -> None:
    """Read saved results, ours or the Negotiation Challenge's, or one match on a server."""
    path = Path(source)
    if not path.exists() and re.fullmatch(r"[\w-]+\.\d+", source):
        show_from_server(server, source, token, name)
        return
    for file in files_in(path) if match is None and game is None else [path]:
        results = open_results(file)
        if prompts and not any(line.prompts for line in results.lines()):
            raise Refusal(
                "not_found", "this run holds no prompts: no model played, or it was saved without them"
            )
        if match is not None or (game is not None and not results.is_comparison):
            found = find_match(results, match or str(game), path)
            if prompts:
                print_prompts(found, f"Match {found.line.id}")
            print_with_timings(found.record, results.info.settings)
        elif game is not None:
            _print_game(results, game, reasoning, prompts)
        elif results.is_comparison:
            _print_comparison(results, reasoning, prompts)
        else:
            if results.header.run:
                _print_facts(results)
                print_standings(results, results.info.game)
            print_troubles(results)


def _print_comparison(results: Results, reasoning: bool, prompts: bool) -> None:
    _print_facts(results)
    # The Challenge's harness lists every game of a saved run.
    if results.info.id == SAVED_RUN or reasoning or prompts:
        for index in range(len(results.matches)):
            _print_game(results, index, reasoning, prompts)
    print_comparison(results)
    turns = (turn for match in results.matches for turn in match.line.turns)
    if (run := results.header.run) and (usage := Usage.of(turns, run.retries)).calls:
        print(describe_usage(usage))


def _print_game(results: Results, index: int, reasoning: bool, prompts: bool) -> None:
    if not 0 <= index < (count := len(results.matches)):
        known = f"games 0 to {count - 1}" if count else "no games"
        raise Refusal("not_found", f"there is no game {index}: the run has {known}")
    match, title = results.matches[index], f"Game {index}"
    if results.info.id != SAVED_RUN:
        # `--match` goes by this, and its number is not the game's.
        title += f", match {match.line.id}"
    if prompts:
        print_prompts(match, title)
    try:
        print_match(match.record, title, notes=reasoning)
    except (LookupError, ValueError) as error:
        raise Refusal("bad_file", f"game {index} does not hold together: {error}") from None


def _print_facts(results: Results) -> None:
    only, *others = results.info.settings.challengers or [""]
    model = results.origins[only].model if only in results.origins and not others else None
    facts = {
        "Strategy": model and model.strategy,
        "Provider": model and model.provider,
        "Model": model and model.model,
        "Temperature": model and model.temperature,
        "Conditions": "the harness's" if model and model.as_harness else None,
        "Rules": results.info.game,
        "Seed": results.seed,
        "Parley": results.header.parley,
        "Sandbox": "there was none" if results.header.run and results.header.run.unsandboxed else None,
        "Stopped early": results.stopped,
    }
    for label, fact in facts.items():
        if fact not in (None, "", "none"):
            print(f"{label}: {plain(str(fact), keep_lines=True)}")
    print()
