"""`play` and `tournament`."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import msgspec

from parley_arena.entrants.models import MODEL_MOVE_SECONDS, ModelOptions
from parley_arena.entrants.specs import Entrant, is_prompt, load_entrant, with_distinct_names
from parley_arena.results.record import Match, Results
from parley_arena.runs.play import InProcessTournament
from parley_arena.runs.settings import load_settings, rulebook_of
from parley_arena.runs.study import specs_from
from parley_protocol import Field, Fixture, Format, RuleSet
from parley_protocol.errors import Refusal
from parley_protocol.match import MatchState
from parley_protocol.names import HOUSE_PREFIX
from parley_protocol.narration import retyped
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings
from parley_sdk import Bot

File = str | PathLike[str]
Bots = Iterable[Bot | File] | Mapping[str, Bot | File]


class _OneMatch(Format):
    summary = "The entrants take the seats in order, and house bots any that are left"

    def fixtures(self, field: Field) -> Iterable[Fixture]:
        names, seats = list(field.entrants), list(field.seats.items())
        empty = [field.fillers.get(role, "") for _, role in seats[len(names) :]]
        if len(names) > len(seats):
            raise ValueError(f"the seats are {', '.join(field.seats)}, and {len(names)} bots were given")
        if not all(empty):
            seat, _ = seats[len(names) + empty.index("")]
            raise ValueError(f"the rule set has no house bot for {seat}; give a bot for it, such as 'random'")
        return [Fixture((*names, *empty), 1)]


def play(
    *bots: Bot | File,
    game: str | RuleSet | None = None,
    rules: Mapping[str, Any] | None = None,
    scenario: File | None = None,
    seed: int | None = None,
    raise_errors: bool = False,
) -> Match:
    """Play one match, with the bots in the seats in order. House bots take any seats that are left.

    With `raise_errors`, a bot's exception or illegal move is raised instead of costing it a turn.
    Bad arguments raise `Refusal`.
    """
    settings = _settings(bots, None, game=game, rules=rules, scenario=scenario, seed=seed, format="one_match")
    plugins = Plugins()
    plugins.formats.add(settings.format, _OneMatch())
    return _play(bots, settings, plugins, raise_errors).matches[0]


def tournament(
    bots: Bots,
    *,
    game: str | RuleSet | None = None,
    rules: Mapping[str, Any] | None = None,
    scenario: File | None = None,
    matches_per_pair: int | None = None,
    format: str | None = None,
    challengers: Sequence[str] | None = None,
    finalists: int | None = None,
    config: File | None = None,
    seed: int | None = None,
    raise_errors: bool = False,
) -> Results:
    """Play a tournament between bots, given in a list or by name. Arguments beat the TOML file `config`."""
    if isinstance(bots, str):
        raise Refusal("bad_setting", f"give the bots in a list, as in [{bots!r}, 'thirds']")
    if not isinstance(bots, Mapping):
        file = Path(config) if config else None
        bots = [specs_from(file, [bot])[0] if isinstance(bot, str) else bot for bot in bots]
    settings = _settings(
        bots.values() if isinstance(bots, Mapping) else bots,
        config,
        game=game,
        rules=rules,
        scenario=scenario,
        matches_per_pair=matches_per_pair,
        format=format,
        challengers=challengers,
        finalists=finalists,
        seed=seed,
    )
    return _play(bots, settings, Plugins(), raise_errors)


def _settings(
    bots: Iterable[Bot | File], config: File | None, scenario: File | None, **given: Any
) -> Settings:
    # Always seeded, so that any result can be played again.
    defaults: dict[str, Any] = {"id": "local", "seed": secrets.randbits(48)}
    if any(isinstance(bot, str | PathLike) and is_prompt(fspath(bot)) for bot in bots):
        defaults["move_seconds"] = MODEL_MOVE_SECONDS
    path = Path(config) if config else None
    return load_settings(
        path, defaults, scenario=Path(scenario) if scenario else None, pace_seconds=0, **given
    )


def _play(bots: Bots, settings: Settings, plugins: Plugins, raise_errors: bool) -> Results:
    models, rulebook = ModelOptions(prompt_length=settings.prompt_length), rulebook_of(settings, plugins)

    def load(bot: Bot | File) -> Entrant:
        return load_entrant(fspath(bot) if isinstance(bot, PathLike) else bot, models, rulebook)

    if isinstance(bots, Mapping):
        entrants = [replace(load(bot), name=name) for name, bot in bots.items()]
    else:
        entrants = [load(bot) for bot in bots]
    return InProcessTournament(settings, plugins, models, raise_errors).play(
        with_distinct_names(entrants), house=lambda name: load(name.removeprefix(HOUSE_PREFIX))
    )


def view(
    game: str | RuleSet | None = None,
    *,
    after: Iterable[Any] = (),
    rules: Mapping[str, Any] | None = None,
    scenario: str | PathLike[str] | None = None,
    seed: int = 0,
    **fields: Any,
) -> Any:
    """The view of the seat that is to move `after` these moves, with any of its `fields` replaced.

    With `seat`, it is that seat's view. An illegal move raises `IllegalMove`. Replaced fields are checked
    for their type only.
    """
    given = {"game": game, "rules": rules, "scenario": Path(scenario) if scenario else None, "seed": seed}
    rulebook = rulebook_of(load_settings(None, {"id": "local"}, **given))
    played = rulebook.game
    match = MatchState(played, rulebook.config, rulebook.scenario(0, (), 0))
    for given_move in after:
        seat, seen = _next_turn(match)
        move = retyped(given_move, played.move_type)
        played.check(seen, move)
        match.apply(seat, move)
    seat, seen = _next_turn(match)
    if (wanted := fields.get("seat", seat)) != seat:
        # Replacing the field alone would put one seat's name on another's private values.
        if wanted not in rulebook.seats:
            raise Refusal("bad_setting", f"there is no seat {wanted!r}, only {', '.join(rulebook.seats)}")
        seen = played.view(match.state, wanted)
    shown = msgspec.to_builtins(seen)
    if unknown := fields.keys() - shown.keys():
        raise Refusal("bad_setting", f"the view has no field {min(unknown)!r}, only {', '.join(shown)}")
    return retyped(shown | fields, played.view_type)


def _next_turn(match: MatchState) -> tuple[str, Any]:
    if turn := next(match.turns(), None):
        return turn
    raise Refusal("bad_setting", f"those moves end the match ({match.ending}), so nobody has a turn")
