"""A tournament's roster and its tokens."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from parley_arena.hosting.api import Api, route
from parley_cli.commands.tournament.common import Id, Reason, as_host, save_tokens
from parley_cli.options import ServerOption
from parley_cli.output.terminal import print_table, say
from parley_protocol.errors import Refusal
from parley_protocol.names import is_house
from parley_protocol.rosters import Attendance, Handout, RosterPreview
from parley_protocol.tournaments import TournamentInfo
from parley_sdk.address import DEFAULT_SERVER

app = typer.Typer()

TokensOption = Annotated[
    Path | None, typer.Option("--out", "-o", help="A new file for the tokens; by default ID-tokens.csv.")
]
_COLUMNS_PREVIEWED = 4


@app.command()
def roster(
    id: Id,
    file: Annotated[Path, typer.Argument(help="A class list, as CSV or .xlsx.")],
    name_column: Annotated[
        str | None, typer.Option(help="The heading above the names, if it isn't found; A+B joins two.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="Of a file that is not Unicode, such as windows-1250.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="Of a workbook that has several.")] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Show the names, and change nothing.")] = False,
    remove_others: Annotated[
        bool, typer.Option("--remove-others", help="Before the start, remove names that the file lacks.")
    ] = False,
    out: TokensOption = None,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Close entry to a roster and issue its tokens. A second upload adds names."""
    try:
        data = file.read_bytes()
    except OSError as error:
        raise Refusal("not_found", f"can't read {file}: {error.strerror}") from None
    api, path = as_host(server), route("tournaments", id, "roster")
    query = urlencode({"name_column": name_column or "", "encoding": encoding or "", "sheet": sheet or ""})
    if preview:
        _show_preview(api.post(f"{path}/preview?{query}", RosterPreview, data))
        return
    handout = save_tokens(id, out, lambda: api.post(f"{path}?{query}", Handout, data))
    _report_upload(api, id, handout)
    if handout.omitted and remove_others:
        remove(id, handout.omitted, server=server)
    elif handout.omitted:
        say(f"Not in this file, but on the roster until you remove them: {'; '.join(handout.omitted)}")
        say("Before the start, the same command with --remove-others removes them all.")


def _show_preview(preview: RosterPreview) -> None:
    columns = list(next(iter(preview.rows.values())))[:_COLUMNS_PREVIEWED]
    print_table(
        ["Name", *columns], ([name, *(row[each] for each in columns)] for name, row in preview.rows.items())
    )
    for notice in preview.notices:
        say(notice)
    say(f"Names: {len(preview.rows)}, of which {len(preview.new)} would get a token. Nothing was changed.")


def _report_upload(api: Api, id: str, handout: Handout) -> None:
    for notice in handout.notices:
        say(notice)
    if handout.kept:
        say(f"{len(handout.kept)} were on the roster already, and their tokens are unchanged.")
    info = api.get(route("tournaments", id), TournamentInfo)
    if handout.issued and info.status != "open" and info.admits and not info.stays_open:
        say(f"{id} has started, so each new name also needs `parley tournament admit {id} NAME`.")
    unlisted = [
        each.name
        for each in api.get(route("tournaments", id, "roster"), Attendance).entrants
        if each.roster == "unlisted" and not (each.disqualified or is_house(each.name))
    ]
    for names, remark in (
        (handout.displaced, "Had been claimed with another token, which no longer works"),
        (unlisted, "Not on the roster, but entered until you disqualify them"),
    ):
        if names:
            say(f"{remark}: {'; '.join(names)}")


@app.command()
def rename(id: Id, name: str, new_name: str, server: ServerOption = DEFAULT_SERVER) -> None:
    """Before the start, correct a name on the roster. It keeps its token."""
    as_host(server).post(route("tournaments", id, "rename"), Attendance, {"name": name, "to": new_name})
    say(f"{name} is now {new_name}. Tell them to use that name, with the same token.")


@app.command()
def remove(id: Id, names: list[str], reason: Reason = "", server: ServerOption = DEFAULT_SERVER) -> None:
    """Take names off the roster and out: before the start, or before their first seat in a lesson."""
    as_host(server).post(route("tournaments", id, "remove"), Attendance, {"names": names, "reason": reason})
    say(f"Removed, with their tokens: {'; '.join(names)}")


@app.command()
def revoke(id: Id, name: str, reason: Reason = "", server: ServerOption = DEFAULT_SERVER) -> None:
    """Void a token, and cut the connection that uses it."""
    as_host(server).post(route("tournaments", id, "revoke"), Attendance, {"name": name, "reason": reason})
    say(f"The token of {name} no longer works. Its matches count until you disqualify it.")


@app.command()
def reissue(
    id: Id,
    names: Annotated[list[str] | None, typer.Argument()] = None,
    everyone: Annotated[bool, typer.Option("--all", help="Every name that isn't revoked.")] = False,
    out: TokensOption = None,
    reason: Reason = "",
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Replace lost, leaked or revoked tokens."""
    if bool(names) == everyone:
        raise typer.BadParameter("give either names or --all")
    api = as_host(server)
    if everyone:
        entrants = api.get(route("tournaments", id, "roster"), Attendance).entrants
        if not (names := [each.name for each in entrants if each.roster == "listed"]):
            raise Refusal("not_found", f"{id} has no tokens to replace")
    body = {"names": names, "reason": reason}
    save_tokens(id, out, lambda: api.post(route("tournaments", id, "reissue"), Handout, body))
