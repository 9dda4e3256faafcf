"""Tournaments as hosts create them and as everyone sees them."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import force_setattr

from parley_protocol import limits
from parley_protocol.usage import UsageTotal

Status = Literal["open", "running", "paused", "finished"]
Kind = Literal["tournament", "practice", "private"]
"""Only a `tournament` is listed. The others are reached by their unguessable id."""

AuditAction = Literal[
    "create",
    "join",
    "admit",
    "start",
    "pause",
    "resume",
    "end",
    "finish",
    "final",
    "pair again",
    "disqualify",
    "void",
    "mute",
    "unmute",
    "roster",
    "revoke",
    "reissue",
    "remove",
    "prompt",
    "withdraw prompt",
    "cap model calls",
    "upload",
    "withdraw upload",
    "trial",
    "reopen",
    "restore",
    "game changed",
    "call time",
    "seat",
    "replace",
    "bring back",
    "publish",
    "seat late",
    "add time",
    "open debrief",
    "new version",
    "close",
    "move close",
    "unvoid",
]
"""Stored in audit logs, so only ever add to these."""

DEFAULT_RULE_SET = "challenge"
DEFAULT_PROMPT_LENGTH = 2_000

_DAY = 86_400


def seconds_at(text: str) -> float:
    """Since 1970. Raises `ValueError` unless the text is ISO 8601 with an offset."""
    if (moment := datetime.fromisoformat(text)).tzinfo is None:
        raise ValueError(text)
    return moment.timestamp()


class Settings(Struct, frozen=True, kw_only=True):
    """The body of `POST /api/tournaments`, and a tournament's TOML file."""

    id: str
    title: Annotated[str, Meta(max_length=200)] = ""
    game: str = DEFAULT_RULE_SET
    """A rule set."""
    rules: dict[str, Any] = {}
    """Overrides of the rule set's settings."""
    scenario: Any = None
    """In place of fresh draws: one scenario, or `{"scenario_set": […]}` for the matches to go through."""
    format: str = "round_robin"
    """round_robin, gauntlet, ladder, pairs, or a plugin's."""
    matches_per_pair: Annotated[int, Meta(ge=1, le=limits.SCHEDULED_MATCHES)] = 10
    challengers: list[str] = []
    """Of a gauntlet."""
    finalists: Annotated[int, Meta(ge=0, le=limits.ENTRANTS)] = 0
    """Adds a final among this many."""
    min_matches: Annotated[int, Meta(ge=0, le=limits.SCHEDULED_MATCHES)] | None = None
    """The scored matches that a rank takes. Default: 30 in a ladder; after an early end, half the median."""
    house: list[str] = []
    """House bots that enter."""
    move_seconds: Annotated[float, Meta(gt=0, le=_DAY)] = field(default_factory=float)
    """Default: 10. With `people` it is 600, or a day, which is to say no clock, with `round_minutes`."""
    bank_seconds: Annotated[float, Meta(ge=0, le=_DAY)] = 0
    """Extra time that each seat may spread over one match."""
    absent_seconds: Annotated[float, Meta(ge=0, le=7 * _DAY)] | None = None
    """How long to wait for a bot that is gone. Default: three moves, and at least 5 s."""
    pace_seconds: Annotated[float, Meta(ge=0, le=60)] = 0
    """A wait before each turn."""
    concurrency: Annotated[int, Meta(ge=1, le=10_000)] = 1_000
    """The most matches in play at once."""
    closed: bool = False
    """Only names on the roster may join."""
    blind: bool = False
    """Hides names and live matches."""
    prompts: bool = False
    """Entrants may submit a strategy prompt for the host's worker to play."""
    prompt_length: Annotated[int, Meta(ge=1, le=100_000)] = DEFAULT_PROMPT_LENGTH
    """The most characters in a strategy prompt."""
    uploads: bool = False
    """Entrants may upload a program for the host's worker to run."""
    uploads_per_day: Annotated[int, Meta(ge=0, le=1_000)] = 5
    """In a ladder, how often in 24 hours an entrant may replace an upload or a prompt."""
    ladder_matches: Annotated[int, Meta(ge=1, le=limits.SCHEDULED_MATCHES)] = 500
    """In a ladder, the scored matches after which an entry plays only those who need more."""
    closes_at: str | None = None
    """When a ladder ends by itself, in ISO 8601 with an offset."""
    entry_code: Annotated[str, Meta(min_length=1, max_length=200)] | None = None
    """Whoever is not on the roster must sign up with it. Only the host is shown it."""
    names_per_token: Annotated[int, Meta(ge=1, le=limits.ENTRANTS)] = 10
    """How many names one self-chosen token may enter."""
    seed: int | None = None
    """Makes the scenarios repeatable, and guessable: for tests, never for a contest."""
    people: bool = False
    """People may take seats in a browser, at `/join/{id}`."""
    hold_open: bool = False
    """For a format in rounds: entry stays open, and the host can pair again until they end play."""
    round_minutes: Annotated[float, Meta(gt=0, le=_DAY / 60)] | None = None
    """For a format in rounds: after this long, time is called."""

    def __post_init__(self) -> None:
        if not self.move_seconds:
            for_people = _DAY if self.round_minutes else 600
            force_setattr(self, "move_seconds", for_people if self.people else 10)

    @property
    def closing_time(self) -> float | None:
        return None if self.closes_at is None else seconds_at(self.closes_at)

    @property
    def grace_seconds(self) -> float:
        return max(3 * self.move_seconds, 5) if self.absent_seconds is None else self.absent_seconds


