"""Creating, listing and deleting tournaments, and who is in one: its roster, and who is ready."""

import os
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import count, filterfalse
from pathlib import Path
from typing import Annotated, Any, get_type_hints

import typer
from msgspec import NODEFAULT
from msgspec.structs import fields, replace

from parley_arena.entrants.python_bots import literal
from parley_arena.hosting.api import Api, as_host, route
from parley_arena.runs.settings import load_settings
from parley_cli.commands.tournament.common import Id, Reason, Tournament, progress, say_names
from parley_cli.options import ConfigOption, ScenarioOption, ServerOption, SkipOption, with_options
from parley_cli.output.terminal import print_table, say
from parley_protocol.errors import Refusal
from parley_protocol.names import is_house
from parley_protocol.rosters import Attendance, Attendee, Handout, Obstacle, RosterPreview
from parley_protocol.schema import field_docs
from parley_protocol.tournaments import Settings, TournamentInfo, TournamentList
from parley_sdk.address import DEFAULT_SERVER, http_url

app = typer.Typer()


_OBSTACLES: dict[Obstacle, str] = {
    "no worker": "waiting for a worker",
    "no calls left": "waiting for a higher cap on model calls",
    "model failing": "waiting for the model to answer",
    "old token": "connected with a token that no longer works here",
    "on trial": "in its trial",
    "loses turns": "lost turns in its trial",
    "cannot start": "unable to start",
}
TokensOption = Annotated[
    Path | None, typer.Option("--out", "-o", help="A new file for the tokens; by default ID-tokens.csv.")
]
_COLUMNS_PREVIEWED = 4


def _setting_options() -> dict[str, tuple[Any, None]]:
    """A flag for each plain setting, with the setting's own help. None leaves it to the file."""
    docs, types, options = dict(field_docs(Settings)), get_type_hints(Settings), {}
    for field in fields(Settings):
        if field.name not in ("id", "rules", "scenario"):
            flag = "--challenger" if field.name == "challengers" else f"--{field.name.replace('_', '-')}"
            default = f" Default: {field.default}." if field.default not in (NODEFAULT, None, 0, "") else ""
            help = docs.get(field.name, "") + default + " Repeat for more." * (types[field.name] == list[str])
            options[field.name] = Annotated[types[field.name] | None, typer.Option(flag, help=help)], None
    return options


@app.command()
@partial(with_options, argument="flags", make=dict, options=_setting_options())
def create(
    id: Annotated[str | None, typer.Argument(help="Letters, digits, - and _.")] = None,
    config: ConfigOption = None,
    scenario: ScenarioOption = None,
    skip_unreadable: SkipOption = None,
    rule: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Change a rule; repeat for more.")
    ] = None,
    server: ServerOption = DEFAULT_SERVER,
    *,
    flags: dict[str, Any],
) -> None:
    """Create a tournament. Flags beat the TOML file."""
    settings = load_settings(config, id=id, scenario=scenario, skip_unreadable=skip_unreadable, **flags)
    settings = replace(settings, rules=settings.rules | dict(map(_rule, rule or ())))
    info = as_host(server).post(route("tournaments"), TournamentInfo, settings)
    if settings.closed:
        say(f"{info.id} is waiting for its roster: parley tournament roster {info.id} FILE")
    else:
        command = f"parley bot SPEC --server {http_url(server)} --tournament {info.id}"
        say(f"{info.id} is open. Enter with: {command}{' --code CODE' * info.needs_code}")
    if settings.uploads or settings.prompts:
        say(f"Entrants hand theirs in at {http_url(server)}/enter?tournament={info.id}")
    if settings.prompts:
        say(f"No prompt plays until you cap the model calls, at {http_url(server)}/host?tournament={info.id}")
    if settings.people:
        say(f"People take their seats at {http_url(server)}/join/{info.id}")
    say(f"Hash of the secret, to post before the start: {info.secret_hash}")
    for warning in info.warnings:
        say(f"Warning: {warning}")


