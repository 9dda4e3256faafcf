"""What a tournament is, apart from its matches. `TournamentState` is a stored format."""

import hashlib
import hmac
import secrets
from collections.abc import Sequence
from functools import cached_property
from math import inf
from random import Random
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from parley_protocol import Format, Seat
from parley_protocol.errors import Refusal
from parley_protocol.game import AnyGame
from parley_protocol.names import house_name, is_tournament_id
from parley_protocol.plugins import Plugins
from parley_protocol.scenario_sets import scenarios_in
from parley_protocol.tournaments import AuditEntry, Kind, Settings, Status
from parley_protocol.uploads import Trial
from parley_server.referee.matches.log import Lineup
from parley_server.referee.scheduling.formats import Exhibition

EVERYONE = "*"
RANKING_VERSION = 2


class StoredUpload(Struct):
    key: str
    """Of its file and its logs in the store."""
    filename: str
    size: int
    submitted_at: float
    trial: Trial | None = None


class HostedProgram(Struct):
    sha256: str | None
    """Of what was handed in. Null for a file of the host's own."""
    upload: StoredUpload | None = None
    """Null for a program that the host already has."""


class Round(Struct):
    first_match: int
    lineups: list[Lineup]
    """All that were seated in it, whether or not they got to play."""


class TournamentState(Struct, kw_only=True):
    settings: Settings
    """With every rule filled in, so that a later change of defaults can't alter this tournament."""
    kind: Kind
    secret: str
    created_at: float
    fillers: dict[str, str]
    guest_seat: str | None = None
    """In practice, the one seat that the guest asked for."""
    status: Status = "open"
    entrants: dict[str, str] = {}
    """Each entrant's role, in order of entry."""
    disqualified: list[str] = []
    finalists: list[str] = []
    muted: list[str] = []
    prompted: dict[str, str] = {}
    """The entrants that the host's worker plays, each with the key of its stored prompt."""
    programs: dict[str, HostedProgram] = {}
    """The entrants whose programs the host runs. Whatever runs them also keeps their clocks."""
    voided: dict[int, str] = {}
    """The matches that the host voided after they ended. The audit log has the host's reasons."""
    audit: list[AuditEntry] = []
    started_at: float | None = None
    finished_at: float | None = None
    later_secrets: list[tuple[int, str]] = []
    """Each with the number of its first match. Play that goes on once a secret is out needs a new one."""
    secrets_published: int = 0
    """How many were out when play last reopened."""
    ranking_version: int = 1
    """Set at the start, so that no upgrade changes standings. 1 has no minimum, and cuts ties by name."""
    rounds: list[Round] = []
    """Of a format that plays in rounds."""
    sitting_out: list[str] = []
    """Entrants that the host has left out of the rounds to come."""

    @property
    def secret_hash(self) -> str:
        return hash_secret(self.secret)

    @property
    def active_entrants(self) -> dict[str, str]:
        return {name: role for name, role in self.entrants.items() if name not in self.disqualified}

    @property
    def hides_scores(self) -> bool:
        """A deal and its scores give away values that classmates are still playing with."""
        return self.settings.people and self.settings.scenario is not None and self.status != "finished"

    def is_hosted(self, name: str) -> bool:
        """The host plays for this name, so the referee never times it out."""
        return name in self.prompted or name in self.programs

    def is_awaited(self, name: str) -> bool:
        """Its matches wait for the host, however long. An upload that cannot start is absent instead."""
        upload = self.upload_of(name)
        return upload.trial.verdict != "cannot start" if upload and upload.trial else self.is_hosted(name)

    def upload_of(self, name: str) -> StoredUpload | None:
        return self.programs[name].upload if name in self.programs else None

    def is_muted(self, name: str) -> bool:
        return name in self.muted or EVERYONE in self.muted

    def renew_secret(self, first_match: int) -> None:
        seed = self.settings.seed
        seeded = hash_secret(f"seed {seed}, secret {len(self.later_secrets) + 1}")
        self.later_secrets.append((first_match, secrets.token_hex(32) if seed is None else seeded))


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Rulebook:
    """A tournament's settings, resolved against the installed plugins."""

    def __init__(self, state: TournamentState, plugins: Plugins) -> None:
        settings = state.settings
        rule_set = plugins.games.load(settings.game)
        self.tournament = settings.id
        self.game = rule_set.game
        self.config = rule_set.configure(settings.rules)
        self.roles = dict(self.game.seats(self.config))
        self.seats: tuple[Seat, ...] = tuple(self.roles)
        self.format: Format = (
            plugins.formats.load(settings.format)
            if state.kind == "tournament"
            else Exhibition(state.guest_seat)
        )
        self.move_decoder = msgspec.json.Decoder(self.game.move_type)
        self.scenario_decoder = msgspec.json.Decoder(self.game.scenario_type)
        self._state = state

    @cached_property
    def fixed_scenarios(self) -> list[Any]:
        """In the order in which every lineup plays them. Empty where each match draws its own."""
        scenarios = _fixed_scenarios(self.game, self._state.settings.scenario)
        self._rng(("order of scenarios",), match=-1).shuffle(scenarios)
        return scenarios

    def order_rng(self, played: int) -> Random:
        """For the order of play. In a blind tournament it must not repeat itself after a restart."""
        purpose = ("schedule", played) if self._state.settings.blind else ("schedule",)
        return self._rng(purpose, match=inf)

    def seating_seed(self, lineups_so_far: int) -> int:
        return self._rng(("seating", lineups_so_far), match=-1).getrandbits(128)

    def scenario(self, stage: int, lineup: Sequence[str], repeat: int, match: int = 0) -> Any:
        """Depends on who plays, so the order of play can't change anyone's luck. `match` picks the secret."""
        rng = self._rng((stage, lineup, repeat), match)
        if not (fixed := self.fixed_scenarios):
            return self.game.deal(self.config, rng)
        return self.game.deal_fixed(self.config, fixed[repeat % len(fixed)], rng)

    def _rng(self, purpose: tuple[Any, ...], match: float) -> Random:
        secret = self._state.secret
        for first_match, later in self._state.later_secrets:
            if match >= first_match:
                secret = later
        return Random(int.from_bytes(hmac.digest(secret.encode(), msgspec.json.encode(purpose), "sha256")))


