"""Putting new code in a seat of a saved match, to see where it would have played otherwise."""

from typing import Any

import msgspec

from parley_arena.entrants.entrant import Entrant, Questioner
from parley_arena.entrants.luck import seed_of_repeat
from parley_arena.results.match import Match
from parley_protocol import IllegalMove
from parley_protocol.errors import Refusal
from parley_protocol.match import MatchState
from parley_protocol.names import name_key
from parley_protocol.narration import retyped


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


async def first_difference(saved: Match, entrant: Entrant, seat: str) -> list[str]:
    """In lines. It stops there, since the saved replies answer the saved move. Messages are not compared."""
    record, results, header = saved.record, saved.results, saved.results.header
    (game, _), moves_made = results.rules, 0
    questioner = Questioner(entrant, game, results.info.settings.move_seconds)
    varies = header.fixed_scenario and header.run and header.run.luck_varies
    seed = seed_of_repeat(results.seed_of(record.seats[seat]), record.repeat if varies else 0)
    played = zip(record.turns, saved.moves, saved.positions(), strict=False)
    for number, (turn, sent, match) in enumerate(played):
        if turn.seat != seat:
            continue
        moves_made += 1
        view, move = game.view(match.state, seat), retyped(sent, game.move_type)
        returned = await questioner.ask(view, record.id, number, seat, record.seats, seed)
        try:
            if _do_the_same(match, seat, move, new := questioner.legal_move(returned, view)):
                continue
            now = _json(new)
        except IllegalMove as objection:
            now = f"{returned!r}, which is illegal: {objection}"
        fault = f" (the referee's move; fault: {turn.fault})" if turn.fault else ""
        return [
            f"The moves first differ at turn {number}, which is its move {moves_made}.",
            f"Its view: {_json(view)}",
            f"Saved:    {_json(move)}{fault}",
            f"Now:      {now}",
        ]
    same = f"No difference: it makes the same moves, {moves_made} in all."
    return [same if moves_made else "That seat never moved."]


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def _do_the_same(match: MatchState, seat: str, *moves: Any) -> bool:
    """Two spellings of a move, such as with and without a count of 0, lead to the same state."""
    first, second = map(match.game.mute, moves)
    if first == second or len(match.phase) > 1:
        return bool(first == second)
    return bool(match.game.step(match.state, {seat: first}) == match.game.step(match.state, {seat: second}))