def _rule(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    if not value:
        raise typer.BadParameter(f"--rule takes NAME=VALUE, such as rounds=10, and not {text}")
    return name.strip(), literal(value.strip())


@app.command("list")
def list_tournaments(server: ServerOption = DEFAULT_SERVER) -> None:
    """List the tournaments, newest first."""
    found = Api(server).get(route("tournaments"), TournamentList).tournaments
    if not found:
        say("There are no tournaments yet.")
        return
    rows = [
        (t.id, t.status, t.game, t.format, str(t.entrant_count), f"{t.played:,} of {t.scheduled:,}", t.title)
        for t in found
    ]
    print_table(("Id", "Status", "Game", "Format", "Entrants", "Played", "Title"), rows)


@app.command()
def delete(
    id: Id,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Remove a tournament for good, with its matches, roster, prompts and uploads."""
    if not yes:
        typer.confirm(f"Delete {id} and all its results? This can't be undone.", abort=True)
    as_host(server).call("DELETE", route("tournaments", id), dict)
    say(f"{id} is deleted.")


@app.command()
def status(id: Id, server: ServerOption = DEFAULT_SERVER) -> None:
    """Show the progress, and who is connected and ready."""
    tournament = Tournament(server, id)
    info, entrants = tournament.info(), tournament.attendees()
    say(progress(info) + (f", about {info.seconds_left:,.0f} s left" if info.seconds_left else ""))
    if entrants:
        ready_first = sorted(entrants, key=lambda each: each.ready, reverse=True)
        rows = [(each.name, _state(each), each.roster, str(each.playing)) for each in ready_first]
        print_table(("Name", "State", "Roster", "In play"), rows)
    states = Counter(map(_state, entrants))
    say("; ".join(f"{number} {state}" for state, number in states.most_common()) or "Nobody has joined.")
    say_names("Muted", ["everyone"] if "*" in info.muted else info.muted)
    say(f"Hash of the secret: {info.secret_hash}")
    if info.secret:
        say(f"Secret: {info.secret}")
    for later in info.later_secrets:
        say(f"Hash of the secret from {id}.{later.first_match} on: {later.secret_hash}")
    for warning in info.warnings:
        say(f"Warning: {warning}")


def _state(attendee: Attendee) -> str:
    if attendee.disqualified:
        return "disqualified"
    if attendee.ready:
        return "ready"
    if (attendee.prompted or attendee.uploaded) and not attendee.joined:
        return "waiting to be admitted"
    if attendee.obstacle:
        return _OBSTACLES[attendee.obstacle]
    if attendee.joined:
        return "not answering" if attendee.connected else "disconnected"
    return "connected but not joined" if attendee.connected else "not joined"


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
    tournament = Tournament(server, id)
    path = partial(tournament.route, "roster", name_column=name_column, encoding=encoding, sheet=sheet)
    if preview:
        _show_preview(tournament.api.post(path("preview"), RosterPreview, data))
        return
    handout = _save_tokens(id, out, lambda: tournament.api.post(path(), Handout, data))
    _report_upload(tournament.info(), tournament.attendees(), handout)
    if handout.omitted and remove_others:
        remove(id, handout.omitted, server=server)
    elif handout.omitted:
        say_names("Not in this file, but on the roster until you remove them", handout.omitted)
        say("Before the start, the same command with --remove-others removes them all.")


def _show_preview(preview: RosterPreview) -> None:
    columns = list(next(iter(preview.rows.values())))[:_COLUMNS_PREVIEWED]
    print_table(
        ["Name", *columns], ([name, *(row[each] for each in columns)] for name, row in preview.rows.items())
    )
    for notice in preview.notices:
        say(notice)
    say(f"Names: {len(preview.rows)}, of which {len(preview.new)} would get a token. Nothing was changed.")


def _report_upload(info: TournamentInfo, entrants: list[Attendee], handout: Handout) -> None:
    for notice in handout.notices:
        say(notice)
    if handout.kept:
        say(f"{len(handout.kept)} were on the roster already, and their tokens are unchanged.")
    if handout.issued and info.status != "open" and info.admits and not info.stays_open:
        say(f"{info.id} has started, so each new name also needs `parley tournament admit {info.id} NAME`.")
    say_names("Had been claimed with another token, which no longer works", handout.displaced)
    unlisted = [each.name for each in entrants if each.roster == "unlisted" and not each.disqualified]
    say_names("Not on the roster, but entered until you disqualify them", filterfalse(is_house, unlisted))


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
    tournament = Tournament(server, id)
    if not (names := names or [each.name for each in tournament.attendees() if each.roster == "listed"]):
        raise Refusal("not_found", f"{id} has no tokens to replace")
    body = {"names": names, "reason": reason}
    _save_tokens(id, out, lambda: tournament.api.post(tournament.route("reissue"), Handout, body))


def _save_tokens(id: str, out: Path | None, issue: Callable[[], Handout]) -> Handout:
    """The file is made first, since tokens that can't be written down are lost."""
    names = (f"{id}-tokens{f'-{number}' if number > 1 else ''}.csv" for number in count(1))
    path = out or next(path for path in map(Path, names) if not path.exists())
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise Refusal("conflict", f"can't create {path}: {error.strerror}; choose another --out") from None
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
            handout = issue()
            if handout.issued:
                file.write(handout.csv)
    finally:
        if not path.stat().st_size:
            path.unlink()
    if handout.issued:
        say(
            f"Tokens issued: {len(handout.issued)}. They are in {path}, and the server can't show them again."
        )
    return handout