class Standing(Struct, kw_only=True):
    rank: int
    name: str
    mean: float | None
    """Corrected for the opponents met, where those differed. Null before the first scored match."""
    plain_mean: float | None = None
    """The average of its scores."""
    low: float | None
    """With `high`, the 95% interval of the mean. Null before the second scored match."""
    high: float | None
    matches: int
    """Matches that count towards the mean."""
    deals: int
    forfeits: int
    faults: int = 0
    deal_rate: float | None = None
    by_seat: dict[str, float] = {}
    role: str = "party"
    """Each role is ranked by itself."""
    tied_with_next: bool = False
    """The gap to the next row is within noise."""
    correction: float = 0
    """`mean` less `plain_mean`."""
    finalist: bool = False
    """If so, the figures are those of the final."""
    qualifying_mean: float | None = None
    without_final_score: bool = False
    """A finalist with no scored match in the final, whose figures are therefore those of the main stage."""
    provisional: bool = False
    """It has too few matches to be ranked, so its `rank` only places it below those that are."""
    matches_to_rank: int = 0
    usage: UsageTotal | None = None
    """What its moves took of a language model, by its own account, in every stage."""
    version: int | None = None
    """In a ladder, the handed-in version whose record this is."""


class Summary(Struct, kw_only=True):
    """A row of `GET /api/tournaments`."""

    id: str
    title: str
    kind: Kind
    game: str
    format: str
    status: Status
    entrant_count: int
    played: int
    scheduled: int
    created_at: float
    has_late_upload: bool = False
    """It is finished, and a latecomer's upload waits for its trial."""


class Secret(Struct):
    """What the scenarios come from, from one match on."""

    first_match: int
    secret_hash: str
    secret: str | None
    """Published when its matches are over."""


class TournamentInfo(Summary, kw_only=True):
    """The reply of `GET /api/tournaments/{id}`."""

    entrants: list[str]
    standings: list[Standing]
    connected: list[str]
    disqualified: list[str]
    live: int
    stage: Literal["main", "final"]
    endless: bool
    settings: Settings
    """Without `scenario` and `seed`, and with every rule filled in."""
    secret_hash: str
    secret: str | None
    """Published when the tournament is over."""
    muted: list[str]
    """Whose messages are hidden; `*` is everyone."""
    started_at: float | None
    finished_at: float | None
    seconds_left: float | None
    """An estimate from the pace so far; with `round_minutes`, what the round has left."""
    warnings: list[str]
    later_secrets: list[Secret] = []
    """One for each time that play reopened after the end, or was restored from a backup."""
    ranking_notes: list[str] = []
    """Sentences that say why the order is not simply that of the means."""
    admits: bool = False
    """The host can admit a new name now."""
    seats: dict[str, str] = {}
    """Each seat's role, in seat order."""
    voided: int = 0
    """How many matches the host voided after they had ended."""
    scores_hidden: bool = False
    """People are playing a fixed scenario, which scores would give away. Only the host gets `standings`."""
    repeats_scenarios: bool = False
    """Its matches are dealt from fixed scenarios."""
    is_ending: bool = False
    """This ladder has closed, and its last matches before the end or the final are in play."""
    awaits_end: bool = False
    """Nothing is left to play. The host must confirm the end, after which nobody can be reinstated."""
    needs_code: bool = False
    closing_time: float | None = None
    """`closes_at`, in seconds since 1970."""
    is_private: bool = False
    """It is a finished lesson, not yet published. Only its students and host get its names and secret."""
    round: int = 0
    """In a format that plays in rounds, the current one, from 1."""
    sitting_out: list[str] = []
    """Who is left out of the rounds to come."""
    debriefed_rounds: int = 0
    """How many rounds the host has opened to the class before the end."""

    @property
    def stays_open(self) -> bool:
        """Entry goes on after the start, and only the host ends play."""
        return self.endless or self.settings.hold_open


class Timeline(Struct):
    """Each entrant's mean after `played[i]` matches."""

    played: list[int] = []
    means: dict[str, list[float | None]] = {}


class HeadToHead(Struct):
    """Row `i`, column `j` is how `names[i]` scored against `names[j]`."""

    names: list[str]
    means: list[list[float | None]]
    matches: list[list[int]]


class OneSidedPair(Struct):
    gainer: str
    giver: str
    stage: int
    deals: int
    lead: float
    """The gainer's mean score less the giver's, in their deals."""
    expected_lead: float
    """From their deals with everyone else."""


class OneSidedPairs(Struct):
    pairs: list[OneSidedPair]


class AuditEntry(Struct, frozen=True):
    at: float
    action: AuditAction
    subject: str = ""
    reason: str = ""


class AuditLog(Struct):
    entries: list[AuditEntry]


class TournamentList(Struct):
    tournaments: list[Summary]
