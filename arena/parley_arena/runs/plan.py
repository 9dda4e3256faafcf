"""Setting a trial up: its settings, the strategies to try, and their opponents."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from parley_arena.entrants.loader import Loader
from parley_arena.entrants.models import BASELINE, MODEL_MOVE_SECONDS, ModelOptions
from parley_arena.entrants.specs import AnyEntrant, Entrant, is_prompt, with_distinct_names
from parley_arena.entrants.traits import traits_of
from parley_arena.results import conversion as harness
from parley_arena.runs.settings import load_settings, rulebook_of
from parley_arena.runs.study import specs_from
from parley_arena.workbench.seating import OPPONENT, USER, check_seating, opposing_role, role_of, seats_for
from parley_bots.prompted import PromptedBot
from parley_protocol.errors import Refusal
from parley_protocol.match import MatchState
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings
from parley_server.referee.state import Rulebook

_ANY_GAME_OPPONENT = "random"
_DRAWS_TO_TELL = 20

# The rest of a tournament's file is about who enters and how they are paired, which a trial decides.
_SETTINGS_THAT_APPLY = (
    "game",
    "rules",
    "scenario",
    "matches_per_pair",
    "move_seconds",
    "bank_seconds",
    "blind",
    "prompt_length",
    "seed",
)


@dataclass(frozen=True)
class Trial:
    """All that runs must share for their scores to be comparable."""

    settings: Settings
    """`matches_per_pair` is the number of games against each opponent."""
    rulebook: Rulebook
    subjects: list[AnyEntrant]
    opponents: list[AnyEntrant]
    specs: list[str]
    """Of the subjects and then the opponents."""

    @property
    def fixed_scenarios(self) -> int:
        """How many scenarios the games go through; 0 if each draws its own."""
        if given := self.rulebook.fixed_scenarios:
            return len(given)
        # A rule set may bring one scenario of its own, as a case does.
        first, *others = (self.rulebook.scenario(0, [USER], repeat) for repeat in range(_DRAWS_TO_TELL))
        return int(all(other == first for other in others))

    def seeded(self, seed: int) -> "Trial":
        """With this seed, unless it was given one."""
        if self.settings.seed is not None:
            return self
        settings = replace(self.settings, seed=seed)
        return dataclasses.replace(self, settings=settings, rulebook=rulebook_of(settings))

    def opening_prompt(self, subject: AnyEntrant) -> tuple[str, str, dict[str, Any]]:
        """The system instruction, question and schema of a first turn. Default moves lead up to it."""
        if not isinstance(bot := subject.bot, PromptedBot):
            raise Refusal("bad_setting", f"{subject.name} is not a prompt, so it has none to show")
        rulebook, game = self.rulebook, self.rulebook.game
        taken = seats_for(subject.traits.role or "", rulebook.roles)[0]
        lineup = [USER if seat == taken else OPPONENT for seat in rulebook.seats]
        match = MatchState(game, rulebook.config, rulebook.scenario(0, lineup, 0))
        for seat, view in match.turns():
            if seat == taken:
                break
            match.apply(seat, game.default(view))
        dialogue = bot.dialogue(game, game.view(match.state, taken), taken)
        return dialogue.system_instruction(bot.strategy), dialogue.question(), dialogue.schema


def set_up(
    specs: Sequence[str],
    against: Sequence[str],
    loader: Loader,
    config: Path | None,
    usual_games: int,
    **flags: Any,
) -> Trial:
    """`flags` are those of `load_settings`. Whatever can't be played is refused here, before any call."""
    models = loader.models
    specs, against = specs_from(config, specs), specs_from(config, against) if against else []
    defaults: dict[str, Any] = {"id": "workbench", "matches_per_pair": usual_games}
    if any(map(is_prompt, (*specs, *against))):
        defaults["move_seconds"] = MODEL_MOVE_SECONDS
    if models.harness:
        defaults["game"] = harness.RULE_SET
    given = load_settings(config, defaults, **flags)
    settings = Settings(id="workbench", **{name: getattr(given, name) for name in _SETTINGS_THAT_APPLY})
    rulebook, house = rulebook_of(settings), Plugins().games.load(settings.game).house
    if models.harness and rulebook.game.name != harness.GAME:
        raise Refusal(
            "bad_setting", f"the harness plays only {harness.GAME} games, and {settings.game} is not one"
        )
    models.prompt_length = models.prompt_length or settings.prompt_length

    def load(spec: str, usual_role: str) -> AnyEntrant:
        entrant = loader.load(spec, settings)
        return _as_role(entrant, role_of(entrant, house, usual_role))

    subjects = [load(spec, rulebook.roles[rulebook.seats[0]]) for spec in specs]
    if len(roles := {str(subject.traits.role) for subject in subjects}) > 1:
        raise Refusal("bad_setting", f"the roles {' and '.join(sorted(roles))} are scored apart; compare one")
    role = opposing_role(roles.pop(), rulebook.roles)
    baseline = _baseline_for(subjects, models, rulebook)
    if against or baseline:
        against = against or [BASELINE]
        opponents = [
            _as_role(baseline, role) if baseline and spec == BASELINE else load(spec, role)
            for spec in against
        ]
    else:
        against = [house.get(role, _ANY_GAME_OPPONENT)]
        opponents = [_as_role(load(against[0], role), role)]
    for opponent in opponents:
        check_seating(subjects[0], opponent, rulebook.roles, house)
    named = with_distinct_names([*subjects, *opponents])
    return Trial(settings, rulebook, named[: len(specs)], named[len(specs) :], [*specs, *against])


def _baseline_for(
    subjects: Sequence[AnyEntrant], models: ModelOptions, rulebook: Rulebook
) -> AnyEntrant | None:
    """The prompts' model with no strategy. If they differ in their model, none is a fair opponent."""
    used = {subject.bot.model.settings for subject in subjects if isinstance(subject.bot, PromptedBot)}
    if len(used) != 1:
        return None
    bot = models.bot_on(used.pop(), "", rulebook.config)
    return Entrant(BASELINE, bot, traits_of(bot, Plugins()))


def _as_role(entrant: AnyEntrant, role: str) -> AnyEntrant:
    return dataclasses.replace(entrant, traits=replace(entrant.traits, role=role))
