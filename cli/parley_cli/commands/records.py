"""`parley inspect`, `report`, `verify` and `replay`, which read a record."""

import re
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from parley_arena.entrants.entrant import running
from parley_arena.entrants.loader import Loader, ProcessOptions
from parley_arena.entrants.models import ModelOptions
from parley_arena.entrants.specs import SPEC_HELP, Spec
from parley_arena.hosting.api import as_reader, route
from parley_arena.hosting.process import run_async
from parley_arena.results.conversion import SAVED_RUN
from parley_arena.results.files import files_in, find_match, load, open_results, reading
from parley_arena.results.record import Results
from parley_arena.results.replay import first_difference, seats_to_try
from parley_arena.results.report import report_of
from parley_arena.results.tables import describe_usage
from parley_arena.runs.settings import rulebook_as_played
from parley_bots.llm import Usage
from parley_cli.commands.tournament.common import save_download
from parley_cli.options import ForceOption, ServerOption
from parley_cli.output.dispute import print_troubles, print_with_timings, show_from_server
from parley_cli.output.results import print_comparison, print_match, print_prompts, print_standings
from parley_cli.output.terminal import (
    Echo,
    plain,
    say,
    warn,
)
from parley_protocol.errors import Refusal
from parley_protocol.helpers.files import require_free, write_whole
from parley_protocol.plugins import Plugins, rule_set_name
from parley_sdk.address import DEFAULT_SERVER
from parley_server.export.verify import verify_export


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


def report(
    source: Annotated[
        str,
        typer.Argument(
            help="A folder from --out, an export, a saved run, or with --server a tournament's id."
        ),
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="The HTML file to write.")] = Path("report.html"),
    force: ForceOption = False,
    notes: Annotated[
        bool | None,
        typer.Option(
            help="Include reasoning and prompts.  [default: only for a local run]", show_default=False
        ),
    ] = None,
    server: Annotated[str | None, typer.Option(help="The server that has the tournament.")] = None,
) -> None:
    """Write results as one HTML file, with figures and replays, that needs no server."""
    if server:
        if notes:
            raise Refusal("bad_setting", "a server's report has no notes; report on `export --notes` instead")
        save_download(as_reader(server), route("tournaments", source, "report"), out, force)
        return
    if not Path(source).exists() and re.fullmatch(r"[\w-]+", source):
        raise Refusal("not_found", f"there is no file or folder {source}; for a tournament, add --server URL")
    require_free(out, force)
    files = files_in(Path(source))
    if any(out.exists() and file.exists() and out.samefile(file) for file in files):
        raise Refusal("conflict", f"{out} is the record itself; choose another name")
    games = {file.parent.name: load(file) for file in files}
    if len(games) == 1:
        games = {results.info.game or "Results": results for results in games.values()}
    write_whole(out, [report_of(games, notes)])
    say(f"Saved {out}.")


def verify(
    file: Annotated[Path, typer.Argument(help="An export, or a folder from --out.")],
    published_hash: Annotated[
        str | None, typer.Option("--hash", help="The hash of the secret, as published at the start.")
    ] = None,
) -> None:
    """Replay an export offline. Exit 1, naming the match, if anything differs."""
    for export in files_in(file):
        _verify(export, published_hash)


def _verify(file: Path, published_hash: str | None) -> None:
    with reading(file) as lines:
        found = verify_export(lines, str(file), Plugins(), published_hash)
    info = found.header.tournament
    for problem in found.problems:
        say(problem)
    for subject in found.unchecked:
        say(f"Not checked: {subject}.")
    if found.problems:
        say(f"FAILED: {file} is not a true record of {info.id}.")
        raise typer.Exit(1)
    verdict = "Verified in part" if found.unchecked else "Verified"
    matches = "1 match" if found.matches == 1 else f"{found.matches:,} matches"
    say(f"{verdict}: {matches} of {info.id}, and no differences.")
    if published_hash is None and not found.header.run:
        say(f"Compare the secret's hash with the one published at the start: {info.secret_hash}")
    for later in info.later_secrets:
        say(f"Matches from {info.id}.{later.first_match} on had a new secret, with hash {later.secret_hash}")


def replay(
    file: Annotated[
        Path, typer.Argument(help="A folder from --out, an export, a saved run, or what --json printed.")
    ],
    spec: Annotated[str, typer.Argument(help=SPEC_HELP)],
    match: Annotated[str, typer.Option(metavar="ID", help="The match's id, or its number.")],
    seat: Annotated[
        str | None,
        typer.Option(help="A seat or its player.  [default: the one with the bot's name; else each in turn]"),
    ] = None,
    game: Annotated[
        str | None, typer.Option(metavar="FILE.py:NAME", help="Where the game is, if it is not installed.")
    ] = None,
) -> None:
    """Put a bot in a seat of a saved match, and say where its moves first differ."""
    results, models = open_results(file), ModelOptions()
    if not results.info.game:
        raise Refusal("bad_file", f"{file} does not say which rules it was played under")
    saved = find_match(results, match, file)
    if game and rule_set_name(game) != results.info.game:
        raise typer.BadParameter(f"{file} holds matches of {results.info.game}, not of {game}")
    settings = replace(results.info.settings, seed=results.seed_of(Spec.parse(spec).name))
    rulebook, processes = rulebook_as_played(settings), ProcessOptions(in_process=True)

    async def compare_each() -> None:
        with Loader(rulebook, models, processes, warn, Echo(), all_given=[spec]) as loader:
            loaded = loader.load(spec)
            for each in seats_to_try(saved, loaded.name, seat):
                say(f"{loaded.name} in seat {each} of {saved.line.id}, in place of {saved.line.seats[each]}:")
                async with running([loaded], settings, rulebook) as (entrant,):
                    for line in await first_difference(saved, entrant, each):
                        say(f"  {line}")

    run_async(models.closing_after(compare_each()))
    if results.seed is None:
        say("The file has no seed, so a bot that uses turn.rng has other luck than it had.")
