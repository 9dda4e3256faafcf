"""The host's controls of play. Each leaves a line in the audit log."""

import sys
import time
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from parley_arena.hosting.api import as_host, route
from parley_arena.runs.settings import load_settings
from parley_cli.commands.tournament.common import Id, Reason, Tournament, progress, say_names
from parley_cli.options import ServerOption
from parley_cli.output.terminal import print_table, say
from parley_protocol.names import is_house, name_key
from parley_protocol.records import MatchRecord
from parley_protocol.rosters import Attendee
from parley_protocol.tournaments import AuditLog, TournamentInfo
from parley_sdk.address import DEFAULT_SERVER, http_url

app = typer.Typer()

_LAST_MATCHES_SECONDS, _POLL_SECONDS = 5, 0.1

Whose = Annotated[str | None, typer.Argument(help="An entrant; everyone, if left out.")]


@app.command()
def start(id: Id, server: ServerOption = DEFAULT_SERVER) -> None:
    """Close entry and start play."""
    tournament = Tournament(server, id)
    # First, since a worker takes a moment after the start to connect its entries.
    entrants, info = tournament.attendees(), tournament.control("start")
    length = f"until {info.settings.closes_at or 'you end it'}" if info.endless else f"{info.scheduled:,}"
    say(f"{id} has started. Entrants: {len(info.standings)}. Matches: {length}.")
    say(f"Hash of the secret, for entrants to keep: {info.secret_hash}")
    for later in info.later_secrets:
        say(f"It was restored from a backup, so it plays from a new secret, with hash {later.secret_hash}")
    entered = set(map(name_key, info.entrants))
    missing = [name for name in info.settings.challengers if name_key(name) not in entered]
    say_names("Warning: named as a challenger, but not entered", missing)
    unready = [each.name for each in entrants if each.joined and each.obstacle]
    say_names(f"Not ready (`parley tournament status {id}` says why)", unready)
    listed = [each.name for each in entrants if each.roster == "listed"]
    remedy = "they can still join" if info.stays_open else f"`parley tournament admit {id} NAME` lets one in"
    say_names(f"Not joined ({remedy})", (name for name in listed if name_key(name) not in entered))


@app.command()
def pause(id: Id, reason: Reason = "", server: ServerOption = DEFAULT_SERVER) -> None:
    """Stop the clocks, and send no new turns."""
    say(progress(Tournament(server, id).control("pause", reason=reason)))


@app.command()
def resume(id: Id, reason: Reason = "", server: ServerOption = DEFAULT_SERVER) -> None:
    """Go on after a pause."""
    say(progress(Tournament(server, id).control("resume", reason=reason)))


