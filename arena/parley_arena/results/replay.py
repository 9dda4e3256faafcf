"""Putting new code in a seat of a saved match, to see where it would have played otherwise."""

from dataclasses import dataclass
from typing import Any

from parley_arena.entrants.entrant import Entrant, Questioner
from parley_arena.entrants.luck import seed_of_repeat
from parley_arena.results.record import Match
from parley_protocol import IllegalMove
from parley_protocol.errors import Refusal
from parley_protocol.match import MatchState
from parley_protocol.names import name_key
from parley_protocol.narration import retyped
from parley_server.export.lines import Origin


@dataclass(frozen=True)
class Difference:
    turn: int
    view: Any
    saved: Any
    new: Any
    """As plain data, if it was illegal."""
    objection: str | None


def seats_to_try(saved: Match, name: str, wanted: str | None) -> list[str]:
    """The seat or the player that is `wanted`; else the seat that this name had; else every seat."""
    seats = saved.record.seats
    if wanted in seats:
        return [wanted]
    held = [seat for seat, player in seats.items() if name_key(player) == name_key(wanted or name)]
    if wanted and not held:
        lineup = ", ".join(f"{seat} ({player})" for seat, player in seats.items())
        raise Refusal("not_found", f"{saved.record.id} has no seat {wanted!r}, only {lineup}")
    return held or list(seats)


async def first_difference(saved: Match, entrant: Entrant, seat: str) -> Difference | None:
    """It stops there, since the saved replies answer the saved move. What a move says is not compared."""
    record, results, header = saved.record, saved.results, saved.results.header
    game, _ = results.rules_of(record.game)
    questioner = Questioner(entrant, game, results.info.settings.move_seconds)
    own_seed = results.origins.get(record.seats[seat], Origin()).seed
    varies = header.fixed_scenario and header.run and header.run.luck_varies
    seed = seed_of_repeat(results.seed if own_seed is None else own_seed, record.repeat if varies else 0)
    for number, (turn, sent, match) in enumerate(
        zip(record.turns, saved.moves, saved.positions(), strict=False)
    ):
        if turn.seat == seat:
            view, move = game.view(match.state, seat), retyped(sent, game.move_type)
            returned = await questioner.ask(view, record.id, number, seat, record.seats, seed)
            try:
                new = questioner.legal_move(returned, view)
            except IllegalMove as objection:
                return Difference(number, view, move, returned, str(objection))
            if not _do_the_same(match, seat, move, new):
                return Difference(number, view, move, new, None)
    return None


def _do_the_same(match: MatchState, seat: str, *moves: Any) -> bool:
    """Two spellings of a move, such as with and without a count of 0, lead to the same state."""
    first, second = map(match.game.mute, moves)
    if first == second or len(match.phase) > 1:
        return bool(first == second)
    return bool(match.game.step(match.state, {seat: first}) == match.game.step(match.state, {seat: second}))
