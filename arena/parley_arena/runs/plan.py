"""A plan: who plays whom, in which games and on which scenarios."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from parley_arena.entrants.loader import Given, ProcessOptions
from parley_arena.entrants.models import ModelOptions
from parley_arena.entrants.own_files import code_hash
from parley_arena.entrants.specs import Spec
from parley_arena.runs.settings import merged_settings, rulebook_of
from parley_arena.runs.study import Study
from parley_protocol import RuleSet
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Settings
from parley_server.referee.scheduling.formats import COMPARISON

USUAL_MATCHES, USUAL_GAMES_TO_COMPARE = 10, 20
HARNESS_GAME, HARNESS_RULE_SET = "split", "overtime"
# The other settings are about who enters and how they are paired, which a comparison decides.
_SETTINGS_OF_A_COMPARISON = (
    *("id", "game", "rules", "scenario", "matches_per_pair", "seed"),
    *("move_seconds", "bank_seconds", "blind", "prompt_length"),
)


@dataclass
class PlannedGame:
    name: str
    """Tells it from the plan's other games."""
    settings: Settings
    has_own_clock: bool
    """The user set the time for a move, so a model among the entrants doesn't raise it."""
    code: str | None
    """A hash of the game's own file, if it is not installed."""


class Plan:
    def __init__(
        self,
        entrants: Iterable[tuple[str | None, Given]],
        against: Iterable[Given] | None,
        *,
        config: Path | None,
        games: Sequence[str | RuleSet],
        flags: Mapping[str, Any],
        usual_matches: int,
        models: ModelOptions,
        processes: ProcessOptions,
    ) -> None:
        """What is given beats the study's file, `config`. `flags` are settings; None leaves one as it is."""
        study = Study(config)
        listed = study.entrants + (study.against if against is None else [])
        if not (chosen := list(entrants) or [(None, name) for name in listed]):
            raise Refusal("bad_setting", "name the bots, or list them in a study's file as [entrants.NAME]")
        defaults: dict[str, Any] = {"id": "local", "matches_per_pair": usual_matches}
        if models.harness:
            defaults["game"] = HARNESS_RULE_SET
        wanted: Sequence[str | RuleSet | None] = games or list(study.games) or [None]
        planned = (_planned(game, study, defaults, flags, against is not None) for game in wanted)
        self.games = list({game.name: game for game in planned}.values())
        for number, game in enumerate(self.games, 1):
            _require_playable(game.settings, models.harness)
            if len(self.games) > 1:
                game.settings = replace(game.settings, id=f"{game.settings.id}-{number}")
        self.entrants = [(name, study.resolved(given)) for name, given in chosen]
        """Each with its name, if the user chose one."""
        self.against = None if against is None else list(map(study.resolved, list(against) or study.against))
        """With None, the entrants play each other. Otherwise each plays these, or else the usual opponent."""
        self.models = models
        self.processes = processes
        models.prompt_length = models.prompt_length or self.games[0].settings.prompt_length


def _require_playable(settings: Settings, is_harness: bool) -> None:
    rulebook = rulebook_of(settings)
    if settings.hold_open or rulebook.format.endless:
        what = "with hold_open, a tournament" if settings.hold_open else f"a {settings.format}"
        raise Refusal("bad_setting", f"{what} never ends by itself; host it with parley serve")
    if is_harness and rulebook.game.name != HARNESS_GAME:
        raise Refusal(
            "bad_setting", f"the harness plays only {HARNESS_GAME} games, and {settings.game} is not one"
        )


def _planned(
    game: str | RuleSet | None,
    study: Study,
    defaults: Mapping[str, Any],
    flags: Mapping[str, Any],
    is_comparison: bool,
) -> PlannedGame:
    listed = game if isinstance(game, str) and game in study.games else None
    in_file = study.games[listed] if listed else study.shared
    settings = merged_settings(in_file, study.path, defaults, {**flags, "game": None if listed else game})
    if is_comparison:
        settings = Settings(
            format=COMPARISON, **{name: getattr(settings, name) for name in _SETTINGS_OF_A_COMPARISON}
        )
    source = str(in_file.get("game") if listed or game is None else game)
    return PlannedGame(
        listed or settings.game,
        settings,
        has_own_clock=flags.get("move_seconds") is not None or "move_seconds" in in_file,
        code=code_hash(Spec(source, {})) if ".py:" in source else None,
    )
