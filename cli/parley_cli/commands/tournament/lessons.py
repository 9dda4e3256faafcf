"""The host's controls over rounds of pairs, and the debrief."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from parley_arena.hosting.api import as_reader, route
from parley_arena.runs.settings import load_settings
from parley_cli.commands.tournament.common import Id, Reason, as_host, control, progress, save_download
from parley_cli.options import ForceOption, ServerOption
from parley_cli.output.terminal import say
from parley_protocol.tournaments import TournamentInfo
from parley_sdk.address import DEFAULT_SERVER, http_url

app = typer.Typer()


@app.command()
def pair_again(
    id: Id,
    swap: Annotated[bool, typer.Option("--swap", help="Everyone takes the other role.")] = False,
    scenario: Annotated[Path | None, typer.Option(metavar="FILE", help="Play this case from now on.")] = None,
    game: Annotated[
        str | None, typer.Option(help="Take the case from this rule set, such as job-offer.")
    ] = None,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Call time, and begin another round of pairs with new partners."""
    case = None
    if scenario:
        rule_set = game or as_host(server).get(route("tournaments", id), TournamentInfo).game
        case = load_settings(None, id=id, game=rule_set, scenario=scenario).scenario
    say(progress(control(server, id, "pair-again", swap=swap, scenario=case, game=game)))


@app.command()
def add_time(id: Id, minutes: float, server: ServerOption = DEFAULT_SERVER) -> None:
    """Give the current round more minutes."""
    left = control(server, id, "add-time", minutes=minutes).seconds_left or 0
    say(f"The round has {left // 60:.0f}:{left % 60:02.0f} left.")


@app.command()
def open_debrief(id: Id, server: ServerOption = DEFAULT_SERVER) -> None:
    """Call time, and show the class the debrief so far. The next round needs another case."""
    control(server, id, "open-debrief")
    say(f"The class can see it at {http_url(server)}/tournaments/{id}/debrief")


@app.command()
def call_time(id: Id, server: ServerOption = DEFAULT_SERVER) -> None:
    """End the round's matches with no deal."""
    say(progress(control(server, id, "call-time")))


@app.command()
def seat_latecomers(id: Id, server: ServerOption = DEFAULT_SERVER) -> None:
    """Pair those who have had no seat in this round."""
    say(progress(control(server, id, "seat-latecomers")))


@app.command()
def replace(id: Id, name: str, reason: Reason = "", server: ServerOption = DEFAULT_SERVER) -> None:
    """Leave someone out of the rounds. Their partner starts afresh with a house bot."""
    info = control(server, id, "replace", name=name, reason=reason)
    say(f"{name} is left out from now on. {progress(info)}")


@app.command()
def bring_back(id: Id, name: str, reason: Reason = "", server: ServerOption = DEFAULT_SERVER) -> None:
    """Pair someone who was left out again."""
    control(server, id, "bring-back", name=name, reason=reason)
    say(f"{name} is paired again from the next round.")


@app.command()
def publish(id: Id, server: ServerOption = DEFAULT_SERVER) -> None:
    """Show a finished lesson's case, names and results to anyone."""
    control(server, id, "publish")
    say(f"{id} is public.")


@app.command()
def debrief(
    id: Id,
    out: Annotated[Path | None, typer.Option(help="A new file; by default, standard output.")] = None,
    force: ForceOption = False,
    round: Annotated[int | None, typer.Option(help="Only this round.")] = None,
    names: Annotated[bool, typer.Option(help="Say who played.")] = True,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Save each match's outcome against what was possible, as CSV."""
    query = urlencode({"round": "" if round is None else round, "names": int(names)})
    save_download(as_reader(server), f"{route('tournaments', id, 'debrief.csv')}?{query}", out, force)
