"""The suite behind `parley check-game`: what every game promises the referee."""

import sys
import traceback
from collections.abc import Callable, Sequence
from typing import Any

from parley_games.conformance import hooks, rules, secrecy
from parley_games.conformance.playthrough import BrokenPromise, Playthrough
from parley_protocol.game import AnyGame

__all__ = ["check_game"]

_PLAYS_OUT = "Random play ends, with a score for every seat"
_CHECKS: dict[str, Callable[[Sequence[Playthrough]], None]] = {
    "The default move and sampled moves are legal": rules.moves_are_legal,
    "Scenarios, views and moves survive JSON": rules.types_survive_json,
    "The narrator, the prompter and the other hooks work": hooks.hooks_work,
    "Replay gives the same result": rules.replay_agrees,
    "No seat's view depends on another's secrets": secrecy.views_keep_secrets,
    "The public view depends on nobody's secrets": secrecy.public_keeps_secrets,
}


def check_game(game: AnyGame, config: Any, *, matches: int = 100, seed: int = 0) -> dict[str, str | None]:
    """Each promise, with how the game broke it, or None. If play itself fails, nothing else is checked."""
    try:
        playthroughs = [Playthrough(game, config, f"{seed}.{number}") for number in range(matches)]
    except Exception as error:
        return {_PLAYS_OUT: _explain(error)}
    verdicts: dict[str, str | None] = {_PLAYS_OUT: None}
    for promise, check in _CHECKS.items():
        try:
            check(playthroughs)
        except Exception as error:
            verdicts[promise] = _explain(error)
        else:
            verdicts[promise] = None
    return verdicts


def _explain(error: Exception) -> str:
    if isinstance(error, BrokenPromise):
        return str(error)
    # The author's own line says more than the place in the standard library that it led to.
    *_, (code, line) = (
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in sys.stdlib_module_names
    )
    return f"{type(error).__name__}: {error} (in {code.co_name}, {code.co_filename}:{line})"
