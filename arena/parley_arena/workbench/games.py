"""From a finished match to a game of a run."""

from statistics import fmean
from typing import Any

import msgspec

from parley_arena.results.saved_run import Game
from parley_protocol.records import MatchRecord


def game_of(
    record: MatchRecord, moves: list[Any], analysis: Any, *, seat: str, against: str, number: int | None
) -> Game:
    """Efficiency is known if the game's analysis has `pareto_optimal`, or `welfare` and `max_welfare`."""
    scores = record.scores or {}
    theirs = [scores.get(other) for other, name in record.seats.items() if name == against and other != seat]
    counted = [score for score in theirs if score is not None]
    game = Game(
        number=number,
        against=against,
        user_role=seat,
        user_score=scores.get(seat),
        baseline_score=fmean(counted) if counted else None,
        deal_reached=record.ending == "deal",
        match=record,
        moves=moves,
    )
    if game.deal_reached:
        facts = msgspec.to_builtins(analysis)
        match facts:
            case {"pareto_optimal": bool(is_optimal)}:
                game.pareto_optimal = is_optimal
        match facts:
            case {"welfare": int() | float() as welfare, "max_welfare": int() | float() as most} if most > 0:
                game.welfare = welfare / most
    return game