@app.command()
def admit(
    id: Id,
    name: str,
    role: Annotated[str | None, typer.Option(help="Such as mediator.")] = None,
    reason: Reason = "",
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Enter a name late, even after the end, or reinstate a disqualified one."""
    tournament = Tournament(server, id)
    before = tournament.info()
    if before.status == "finished" and before.standings:
        again = ", and add to the final" * (before.stage == "final")
        say(f"{id} is over, and {before.standings[0].name} won. This can change that{again}.")
        if sys.stdin.isatty():
            typer.confirm(f"Admit {name}?", abort=True)
    info = tournament.control("admit", name=name, role=role, reason=reason)
    if name_key(name) in set(map(name_key, before.entrants)) - set(map(name_key, before.disqualified)):
        say(f"{name} was in already, so nothing has changed. Forfeited matches are not played again.")
        return
    say(f"{name} is in. {progress(info)}")
    has_reopened = len(info.later_secrets) > len(before.later_secrets)
    if has_reopened:
        secret_hash = info.later_secrets[-1].secret_hash
        say(f"Play has reopened for the new matches. Hash of their secret: {secret_hash}")
    entrants = tournament.attendees()
    listed = {name_key(each.name) for each in entrants if each.roster != "unlisted"}
    if listed and name_key(name) not in listed and not is_house(name):
        say(f"Warning: {name} is not on the roster of {id}. If you meant someone else, disqualify this name.")
    if info.status in ("running", "paused"):
        _say_who_is_awaited(info, entrants, name, has_reopened)


def _say_who_is_awaited(
    info: TournamentInfo, entrants: list[Attendee], admitted: str, has_reopened: bool
) -> None:
    away = [each for each in entrants if each.joined and not (each.ready or each.disqualified)]
    bots = [each.name for each in away if not (each.prompted or each.uploaded or is_house(each.name))]
    others = [name for name in bots if name_key(name) != name_key(admitted)]
    if others != bots and not (info.stays_open or info.settings.people):
        say(
            f"Warning: the bot of {admitted} is not ready, and forfeits once it has been away for "
            f"{info.settings.grace_seconds:g} s of play. `parley tournament pause {info.id}` gives it time."
        )
    if has_reopened:
        say_names("Their matches wait until these connect again", others)
    if has_reopened and any(each.prompted or each.uploaded for each in away):
        say(f"If you ran `parley worker {info.id}` yourself, run it again.")


@app.command()
def disqualify(id: Id, name: str, reason: Reason = "", server: ServerOption = DEFAULT_SERVER) -> None:
    """Remove an entrant. Its matches then count for nobody."""
    info = Tournament(server, id).control("disqualify", name=name, reason=reason)
    say(f"{name} is disqualified, and its matches count for nobody. {progress(info)}")
    is_held = info.stage == "final" if info.endless else info.repeats_scenarios
    if is_held and info.status in ("running", "paused"):
        say(f"That can't be undone after the end, which may therefore wait for `parley tournament end {id}`.")


@app.command()
def void(
    match: Annotated[str, typer.Argument(help="A match's id, such as spring.12.")],
    reason: Reason = "",
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Take a match, live or finished, out of the standings."""
    record = as_host(server).post(route("matches", match, "void"), MatchRecord, {"reason": reason})
    say(f"{record.id} ({' v '.join(record.seats.values())}) is void.")


@app.command()
def unvoid(match: str, reason: Reason = "", server: ServerOption = DEFAULT_SERVER) -> None:
    """Count a match again that was voided after it had ended."""
    record = as_host(server).post(route("matches", match, "unvoid"), MatchRecord, {"reason": reason})
    say(f"{record.id} ({' v '.join(record.seats.values())}) counts again.")


@app.command()
def close_at(
    id: Id,
    time: Annotated[str, typer.Argument(help="As in 2031-06-30T18:00+02:00, or never.")],
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Move the time at which a ladder closes."""
    info = Tournament(server, id).control("close-at", closes_at=None if time == "never" else time)
    say(f"{id} closes {'at ' + time if info.closing_time else 'when you end it'}.")


@app.command()
def mute(id: Id, name: Whose = None, reason: Reason = "", server: ServerOption = DEFAULT_SERVER) -> None:
    """Hide messages from opponents and spectators."""
    Tournament(server, id).control("mute", name=name, reason=reason)
    say(f"Messages from {name or 'everyone'} are hidden.")


@app.command()
def unmute(id: Id, name: Whose = None, reason: Reason = "", server: ServerOption = DEFAULT_SERVER) -> None:
    """Show messages again, except those sent while muted."""
    if "*" in Tournament(server, id).control("unmute", name=name, reason=reason).muted:
        say(f"Everyone is still muted; `parley tournament unmute {id}` ends that.")
    else:
        say(f"Messages from {name or 'everyone'} are shown again.")


@app.command()
def end(
    id: Id,
    now: Annotated[
        bool, typer.Option("--now", help="Void a ladder's matches in play, and skip its final.")
    ] = False,
    reason: Reason = "",
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """End play. Matches in play are void, except that a ladder finishes them and plays its final."""
    tournament = Tournament(server, id)
    before = tournament.info()
    info = tournament.control("end", reason=reason, now=now)
    patience = time.monotonic() + _LAST_MATCHES_SECONDS
    while info.is_ending and time.monotonic() < patience:
        time.sleep(_POLL_SECONDS)
        info = tournament.info()
    say(progress(info))
    if info.is_ending:
        say(f"It finishes with its matches in play, of which there are {info.live:,}. --now voids them.")
    elif info.status != "finished":
        say("It finishes with its final. --now cuts that short.")
    if not info.endless and before.scheduled > info.scheduled:
        say(f"Matches that will never be played: {before.scheduled - info.scheduled:,}.")
    for note in info.ranking_notes:
        say(note)


@app.command()
def audit(id: Id, server: ServerOption = DEFAULT_SERVER) -> None:
    """List every entry and every use of a control."""
    rows = [
        (f"{datetime.fromtimestamp(each.at).astimezone():%F %T %Z}", each.action, each.subject, each.reason)
        for each in Tournament(server, id).get("audit", AuditLog).entries
    ]
    print_table(("When", "Action", "Subject", "Reason"), rows)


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
    tournament, case = Tournament(server, id), None
    if scenario:
        case = load_settings(None, id=id, game=game or tournament.info().game, scenario=scenario).scenario
    say(progress(tournament.control("pair-again", swap=swap, scenario=case, game=game)))


@app.command()
def add_time(id: Id, minutes: float, server: ServerOption = DEFAULT_SERVER) -> None:
    """Give the current round more minutes."""
    left = Tournament(server, id).control("add-time", minutes=minutes).seconds_left or 0
    say(f"The round has {left // 60:.0f}:{left % 60:02.0f} left.")


@app.command()
def open_debrief(id: Id, server: ServerOption = DEFAULT_SERVER) -> None:
    """Call time, and show the class the debrief so far. The next round needs another case."""
    Tournament(server, id).control("open-debrief")
    say(f"The class can see it at {http_url(server)}/tournaments/{id}/debrief")


@app.command()
def call_time(id: Id, server: ServerOption = DEFAULT_SERVER) -> None:
    """End the round's matches with no deal."""
    say(progress(Tournament(server, id).control("call-time")))


@app.command()
def seat_latecomers(id: Id, server: ServerOption = DEFAULT_SERVER) -> None:
    """Pair those who have had no seat in this round."""
    say(progress(Tournament(server, id).control("seat-latecomers")))


@app.command()
def replace(id: Id, name: str, reason: Reason = "", server: ServerOption = DEFAULT_SERVER) -> None:
    """Leave someone out of the rounds. Their partner starts afresh with a house bot."""
    info = Tournament(server, id).control("replace", name=name, reason=reason)
    say(f"{name} is left out from now on. {progress(info)}")


@app.command()
def bring_back(id: Id, name: str, reason: Reason = "", server: ServerOption = DEFAULT_SERVER) -> None:
    """Pair someone who was left out again."""
    Tournament(server, id).control("bring-back", name=name, reason=reason)
    say(f"{name} is paired again from the next round.")


@app.command()
def publish(id: Id, server: ServerOption = DEFAULT_SERVER) -> None:
    """Show a finished lesson's case, names and results to anyone."""
    Tournament(server, id).control("publish")
    say(f"{id} is public.")
