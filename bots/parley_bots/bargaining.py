"""How the shared parts work in `bargain`. `parley_bots.parts` is the way in."""

from itertools import islice

from parley_bots.deals import mildest_deal
from parley_bots.opponent import FrequencyModel
from parley_bots.remarks import remark
from parley_protocol.bargain import (
    BargainMove,
    BargainView,
    Deal,
    accept,
    discounted,
    propose,
    reject,
    walk_away,
)

# A function of the view has no memory, so it reads only this many moves at each end of a long match.
_MOVES_READ = 40
_ROUNDING = 1e-12


def points_for(view: BargainView, share: float) -> float:
    """A share of 0 is my reserve, or my worst deal if that is better. A share of 1 is my best deal."""
    least = max(view.reserve, view.min_worth)
    return max(least + (view.max_worth - least) * (share - _ROUNDING), view.reserve)


def is_haggle(view: BargainView) -> bool:
    """There is one issue, which runs from a profit to a loss, as in `price`. Nothing can be traded."""
    return len(view.issues) == 1 and view.min_worth < 0 < view.max_worth


def their_concession(view: BargainView) -> float:
    opening = (entry.deal for entry in view.history[:_MOVES_READ] if entry.deal and entry.seat != view.seat)
    worths = [view.worth(deal) for deal in (*islice(opening, 1), *_their_recent_offers(view))]
    span = view.max_worth - points_for(view, 0)
    return (max(worths) - worths[0]) / span if worths and span > 0 else 0


def hold_out_for(view: BargainView, share: float) -> BargainMove:
    if view.max_worth < view.reserve:
        return leave(view)
    if not view.can_be_answered:
        return (
            accept("That works for me.")
            if _beats(view, None, 1) and _beats(view, None, view.time)
            else leave(view)
        )
    model = FrequencyModel(view.issues)
    for offer in _their_recent_offers(view):
        model.observe(offer)
    least = points_for(view, share)
    deal = mildest_deal(view, least, model.points)
    answered_at = view.time if view.seat == "A" else view.round / view.rounds
    if view.offer and (
        view.offer_worth >= least or (view.offer_worth >= view.reserve and _beats(view, deal, answered_at))
    ):
        return accept("That works for me.")
    return propose(deal, remark(view, deal, view.my_last_offer))


def leave(view: BargainView) -> BargainMove:
    """Go without a deal. A discount makes a reserve worth most now, unless it is a loss."""
    move = reject if view.reserve < 0 and view.discount < 1 else walk_away
    return move("Then there is no deal.")


def _beats(view: BargainView, deal: Deal | None, time: float) -> bool:
    """There is an offer, and it is as good as having `deal`, or none, at that time."""
    return view.offer is not None and view.score(view.offer) >= discounted(
        view.worth(deal), view.discount, time
    )


def _their_recent_offers(view: BargainView) -> list[Deal]:
    return list(view.their_offers_since(len(view.history) - _MOVES_READ))
