"""`parley replay`."""

from pathlib import Path
from typing import Annotated

import typer

from parley_arena.entrants.loader import load_entrant
from parley_arena.entrants.models import ModelOptions
from parley_arena.entrants.specs import SPEC_HELP
from parley_arena.hosting.process import run_async
from parley_arena.results.files import find_match, open_results
from parley_arena.results.replay import first_difference, seats_to_try
from parley_arena.runs.settings import rulebook_as_played
from parley_cli.output.terminal import say
from parley_protocol.errors import Refusal
from parley_protocol.plugins import rule_set_name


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
    """Put a bot in a seat of a saved match, and say where its moves first differ. It runs in this process."""
    results, models = open_results(file), ModelOptions()
    if not results.info.game:
        raise Refusal("bad_file", f"{file} does not say which rules it was played under")
    saved = find_match(results, match, file)
    if game and rule_set_name(game) != results.info.game:
        raise typer.BadParameter(f"{file} holds matches of {results.info.game}, not of {game}")
    rulebook = rulebook_as_played(results.info.settings)
    entrant = load_entrant(spec, models, rulebook)

    async def compare_each() -> None:
        for each in seats_to_try(saved, entrant.name, seat):
            say(f"{entrant.name} in seat {each} of {saved.line.id}, in place of {saved.line.seats[each]}:")
            for line in await first_difference(saved, entrant, each):
                say(f"  {line}")

    run_async(models.closing_after(compare_each()))
    if results.seed is None:
        say("The file has no seed, so a bot that uses turn.rng has other luck than it had.")
