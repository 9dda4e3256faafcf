"""Matches played straight on the rules, with no referee, so that thousands take seconds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from random import Random
from typing import Any

from parley_games.split import SPLIT
from parley_games.split.state import SplitState
from parley_protocol.match import MatchState
from parley_protocol.split import SplitRules
from parley_sdk import SplitMove, SplitView, Turn

Bot = Callable[[SplitView, Turn], SplitMove]
Family = Callable[[Random], Bot]
"""Draws one bot, with parameters of its own, from a kind of strategy."""


@dataclass(frozen=True)
class Bout:
    """A finished match, from the side of the bot being measured."""

    state: SplitState
    seat: str
    score: float


def play_out(match: MatchState, bots: Mapping[str, Callable[[Any, Turn], Any]], seed: str) -> MatchState:
    def choose(view: Any, seat: str) -> Any:
        number = len(view.history)
        turn = Turn(seed, number, match.game.name, seat, inf, seed=f"{seed} {number}".encode())
        return bots[seat](view, turn)

    return match.play_out(choose)


def play(rules: SplitRules, bots: dict[str, Bot], seed: str) -> SplitState:
    state: SplitState = play_out(MatchState(SPLIT, rules, SPLIT.deal(rules, Random(seed))), bots, seed).state
    return state


def spar(
    bot: Bot, families: Sequence[Family], rules: SplitRules, matches: int, seed: str, seats: str = "BA"
) -> Iterator[Bout]:
    """Every bot meets the same opponents on the same scenarios for a seed, so their scores pair up."""
    for number in range(matches):
        pairing, place = divmod(number, len(seats))
        seat, other = "AB" if seats[place] == "A" else "BA"
        opponent = families[pairing % len(families)](Random(f"{seed} opponent {number}"))
        state = play(rules, {seat: bot, other: opponent}, f"{seed} {number}")
        outcome = SPLIT.outcome(state)
        assert outcome is not None
        yield Bout(state, seat, outcome.scores[seat])
