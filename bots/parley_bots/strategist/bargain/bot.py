"""A move in `bargain`: open firmly, then plan a whole series of offers, of which only the first is made.

Each offer is meant for the imagined opponents that refuse the ones before it. It must not be so good that
it wins those who would have paid more later. Worths are my points, discounted.
"""

from itertools import islice, takewhile
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from parley_bots.deals import best_first
from parley_bots.parts import hold_out_for, is_haggle, is_offered, leave, points_for
from parley_bots.strategist.bargain.opponents import Opponents, Settings, imagine, imagine_hagglers
from parley_bots.strategist.bargain.record import Record, distinct, worths
from parley_bots.strategist.board import Floats, Indices
from parley_protocol.bargain import BargainMove, BargainView, Deal, accept, propose, walk_away
from parley_sdk import Turn

_NEARLY_ALL = 0.98
_OPENING_DEALS = 32
_LEAST_ROUNDS_PLANNED = 7
_DEAL_DRAWS = 256
_LAST_TURNS = 4
_TURNS_BETWEEN = 4
_PASSES = 3
_ROUNDING = 1e-5
"""Plans are made in single precision."""


class _Plan(NamedTuple):
    deal: Deal
    """What to propose now."""
    share: float
    """What I think it gives them."""
    chance: float
    """That they accept it."""
    worth: float
    """My expected score in the end, whether they do or not."""


def bargain_move(view: BargainView, turn: Turn, settings: Settings) -> BargainMove:
    move, turn.note = _decide(view, settings, np.random.default_rng(turn.rng.getrandbits(64)))
    return move


def _decide(view: BargainView, settings: Settings, chance: np.random.Generator) -> tuple[BargainMove, str]:
    if view.max_worth < view.reserve:
        return leave(view), "No deal is as good as my reserve."
    if not view.can_be_answered:
        return hold_out_for(view, 0), "This is the last turn."
    offered = view.score(view.offer)
    rounds_planned = max(_LEAST_ROUNDS_PLANNED, settings.planned * view.rounds)
    if view.discount == 1 and view.rounds - view.round >= rounds_planned:
        if is_offered(view, _NEARLY_ALL):
            return accept(), f"I accept {offered:.4g}, since waiting can hardly better it."
        return propose(_opening_offer(view, settings)), "Waiting costs me nothing, so I hold firm."
    best = _plan(Record(view), settings, chance)
    prospect = f"going on is worth about {best.worth:.4g}"
    rounding = _ROUNDING * max(abs(view.max_worth), abs(view.min_worth))
    if view.offer and view.offer_worth >= view.reserve and offered >= best.worth - rounding:
        return accept(), f"I accept {offered:.4g}, since {prospect}."
    if view.score(None) > best.worth + rounding:
        return walk_away(), f"I leave with {view.score(None):.4g}, since {prospect}."
    return propose(best.deal), (
        f"I ask for {view.score(best.deal):.4g}, which leaves them about {best.share:.0%}"
        f" and has a {best.chance:.0%} chance; {prospect}."
    )


def _opening_offer(view: BargainView, settings: Settings) -> Deal:
    """My best deals in turn, and then round again.

    An opponent that sees offers improve may hold out for more, so these take no notice of what it wants. They
    vary, since some opponents concede only in answer to a new offer.
    """
    least, place = points_for(view, settings.opening_share), (view.round - 1) % _OPENING_DEALS
    best = islice(best_first(view.points), place + 1)
    deals = list(takewhile(lambda deal: view.worth(deal) >= least, best))
    return deals[place % len(deals)] if deals else view.wanted


