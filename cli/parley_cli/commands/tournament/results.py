"""Standings, exports and the uploads that were played."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from parley_arena.hosting.api import as_reader, route
from parley_arena.results import tables
from parley_arena.results.tables import number
from parley_arena.runs.outputs import filename_for
from parley_cli.commands.tournament.common import Id, Tournament, progress, save_download
from parley_cli.entrant import NameOption, TokenOption, as_entrant
from parley_cli.options import ForceOption, ServerOption
from parley_cli.output.terminal import console, print_figures, print_table, say, standings_table
from parley_protocol.errors import Refusal
from parley_protocol.hosted import Upload, Uploads
from parley_protocol.names import name_key
from parley_protocol.tournaments import HeadToHead, OneSidedPair, OneSidedPairs, TournamentInfo
from parley_sdk.address import DEFAULT_SERVER
from parley_server.runtime.tournaments import unpublished

app = typer.Typer()

OutOption = Annotated[Path | None, typer.Option("--out", "-o", help="A file, instead of standard output.")]
Format = Literal["jsonl", "csv"]
Separator = Literal["comma", "semicolon"]
_WIDEST_GRID = 12
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


@app.command()
def standings(
    id: Id,
    by_seat: Annotated[bool, typer.Option("--by-seat", help="Add each mean by seat.")] = False,
    head_to_head: Annotated[
        bool, typer.Option("--head-to-head", help="Add everyone against everyone.")
    ] = False,
    of: Annotated[
        str | None, typer.Option(metavar="NAME", help="Add one entrant against each other.")
    ] = None,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Print the standings."""
    api = as_reader(server)
    info = api.get(route("tournaments", id), TournamentInfo)
    if info.is_private and not info.secret:
        raise unpublished(id)
    if info.scores_hidden:
        raise Refusal("conflict", f"{id} hides its scores until the end; its host can export the gradebook")
    console.print(standings_table(info.standings, progress(info)))
    for note in info.ranking_notes:
        say(note)
    print_figures(tables.usage(info.standings))
    if by_seat:
        seats = sorted({seat for row in info.standings for seat in row.by_seat})
        rows = [(row.name, *(number(row.by_seat.get(seat)) for seat in seats)) for row in info.standings]
        print_table(("Bot", *(f"Mean as {seat}" for seat in seats)), rows)
    if head_to_head or of:
        grid = api.get(route("tournaments", id, "head-to-head"), HeadToHead)
        if head_to_head:
            _print_grid(grid)
        if of:
            _print_opponents(grid, of)


@app.command()
def export(
    id: Id,
    out: OutOption = None,
    force: ForceOption = False,
    format: Annotated[Format | None, typer.Option(help="csv is the gradebook; by default, as --out.")] = None,
    notes: Annotated[bool, typer.Option("--notes", help="Include entrants' notes and your reasons.")] = False,
    separator: Annotated[Separator | None, typer.Option(help="Of the gradebook; else the roster's.")] = None,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Save every match for `parley verify`, or the gradebook."""
    suffix = out.suffix.lower() if out else ""
    if suffix in _WORKBOOKS:
        raise Refusal(
            "bad_message", f"the gradebook is CSV, which spreadsheets open: end {out} in .csv instead"
        )
    tournament, format = Tournament(server, id), format or ("csv" if suffix == ".csv" else "jsonl")
    info, path = (
        tournament.info(),
        tournament.route("export", format=format, notes=notes, separator=separator),
    )
    save_download(tournament.api, path, out, force)
    if out and info.status != "finished":
        say(f"These results are not final. {progress(info)}")
    if out and (pairs := tournament.get("one-sided", OneSidedPairs).pairs):
        say(f"Pairs with one-sided deals: {len(pairs)}. Before you grade: parley tournament one-sided {id}")


@app.command()
def one_sided(id: Id, server: ServerOption = DEFAULT_SERVER) -> None:
    """List the pairs in which one entrant may be feeding the other."""
    if not (pairs := Tournament(server, id).get("one-sided", OneSidedPairs).pairs):
        say("No pair's deals are far more one-sided than either's others.")
        return
    print_table(("Giver", "Gainer", "Stage", "Deals", "Gainer's lead", "Expected"), map(_pair_row, pairs))
    say("That is no proof of a favour, so read their matches before you rule.")


def _pair_row(pair: OneSidedPair) -> tuple[str, ...]:
    stage = "final" if pair.stage else "main"
    return pair.giver, pair.gainer, stage, f"{pair.deals:,}", number(pair.lead), number(pair.expected_lead)


@app.command()
def download(
    id: Id,
    out: OutOption = None,
    force: ForceOption = False,
    name: NameOption = None,
    token: TokenOption = None,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """For an entrant: save your own matches, with your notes."""
    path = route("tournaments", id, "me", "export", name=name)
    save_download(as_entrant(server, name, token), path, out, force)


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
    path = route("tournaments", id, "debrief.csv", round=round, names=names)
    save_download(as_reader(server), path, out, force)


def _print_grid(grid: HeadToHead) -> None:
    """In blocks, so that a class of 60 still fits a terminal."""
    say("Each row's mean against each column:")
    width = max(1, min(_WIDEST_GRID, (console.width - 24) // 9))
    places = [str(place) for place, _ in enumerate(grid.names, 1)]
    for first in range(0, len(places), width):
        rows = [
            (f"{place} {name}", *map(number, means[first : first + width]))
            for place, name, means in zip(places, grid.names, grid.means, strict=True)
        ]
        print_table(("Bot", *places[first : first + width]), rows)


def _print_opponents(grid: HeadToHead, name: str) -> None:
    keys = [name_key(each) for each in grid.names]
    if name_key(name) not in keys:
        raise Refusal("not_found", f"{name!r} is not in the standings")
    me = keys.index(name_key(name))
    rows = [
        (opponent, str(grid.matches[me][at]), number(grid.means[me][at]), number(grid.means[at][me]))
        for at, opponent in enumerate(grid.names)
        if at != me
    ]
    print_table(("Opponent", "Matches", f"Mean of {grid.names[me]}", "Opponent's mean"), rows)


@app.command()
def uploads(
    id: Id,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Save them in this new folder.")] = None,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """List the uploads, with how each trial went."""
    tournament = Tournament(server, id)
    if not (found := tournament.get("uploads", Uploads).uploads):
        say(f"{id} has no uploads yet.")
        return
    print_table(("Name", "File", "Trial", "Cause"), map(_upload_row, found))
    if out:
        _save(tournament, found, out)
        say(f"Saved them in {out}, each in a folder with its author's name.")


def _upload_row(upload: Upload) -> tuple[str, ...]:
    trial = (upload.trial.verdict, upload.trial.cause) if upload.trial else ("not yet", "")
    return upload.name, upload.filename, *trial


def _save(tournament: Tournament, found: list[Upload], out: Path) -> None:
    try:
        if out.exists() and any(out.iterdir()):
            raise Refusal("conflict", f"{out} is not empty, and old versions would mix with these")
        for upload in found:
            content = tournament.api.download(tournament.route("uploads", upload.key, "file"))
            (folder := out / filename_for(upload.name)).mkdir(parents=True)
            (folder / filename_for(upload.filename)).write_bytes(content)
    except OSError as error:
        raise Refusal("bad_file", f"can't save to {error.filename}: {error.strerror}") from None
