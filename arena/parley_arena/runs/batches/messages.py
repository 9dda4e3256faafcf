"""What a run and its batch processes say to each other."""

from msgspec import Struct

from parley_protocol.bots import BotTraits
from parley_protocol.errors import ErrorCode
from parley_server.referee.matches.log import MatchLog, Play, Ticket
from parley_server.referee.state import TournamentState


class Setup(Struct):
    """All that a process needs to play any match of one game of a run."""

    version: str
    state: TournamentState
    specs: dict[str, str]
    """By name."""
    objects: dict[str, bytes]
    """The other entrants, pickled."""
    rule_set: bytes | None
    """Pickled, if it was given as an object."""
    game_files: list[str]
    folder: str
    search_path: list[str]
    files: dict[str, bytes | None] | None
    """By absolute path, for a process that may be on another machine. None if only its name is sent."""
    start_seconds: float | None
    """For loading one entrant. With None, neither that nor a move has a clock."""
    raise_errors: bool


class Batch(Struct):
    """With no matches, it only has the entrants loaded."""

    setup: Setup
    matches: list[tuple[Ticket, list[Play]]] = []
    """Each with the moves that an earlier run made in it."""


class Report(Struct):
    """A match of the batch that has no log here is left for the run's own referee."""

    logs: list[MatchLog] = []
    traits: dict[str, BotTraits] = {}
    most_processes: int = 0
    """That the entrants may play in at once."""
    busy_seconds: float = 0
    lost_seconds: float = 0
    """Spent on matches that were left, or by bots that waited for something."""
    trouble: str | None = None
    """Why matches were left."""
    stopped: str | None = None
    """The reason that a bot gave with `StopPlaying`."""
    refusal: tuple[ErrorCode, str] | None = None