def _fixed_scenarios(game: AnyGame, setting: Any) -> list[Any]:
    return [msgspec.convert(scenario, game.scenario_type) for scenario in scenarios_in(setting)]


def _adopted(game: AnyGame, config: Any, setting: Any) -> Any:
    """A tournament has one config, so it must fit every scenario of a set."""
    try:
        first, *others = [game.adopt(config, scenario) for scenario in _fixed_scenarios(game, setting)]
    except (ValueError, msgspec.ValidationError) as error:
        raise Refusal("bad_message", f"scenario: {error}") from None
    if any(other != first for other in others):
        raise Refusal("bad_message", "scenario: these need different rules, so they can't be played as a set")
    return first


def _check_rounds(settings: Settings, rulebook: Rulebook) -> None:
    if not rulebook.format.in_rounds:
        if settings.hold_open:
            raise Refusal("bad_message", "hold_open needs a format that plays in rounds, such as pairs")
    elif settings.finalists:
        raise Refusal("bad_message", f"{settings.format} plays in rounds, so it has no final")
    elif (count := len(rulebook.fixed_scenarios)) > 1:
        raise Refusal("bad_message", f"scenario: {settings.format} plays one scenario, and these are {count}")
    elif len(rulebook.seats) != 2:
        raise Refusal("bad_message", f"{settings.format} needs a game with two seats")


def new_state(settings: Settings, kind: Kind, plugins: Plugins, secret: str, wall: float) -> TournamentState:
    """A new tournament's state. Whatever can't be played is refused here, not in mid-event."""
    if not is_tournament_id(settings.id):
        raise Refusal("bad_message", "an id is 1 to 64 letters, digits, - or _, and starts with neither sign")
    if settings.seed is not None:
        secret = hash_secret(f"seed {settings.seed}")
    rule_set = plugins.games.load(settings.game)
    config = rule_set.configure(settings.rules)
    if settings.scenario is None:
        settings = replace(settings, scenario=msgspec.to_builtins(rule_set.game.own_scenario(config)))
    if settings.scenario is not None:
        config = _adopted(rule_set.game, config, settings.scenario)
    state = TournamentState(
        settings=replace(settings, rules=msgspec.to_builtins(config)),
        kind=kind,
        secret=secret,
        created_at=wall,
        fillers={role: house_name(bot) for role, bot in rule_set.house.items()},
        audit=[AuditEntry(wall, "create")],
    )
    rulebook = Rulebook(state, plugins)
    try:
        rulebook.game.start(rulebook.config, rulebook.scenario(0, (), 0))
    except ValueError as error:
        raise Refusal("bad_message", f"rules: {error}") from None
    if settings.finalists == 1 or (settings.finalists and rulebook.format.endless):
        raise Refusal("bad_message", "a final needs two or more finalists, and a format that ends by itself")
    _check_rounds(settings, rulebook)
    for bot in settings.house:
        plugins.bots.require(bot)
        role = next((role for role, filler in rule_set.house.items() if filler == bot), None)
        state.entrants[house_name(bot)] = role or rulebook.roles[rulebook.seats[0]]
    return state
