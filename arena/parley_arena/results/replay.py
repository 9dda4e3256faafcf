"""Putting new code in a seat of a saved match, to see where it would have played otherwise."""

from dataclasses import dataclass
from typing import Any

import msgspec

from parley_arena.asking import Asker
from parley_arena.entrants.specs import Entrant
from parley_arena.results.files import SavedMatch
from parley_protocol import IllegalMove
from parley_protocol.errors import Refusal
from parley_protocol.match import MatchState
from parley_protocol.names import name_key
from parley_protocol.narration import retyped
from parley_server.referee.state import Rulebook


@dataclass(frozen=True)
class Difference:
    turn: int
    view: Any
    saved: Any
    new: Any
    """As the bot returned it, if it was illegal."""
    objection: str | None


@dataclass(frozen=True)
class Comparison:
    seat: str
    same_moves: int
    """Those before the first difference. What a move says is not compared."""
    difference: Difference | None


def seats_to_try(saved: SavedMatch, name: str, wanted: str | None) -> list[str]:
    """The seat or the player that is `wanted`; else the seat that this name had; else every seat."""
    seats = saved.record.seats
    if wanted in seats:
        return [wanted]
    held = [seat for seat, player in seats.items() if name_key(player) == name_key(wanted or name)]
    if wanted and not held:
        lineup = ", ".join(f"{seat} ({player})" for seat, player in seats.items())
        raise Refusal("not_found", f"{saved.record.id} has no seat {wanted!r}, only {lineup}")
    return held or list(seats)


async def compare(saved: SavedMatch, rulebook: Rulebook, entrant: Entrant, seat: str) -> Comparison:
    """It stops at the first difference, since the saved replies answer the saved move."""
    game, record, same = rulebook.game, saved.record, 0
    asker = Asker(entrant.bot, game, saved.settings.move_seconds)
    try:
        match = MatchState(game, rulebook.config, retyped(record.scenario, game.scenario_type))
        moves = [retyped(move, game.move_type) for move in saved.moves]
        turns = list(zip(record.turns, moves, strict=True))
    except (ValueError, msgspec.ValidationError) as error:
        raise Refusal("bad_file", f"{record.id} is not a whole match of {game.name}: {error}") from None
    for number, (turn, move) in enumerate(turns):
        if turn.seat == seat:
            view = game.view(match.state, seat)
            returned = asker.ask(view, record.id, number, seat, record.seats, saved.settings.seed)
            returned = await returned if asker.player.is_async else returned
            try:
                new = asker.legal_move(returned, view)
            except IllegalMove as objection:
                return Comparison(seat, same, Difference(number, view, move, returned, str(objection)))
            if not _do_the_same(match, seat, move, new):
                return Comparison(seat, same, Difference(number, view, move, new, None))
            same += 1
        match.apply(turn.seat, move)
    return Comparison(seat, same, None)


def _do_the_same(match: MatchState, seat: str, *moves: Any) -> bool:
    """Two spellings of a move, such as with and without a count of 0, lead to the same state."""
    first, second = map(match.game.mute, moves)
    if first == second or len(match.phase) > 1:
        return bool(first == second)
    return bool(match.game.step(match.state, {seat: first}) == match.game.step(match.state, {seat: second}))
