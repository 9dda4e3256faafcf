"""`strategist`: the house bot that infers the other seat's values and plays the endgame."""

import numpy as np

from parley_bots.strategist.board import Board
from parley_sdk import SplitMove, SplitView, Turn, accept, propose, reject


def strategist(view: SplitView, turn: Turn) -> SplitMove:
    if not view.can_be_answered:
        turn.note = "My last decision: anything better than no deal will do."
        return accept() if view.offer and view.score(view.offer) > view.no_deal else reject()
    board = Board(view, turn.rng)
    theirs = board.their_shares
    belief = np.ones(len(theirs))
    for claim in view.their_claims[-8:]:
        appetite = np.exp(5 * theirs)
        belief *= appetite[:, board.row(view.rest(claim))] / appetite.sum(axis=1) + 1e-3
    belief /= belief.sum()
    progress = 1 if view.end_chance else (view.round - 1) / (view.rounds - 1)
    needed, fallback = (0.15, board.no_deal) if view.is_last_turn else (0.8 - 0.3 * progress, 0.6)
    fallback += view.end_chance * (board.no_deal - fallback)
    chances = (belief[:, None] / (1 + np.exp((needed - theirs).clip(-2, 2) / 0.07))).sum(axis=0)
    gains = fallback + chances * (board.my_shares - fallback)
    floor = 0 if view.end_chance else 0.95 - 0.3 * progress
    best = int(np.where(board.my_shares >= floor, gains, -np.inf).argmax())
    turn.note = f"My best proposal has a {chances[best]:.0%} chance of being accepted."
    if view.offer and board.my_shares[board.row(view.offer)] >= max(floor, gains[best]):
        return accept()
    return propose(board.bundle(best))
