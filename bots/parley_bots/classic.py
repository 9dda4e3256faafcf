"""The classic heuristic bots. `parley plugins` shows the first line of each docstring."""

from collections.abc import Callable
from functools import wraps
from random import Random
from typing import Any

from parley_bots.parts import (
    Lot,
    Move,
    View,
    hold_out_for,
    is_haggle,
    is_offered,
    least_claimed_first,
    leave,
    most_valuable_first,
    progress,
    their_concession,
    top_up,
)
from parley_protocol import bargain
from parley_protocol.bargain import BargainMove, BargainView
from parley_protocol.narration import retyped
from parley_protocol.plugins import installed_game
from parley_protocol.split import Bundle
from parley_sdk import SplitView, Turn, accept, propose, reject

_GOODWILL = 0.2
_CHANCE_TO_ACCEPT = 0.2
_OVER_TWO_THIRDS = 2 / 3 + 1e-11


def _of_both_games(bot: Callable[[View], Move]) -> Callable[[Any], Any]:
    """Lets another bot hand its turn on, though in `bargain` that one's view may be a plain dict."""

    @wraps(bot)
    def move(view: View | dict[str, Any]) -> Move:
        return bot(retyped(view, BargainView) if isinstance(view, dict) else view)

    return move


@_of_both_games
def thirds(view: View) -> Move:
    """Holds out for two thirds, and settles for one third at the very end."""
    if isinstance(view, BargainView):
        return hold_out_for(view, 2 / 3) if view.can_be_answered else _last_word(view, 1 / 3)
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


@_of_both_games
def linear(view: View) -> Move:
    """Concedes evenly over the rounds, down to half."""
    return _concede(view, progress(view))


@_of_both_games
def boulware(view: View) -> Move:
    """Barely moves until the deadline is near, then drops to half."""
    return _concede(view, progress(view) ** 4)


@_of_both_games
def conceder(view: View) -> Move:
    """Gives most of its ground at once, and ends at half."""
    return _concede(view, progress(view) ** (1 / 4))


def _concede(view: View, extent: float) -> Move:
    return hold_out_for(view, 1 - (1 - _lowest_share(view)) * extent)


def _lowest_share(view: View) -> float:
    """In a haggle, two bots that each kept half would never meet."""
    return 0.05 if is_haggle(view) else 0.5


@_of_both_games
def tit_for_tat(view: View) -> Move:
    """Concedes as much as its opponent has, plus a little to get things moving."""
    conceded = their_concession(view) + _GOODWILL * progress(view)
    return hold_out_for(view, max(1 - conceded, _lowest_share(view)))


@_of_both_games
def hardliner(view: View) -> Move:
    """Demands everything it values, and never gives way."""
    if isinstance(view, BargainView):
        if is_offered(view, 1) or not view.can_be_answered or view.max_worth < view.reserve:
            return _last_word(view, 1)
        return bargain.propose(view.wanted, "Take it or leave it.")
    if is_offered(view, 1):
        return accept("That is what I asked for.")
    if not view.can_be_answered:
        return reject("Then there is no deal.")
    return propose(view.wanted, "Take it or leave it.")


def _last_word(view: BargainView, share: float) -> BargainMove:
    return bargain.accept("I'll take it.") if is_offered(view, share) else leave(view)


def random(view: View | Any, turn: Turn) -> Any:
    """Repeats a random claim and accepts by chance; in other games, makes any legal move."""
    if not isinstance(view, SplitView):
        game = installed_game(turn.game)
        return game.sample(view if type(view) is game.view_type else retyped(view, game.view_type), turn.rng)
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
