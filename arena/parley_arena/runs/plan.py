"""A plan: who plays whom, in which games and on which scenarios."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from parley_arena.entrants.loader import Given, ProcessOptions
from parley_arena.entrants.models import ModelOptions
from parley_arena.entrants.own_files import code_hash
from parley_arena.entrants.specs import Spec
from parley_arena.runs.settings import merged_settings, require_an_end, rulebook_of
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


@dataclass(frozen=True)
class PlannedGame:
    name: str
    """Tells it from the plan's other games."""
    settings: Settings
    has_own_clock: bool
    """The user set the time for a move, so a model among the entrants doesn't raise it."""
    code: str | None
    """A hash of the game's own file, if it is not installed."""


@dataclass(frozen=True)
class Plan:
    games: Sequence[PlannedGame]
    entrants: Sequence[tuple[str | None, Given]]
    """Each with its name, if the user chose one."""
    against: Sequence[Given] | None
    """With None, the entrants play each other. Otherwise each plays these, or else the usual opponent."""
    models: ModelOptions
    processes: ProcessOptions
    raise_errors: bool = False
    jobs: int | None = None
    """The most batches that are played at once. With None, one here, or as many as the executor takes."""
    executor: Executor | None = None


def make_plan(
    entrants: Iterable[tuple[str | None, Given]],
    against: Iterable[Given] | None,
    *,
    config: Path | None,
    games: Sequence[str | RuleSet],
    flags: Mapping[str, Any],
    usual_matches: int,
    models: ModelOptions,
    processes: ProcessOptions,
    raise_errors: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Plan:
    """What is given beats the study's file, `config`. `flags` are settings; None leaves one as it is."""
    if jobs is not None and jobs < 1:
        raise Refusal("bad_setting", f"jobs is a number of processes, 1 or more, and not {jobs}")
    study, chosen = Study(config), list(entrants)
    if not chosen:
        listed = study.entrants + (study.against if against is None else [])
        chosen = [(None, name) for name in listed]
    if not chosen:
        raise Refusal("bad_setting", "name the bots, or list them in a study's file as [entrants.NAME]")

    def resolved(given: Given) -> Given:
        return study.spec_of(given) if isinstance(given, str) else given

    defaults: dict[str, Any] = {"id": "local", "matches_per_pair": usual_matches}
    if models.harness:
        defaults["game"] = HARNESS_RULE_SET
    wanted: Sequence[str | RuleSet | None] = games or list(study.games) or [None]
    planned = [_planned(game, study, defaults, flags, is_comparison=against is not None) for game in wanted]
    planned = list({game.name: game for game in planned}.values())
    for game in planned:
        rulebook = rulebook_of(game.settings)
        require_an_end(game.settings, rulebook)
        if models.harness and rulebook.game.name != HARNESS_GAME:
            raise Refusal(
                "bad_setting",
                f"the harness plays only {HARNESS_GAME} games, and {game.settings.game} is not one",
            )
    if len(planned) > 1:
        planned = [
            dataclasses.replace(game, settings=replace(game.settings, id=f"{game.settings.id}-{number}"))
            for number, game in enumerate(planned, 1)
        ]
    models.prompt_length = models.prompt_length or planned[0].settings.prompt_length
    return Plan(
        planned,
        [(name, resolved(given)) for name, given in chosen],
        None if against is None else [resolved(given) for given in list(against) or study.against],
        models,
        processes,
        raise_errors,
        jobs,
        executor,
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
