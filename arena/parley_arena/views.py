"""A view for a bot's unit test."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from parley_arena.settings import load_settings, rulebook_of
from parley_protocol import RuleSet
from parley_protocol.errors import Refusal
from parley_protocol.match import MatchState
from parley_protocol.narration import retyped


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
