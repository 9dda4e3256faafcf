"""The classic heuristic bots. `parley plugins` shows the first line of each docstring."""

from random import Random
from typing import Any

from parley_bots.games import installed_game
from parley_bots.parts import (
    Lot,
    hold_out_for,
    is_offered,
    least_claimed_first,
    most_valuable_first,
    progress,
    their_concession,
    top_up,
)
from parley_protocol.narration import retyped
from parley_protocol.split import Bundle
from parley_sdk import SplitMove, SplitView, Turn, accept, propose, reject

_LOWEST_SHARE = 0.5
_GOODWILL = 0.2
_CHANCE_TO_ACCEPT = 0.2
_OVER_TWO_THIRDS = 2 / 3 + 1e-11


def thirds(view: SplitView) -> SplitMove:
    """Holds out for two thirds, and settles for one third at the very end."""
    if is_offered(view, 2 / 3):
        return accept("That works for me.")
    if not view.can_be_answered:
        if is_offered(view, 1 / 3):
            return accept("Less than I hoped for, but I'll take it.")
        return reject("Too little. I'd rather take the penalty.")
    if view.offer is None and not view.my_claims:
        return propose(view.wanted, "I'll start with everything I want.")
    if view.is_last_turn:
        keep = top_up(view, {}, least_claimed_first(view), 2 / 3)
        return propose(keep, "My final offer, built from what you asked for least.")
    if view.offer is None:
        return propose(view.my_claims[-1], "My offer stands.")
    theirs = most_valuable_first(view, view.rest(view.offer))
    return propose(top_up(view, view.offer, theirs, 2 / 3), "I need more than you left me.")


def linear(view: SplitView) -> SplitMove:
    """Concedes evenly over the rounds, down to half."""
    return _concede(view, progress(view))


def boulware(view: SplitView) -> SplitMove:
    """Barely moves until the deadline is near, then drops to half."""
    return _concede(view, progress(view) ** 4)


def conceder(view: SplitView) -> SplitMove:
    """Gives most of its ground at once, and ends at half."""
    return _concede(view, progress(view) ** (1 / 4))


def _concede(view: SplitView, extent: float) -> SplitMove:
    return hold_out_for(view, 1 - (1 - _LOWEST_SHARE) * extent)


def tit_for_tat(view: SplitView) -> SplitMove:
    """Concedes as much as its opponent has, plus a little to get things moving."""
    conceded = their_concession(view) + _GOODWILL * progress(view)
    return hold_out_for(view, max(1 - conceded, _LOWEST_SHARE))


def hardliner(view: SplitView) -> SplitMove:
    """Demands everything it values, and never gives way."""
    if is_offered(view, 1):
        return accept("That is what I asked for.")
    if not view.can_be_answered:
        return reject("Then there is no deal.")
    return propose(view.wanted, "Take it or leave it.")


def random(view: Any, turn: Turn) -> Any:
    """Repeats a random claim and accepts by chance; in other games, makes any legal move."""
    if not isinstance(view, SplitView):
        game = installed_game(turn.game)
        return game.sample(retyped(view, game.view_type), turn.rng)
    claims = view.my_claims
    if view.offer is not None:
        if view.is_last_turn:
            return accept("Any deal beats none.")
        if claims and turn.rng.random() < _CHANCE_TO_ACCEPT:
            return accept("Why not.")
    if not view.can_be_answered:
        return reject("There is nothing to accept.")
    if claims:
        return propose(claims[-1], "Same again.")
    return propose(_random_claim(view, turn.rng), "How about this?")


def _random_claim(view: SplitView, rng: Random) -> Bundle:
    wanted = view.wanted
    start = {item: rng.randint(0, count) for item, count in wanted.items()}
    lots = [Lot(*lot) for lot in wanted.items()]
    rng.shuffle(lots)
    return top_up(view, start, lots, _OVER_TWO_THIRDS)