def _plan(record: Record, settings: Settings, chance: np.random.Generator) -> _Plan:
    """Only for a proposal that can be answered, and where some deal is as good as my reserve."""
    view, turns = record.view, _their_turns(record.view)
    if is_haggle(view):
        opponents, deals = imagine_hagglers(record, turns, settings, chance), _prices_to_weigh(record)
    else:
        opponents = imagine(record, turns, settings, chance)
        deals = _deals_to_weigh(record, opponents, chance)
    mine, theirs = worths(record.my_points, deals), opponents.shares(deals)
    accepts = (theirs >= opponents.thresholds[..., None]).astype(np.float32)
    discounts = view.discount ** (turns // 2 / view.rounds)
    prizes = discounts[:, None] * mine

    later = _if_refused(accepts, prizes, discounts * view.reserve, opponents.at_the_end)
    # A series fixed now ignores what their next offers will reveal, and so undervalues waiting.
    learning = settings.hope * sqrt(1 - view.round / view.rounds)
    later += learning * np.maximum(_if_known(accepts[1:], prizes[1:]) - later, 0)
    gains = _gains(accepts[0], prizes[0], later, np.ones(len(later))) / len(later)

    # Most offers have next to no chance. Of those that I would not regret, a new one that they like is best.
    is_new = (deals[:, None] != record.sent.deals).any(axis=2).all(axis=1)
    appeal = (theirs.mean(axis=0) + is_new) * (prizes[0] >= later.mean()) + mine / record.span
    best = (gains + settings.goodwill * record.span * appeal).argmax()
    share, taken = float(theirs[:, best].mean()), float(accepts[0, :, best].mean())
    return _Plan(record.deal(deals[best]), share, taken, float(later.mean() + gains[best]))


def _if_refused(accepts: Floats, prizes: Floats, reserves: Floats, at_the_end: Floats | float) -> Floats:
    """[opponent]: what I get from each once it has refused the first offer of a good series.

    `accepts` is [turn, opponent, deal] and `prizes` [turn, deal]. Each pass chooses the offers from the last
    to the first, for those whom the earlier offers of the pass before left at the table.
    """
    turns, opponents, _ = accepts.shape
    present = np.ones((turns, opponents))
    for _ in range(_PASSES):
        later, taken = np.full(opponents, at_the_end), np.zeros_like(present)
        for turn in reversed(range(turns)):
            if turn + 1 < turns and (present[turn] * (reserves[turn + 1] - later)).sum() > 0:
                later = np.full(opponents, reserves[turn + 1])
            if_refused = later
            offer = _gains(accepts[turn], prizes[turn], later, present[turn]).argmax()
            taken[turn] = accepts[turn, :, offer]
            later = np.where(taken[turn], prizes[turn, offer], later)
        present[1:] = (1 - taken[:-1]).cumprod(axis=0)
    return if_refused


def _if_known(accepts: Floats, prizes: Floats) -> Floats:
    """[opponent]: the best deal that I could get from each if I knew all about it."""
    best: Floats = np.where(accepts, prizes.astype(np.float32)[:, None], -inf).max(axis=(0, 2), initial=-inf)
    return best


def _gains(accepts: Floats, prizes: Floats, later: Floats, present: Floats) -> Floats:
    """[deal]: what offering it adds to waiting, summed over the opponents present."""
    takers, forgone = np.einsum("xo,od->xd", np.array([present, present * later], np.float32), accepts)
    gains: Floats = takers * prizes - forgone
    return gains


def _their_turns(view: BargainView) -> Indices:
    """The replies to plan for: the next, the last few, and some between, which a discount may favour."""
    turns = np.arange(len(view.history) + 1, 2 * view.rounds, 2)
    earlier = turns[:-_LAST_TURNS]
    return np.concatenate([earlier[:: len(earlier) // _TURNS_BETWEEN + 1], turns[-_LAST_TURNS:]])


def _prices_to_weigh(record: Record) -> Indices:
    """[deal, issue]: those as good as my reserve, from my best down; an even sample if they are many."""
    (mine,) = record.my_points
    passable = (-mine).argsort()[: (mine >= record.view.reserve).sum()]
    return passable[:: len(passable) // _DEAL_DRAWS + 1, None]


def _deals_to_weigh(record: Record, opponents: Opponents, chance: np.random.Generator) -> Indices:
    """[deal, issue]: my best, their own, and those that are efficient for some guess at their points."""
    guesses = chance.choice(opponents.guesses, _DEAL_DRAWS)
    regard = np.exp(chance.normal(-0.3, 1.2, (_DEAL_DRAWS, 1)))
    boldness, blur = chance.random((2, _DEAL_DRAWS, 1))
    blur = blur * (1 + regard) * 0.1 / len(record.my_points)
    columns = []
    for mine, theirs in zip(record.my_points, opponents.points, strict=True):
        guessed = boldness * theirs[guesses] + (1 - boldness) * theirs.mean(axis=0)
        joint = mine / record.span + regard * guessed + blur * chance.normal(size=guessed.shape)
        columns.append(joint.argmax(axis=1))
    wanted = record.rows([record.view.wanted])
    deals = distinct(np.vstack([wanted, record.received.deals, np.transpose(columns)]))
    passable = worths(record.my_points, deals) >= record.view.reserve
    passable[0] = True
    return deals[passable]
