"""The gradebook: a row for everyone who was listed or entered, with the roster's columns."""

import re
from collections.abc import Iterable, Iterator

from parley_protocol.helpers.spreadsheets import Cell, set_apart
from parley_protocol.names import is_house, name_key
from parley_protocol.rosters import Attendance, Attendee
from parley_protocol.tournaments import Standing, TournamentInfo
from parley_server.accounts.roster_file import is_from_canvas

_FIGURES = ("rank", "mean", "low", "high", "matches", "deals", "deal_rate", "faults", "forfeits")
_USAGE = ("calls", "input_tokens", "output_tokens", "thought_tokens", "repairs", "cost")
_CANVAS_GRADES = re.compile(r".* \(\d+\)|.*(Current|Final|Override) (Score|Points|Grade|Status).*")
_MOODLE_HEADINGS = {"ID number", "Email address"}


def gradebook(info: TournamentInfo, attendance: Attendance) -> Iterator[list[Cell]]:
    """In the roster's order, so that it lines up with the host's own sheet."""
    figures = list(_FIGURES)
    figures += ["qualifying_mean"] * bool(info.settings.finalists)
    figures += ["plain_mean", "correction"] * any(row.correction for row in info.standings)
    figures += ["role"] * (len({row.role for row in info.standings}) > 1)
    usage = _USAGE if any(row.usage for row in info.standings) else ()
    ours = ["status", *figures, *(f"mean_as_{seat}" for seat in info.seats), *usage]
    has_uploads = any(attendee.upload for attendee in attendance.entrants)
    ours += ["cause"] * has_uploads
    columns, entrants = attendance.columns, attendance.entrants
    if is_canvas := is_from_canvas(columns):
        # Old grades would replace newer ones.
        columns = [each for each in columns if not _CANVAS_GRADES.fullmatch(each)]
    if is_canvas or set(columns) >= _MOODLE_HEADINGS:
        # An import stops at somebody whom the platform doesn't know, such as a house bot.
        entrants = [attendee for attendee in entrants if attendee.columns]

    def with_name(name: str, theirs: Iterable[Cell]) -> list[Cell]:
        # Canvas takes only a file that starts with its own columns.
        return [*theirs, name] if is_canvas else [name, *theirs]

    # An earlier gradebook may be the roster, and its column to grade on must not pass for this one's.
    yield [*with_name("name", set_apart(columns, ["name", "qualifying_mean", *ours])), *ours]

    standings = {name_key(row.name): row for row in info.standings}
    for attendee in entrants:
        row = standings.get(name_key(attendee.name))
        yield [
            *with_name(attendee.name, map(attendee.columns.get, columns)),
            _status(attendee, row),
            *(_figure(row, figure) if row else None for figure in figures),
            *(row.by_seat.get(seat) if row else None for seat in info.seats),
            *(getattr(row.usage, figure) if row and row.usage else None for figure in usage),
            *[_cause(attendee)] * has_uploads,
        ]


def _figure(row: Standing, name: str) -> Cell:
    if name == "rank" and (row.provisional or not row.matches):
        return None
    # So that one column ranks finalists and the rest on the same matches.
    figure: Cell = getattr(row, "mean" if name == "qualifying_mean" and not row.finalist else name)
    return figure


def _cause(attendee: Attendee) -> Cell:
    """Of a failed trial."""
    return attendee.upload.trial.cause if attendee.upload and attendee.upload.trial else None


def _status(attendee: Attendee, row: Standing | None) -> str:
    if attendee.disqualified:
        return "disqualified"
    if row is None:
        return "never joined"
    if is_house(attendee.name):
        return "house bot"
    if attendee.obstacle == "cannot start":
        return "could not start"
    if row.finalist:
        return "finalist"
    if row.matches == row.forfeits:
        return "no match completed"
    return "provisional" if row.provisional else "played"
