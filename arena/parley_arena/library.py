"""The library's ways to play. Each makes a plan, and has it carried out."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import msgspec

from parley_arena.entrants.loader import Given, ProcessOptions
from parley_arena.entrants.models import ModelOptions
from parley_arena.results.match import Match
from parley_arena.results.record import Results
from parley_arena.runs.execution import carry_out
from parley_arena.runs.plan import USUAL_GAMES_TO_COMPARE, USUAL_MATCHES, Plan
from parley_arena.runs.settings import load_settings, rulebook_of
from parley_protocol import RuleSet
from parley_protocol.errors import Refusal
from parley_protocol.match import MatchState
from parley_protocol.narration import retyped
from parley_sdk import Bot
from parley_server.referee.scheduling.formats import ONE_MATCH

File = str | PathLike[str]
Bots = Iterable[Bot | File] | Mapping[str, Bot | File]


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
    flags = {"rules": rules, "scenario": scenario, "seed": seed, "format": ONE_MATCH}
    return _played(bots, None, game, None, flags, raise_errors).matches[0]


def tournament(
    bots: Bots = (),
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
    allow_unsandboxed: bool = False,
    skip_unreadable: bool | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Results:
    """Play everyone against everyone. Bots come in a list or by name. Arguments beat the file `config`.

    With `jobs` or an `executor`, copies of the bots play in other processes.
    """
    flags = {"rules": rules, "scenario": scenario, "seed": seed, "matches_per_pair": matches_per_pair}
    flags["skip_unreadable"] = skip_unreadable
    pairing = {"format": format, "challengers": challengers, "finalists": finalists}
    return _played(bots, None, game, config, flags | pairing, raise_errors, allow_unsandboxed, jobs, executor)


def compare(
    bots: Bots = (),
    *,
    against: Iterable[Bot | File] = (),
    game: str | RuleSet | None = None,
    rules: Mapping[str, Any] | None = None,
    scenario: File | None = None,
    games: int | None = None,
    config: File | None = None,
    seed: int | None = None,
    raise_errors: bool = False,
    allow_unsandboxed: bool = False,
    skip_unreadable: bool | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Results:
    """Play each bot against the same opponents on the same scenarios, in `games` games against each."""
    flags = {"rules": rules, "scenario": scenario, "seed": seed, "matches_per_pair": games}
    flags["skip_unreadable"] = skip_unreadable
    opponents = [given for _, given in _named(against)]
    return _played(bots, opponents, game, config, flags, raise_errors, allow_unsandboxed, jobs, executor)


def _played(
    bots: Bots,
    against: list[Given] | None,
    game: str | RuleSet | None,
    config: File | None,
    flags: dict[str, Any],
    raise_errors: bool,
    allow_unsandboxed: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Results:
    processes = ProcessOptions(
        in_process=True,
        allow_unsandboxed=allow_unsandboxed,
        raise_errors=raise_errors,
        jobs=jobs,
        executor=executor,
    )
    plan = Plan(
        _named(bots),
        against,
        config=Path(config) if config else None,
        games=[game] if game else [],
        flags=flags | {"scenario": flags["scenario"] and Path(flags["scenario"])},
        usual_matches=USUAL_MATCHES if against is None else USUAL_GAMES_TO_COMPARE,
        models=ModelOptions(),
        processes=processes,
    )
    if len(plan.games) > 1:
        names = ", ".join(repr(each.name) for each in plan.games)
        raise Refusal("bad_setting", f"{config} has several games; choose one with game=, from {names}")
    (results,) = carry_out(plan).values()
    return results


def _named(bots: Bots) -> list[tuple[str | None, Given]]:
    if isinstance(bots, str):
        raise Refusal("bad_setting", f"give the bots in a list, as in [{bots!r}, 'thirds']")
    pairs = bots.items() if isinstance(bots, Mapping) else ((None, bot) for bot in bots)
    return [(name, fspath(bot) if isinstance(bot, PathLike) else bot) for name, bot in pairs]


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
