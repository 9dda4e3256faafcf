"""The game, the format and the scenarios that a tournament's settings mean."""

import hmac
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import inf
from random import Random
from typing import Any

import msgspec

from parley_protocol import Field, Format, Seat
from parley_protocol.game import AnyGame
from parley_protocol.plugins import Plugins
from parley_protocol.scenario_sets import scenarios_in
from parley_server.referee.scheduling.formats import COMPARISON, LOCAL_FORMATS, Exhibition, without_names
from parley_server.referee.state import Case, TournamentState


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
        self.format: Format = Exhibition(state.guest_seat)
        if state.kind == "tournament":
            self.format = LOCAL_FORMATS.get(settings.format) or plugins.formats.load(settings.format)
        self.move_decoder = msgspec.json.Decoder(self.game.move_type)
        self.scenario_decoder = msgspec.json.Decoder(self.game.scenario_type)
        self.state = state

    @cached_property
    def fixed_scenarios(self) -> list[Any]:
        """In the order in which every lineup plays them. Empty where each match draws its own."""
        scenarios = typed_scenarios(self.game, self.state.settings.scenario)
        self._rng(("order of scenarios",), match=-1).shuffle(scenarios)
        return scenarios

    def field(self, names: Iterable[str], **more: Any) -> Field:
        """What a format is shown of these entrants."""
        state = self.state
        return Field(
            state.settings, self.roles, {name: state.entrants[name] for name in names}, state.fillers, **more
        )

    def case_at(self, match: float) -> Case | None:
        return next((case for case in reversed(self.state.cases) if case.first_match <= match), None)

    def config_at(self, match: float) -> Any:
        """A lesson's later case may have other rules than its first."""
        return self._config_of(self.case_at(match))

    def opening_views(self, case: Case | None) -> list[Any] | None:
        """What each seat is told of a fixed case, which is the same whatever its file was called."""
        game, config = self.game, self._config_of(case)
        if not (fixed := typed_scenarios(game, (case or self.state.settings).scenario)):
            return None
        opening = game.start(config, game.deal_fixed(config, fixed[0], Random(0)))
        return [game.view(opening, seat) for seat in self.seats]

    def _config_of(self, case: Case | None) -> Any:
        return msgspec.convert(case.rules, self.game.config_type) if case else self.config

    def order_rng(self, played: int) -> Random:
        """For the order of play. In a blind tournament it must not repeat itself after a restart."""
        purpose = ("schedule", played) if self.state.settings.blind else ("schedule",)
        return self._rng(purpose, match=inf)

    def seating_seed(self, lineups_so_far: int) -> int:
        return self._rng(("seating", lineups_so_far), match=-1).getrandbits(128)

    def scenario(self, stage: int, lineup: Sequence[str], repeat: int, match: int = 0) -> Any:
        """Depends on who plays, so the order of play can't change anyone's luck. `match` picks the secret."""
        state = self.state
        if case := self.case_at(match):
            config, rng = self.config_at(match), self._rng(("case", case.first_match), case.first_match)
            if case.scenario is None:
                return self.game.deal(config, rng)
            return self.game.deal_fixed(config, typed_scenarios(self.game, case.scenario)[0], rng)
        if state.settings.format == COMPARISON:
            lineup = without_names(lineup, state.settings.challengers)
        rng = self._rng((stage, lineup, repeat), match)
        if not (fixed := self.fixed_scenarios):
            return self.game.deal(self.config, rng)
        return self.game.deal_fixed(self.config, fixed[repeat % len(fixed)], rng)

    def _rng(self, purpose: tuple[Any, ...], match: float) -> Random:
        secret = self.state.secret
        for first_match, later in self.state.later_secrets:
            if match >= first_match:
                secret = later
        return Random(int.from_bytes(hmac.digest(secret.encode(), msgspec.json.encode(purpose), "sha256")))


def typed_scenarios(game: AnyGame, setting: Any) -> list[Any]:
    return [msgspec.convert(scenario, game.scenario_type) for scenario in scenarios_in(setting)]
