"""Who may enter a tournament and who has, as its host and its entrants see it."""

from typing import Literal

from msgspec import Struct

from parley_protocol.hosted import Upload
from parley_protocol.tournaments import Standing, Status

Listing = Literal["listed", "revoked", "unlisted"]
Obstacle = Literal[
    "no worker",
    "no calls left",
    "model failing",
    "old token",
    "on trial",
    "loses turns",
    "cannot start",
]
"""The last three are about an upload's trial."""


class IssuedToken(Struct):
    name: str
    token: str
    columns: dict[str, str]


class Handout(Struct, kw_only=True):
    """New tokens. The server keeps only their hashes, so it shows them this once."""

    issued: list[IssuedToken]
    csv: str
    """`issued` as a file for a spreadsheet or a mail merge."""
    kept: list[str] = []
    """Names that were on the roster already. Their tokens are as they were."""
    omitted: list[str] = []
    """Names that the file left out. They stay on the roster until they are revoked."""
    displaced: list[str] = []
    """Names that somebody had claimed with a token of their own, which no longer works."""
    notices: list[str] = []
    """What was assumed about the file or left out of it, for the host to check."""


class RosterPreview(Struct):
    """What an upload of a file would read."""

    rows: dict[str, dict[str, str]]
    """Each name's other columns."""
    new: list[str]
    """The names that would get tokens."""
    notices: list[str]


class Attendee(Struct, kw_only=True):
    name: str
    roster: Listing
    joined: bool
    connected: bool
    ready: bool
    """It would play if it were dealt a match now."""
    obstacle: Obstacle | None = None
    """What keeps it from being ready, other than its own bot."""
    prompted: bool
    """The host's worker plays it, so `connected` is the worker's."""
    uploaded: bool = False
    """The host's worker runs its program, which is ready once it has passed its trial match."""
    upload: Upload | None = None
    disqualified: bool
    playing: int
    """Its matches in play, in any tournament."""
    columns: dict[str, str] = {}
    """The roster's other columns, for the host only."""


class Attendance(Struct):
    """The roster in its own order, then the entrants that are not on it."""

    columns: list[str]
    entrants: list[Attendee]


class Me(Struct):
    name: str
    roster: str | None
    """The tournament for which this token was issued; null if the entrant chose the token."""


class MyStatus(Attendee, kw_only=True):
    tournament: str
    status: Status
    standing: Standing | None
    may_submit: bool = False
    """A prompt or an upload would be accepted now, if the tournament takes that kind."""
    versions: list[Upload] = []
    """All that they handed in to a ladder, oldest first."""
