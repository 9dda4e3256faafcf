"""The bot itself: believe, plan, and say why."""

from typing import overload

from parley_bots.strategist.bargain.bot import bargain_move
from parley_bots.strategist.bargain.opponents import Settings
from parley_bots.strategist.belief import Belief, Styles
from parley_bots.strategist.board import Board
from parley_bots.strategist.planner import Outlook, Planner
from parley_protocol.bargain import BargainMove, BargainView
from parley_protocol.narration import retyped
from parley_sdk import SplitMove, SplitView, Turn, accept, propose, reject

_ITEMS_IN_A_NOTE = 6


@overload
def strategist(view: SplitView, turn: Turn) -> SplitMove: ...
@overload
def strategist(view: BargainView, turn: Turn) -> BargainMove: ...
def strategist(view: SplitView | BargainView, turn: Turn) -> SplitMove | BargainMove:
    """Infers its opponent's values and style, and looks ahead to the deadline."""
    # A bot that hands its turn on gets `bargain` as a plain dict, unless it annotates its view.
    view = retyped(view, BargainView) if isinstance(view, dict) else view
    if isinstance(view, BargainView):
        return bargain_move(view, turn, Settings())
    return split_move(view, turn, Outlook())


def split_move(view: SplitView, turn: Turn, outlook: Outlook, styles: Styles | None = None) -> SplitMove:
    if not view.can_be_answered:
        move, turn.note = _last_decision(view)
        return move
    belief = Belief(Board(view, turn.rng), styles)
    move, reason = _decide(view, belief, outlook)
    dearest = sorted(belief.expected_values.items(), key=lambda pair: -pair[1])[:_ITEMS_IN_A_NOTE]
    values = ", ".join(f"{item} {value:.1f}" for item, value in dearest)
    turn.note = f"I think their values are about: {values}. {reason}"
    return move


def _decide(view: SplitView, belief: Belief, outlook: Outlook) -> tuple[SplitMove, str]:
    board, plan = belief.board, Planner(belief, outlook).best()
    worth = max(plan.worth, board.no_deal)
    prospect = f"about {board.as_score(worth):.2f}"
    if view.offer is not None and board.my_shares[board.row(view.offer)] >= worth:
        return accept(), f"I accept {view.score(view.offer):.2f}, since going on is worth {prospect}."
    if board.my_shares[plan.row] < board.no_deal:
        return reject(), "No proposal that they might take beats no deal."
    keep, theirs = board.bundle(plan.row), belief.expected_shares[plan.row]
    reason = (
        f"I ask for {view.score(keep):.2f}, which leaves them about {theirs:.0%}"
        f" and has a {plan.chance:.0%} chance. Going on is worth {prospect}"
    )
    if view.offer is not None:
        reason += f", against {view.score(view.offer):.2f} for accepting"
    return propose(keep), f"{reason}."


def _last_decision(view: SplitView) -> tuple[SplitMove, str]:
    if view.offer is None:
        return reject(), "This is the last turn, and there is nothing to accept."
    choice = f"This is the last turn: {view.score(view.offer):.2f}, or {view.no_deal:.2f} for no deal."
    return accept() if view.score(view.offer) > view.no_deal else reject(), choice
