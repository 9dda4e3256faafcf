"""Parts for building a bot: what to aim for, what to claim and when to accept.

A share is a fraction of the most that I could get, which in `bargain` is counted from my reserve. No part
lists every deal, so all are quick with any number of items or issues.
"""

from collections.abc import Iterable, Mapping
from itertools import islice, pairwise
from math import ceil, floor
from typing import Any, NamedTuple, overload

from parley_bots.deals import mildest_deal
from parley_bots.opponent import FrequencyModel
from parley_protocol import bargain
from parley_protocol.bargain import BargainMove, BargainView, Deal
from parley_protocol.split import Bundle, SplitMove, SplitView, accept, propose, reject

View = SplitView | BargainView
Move = SplitMove | BargainMove

# Keeps 0.1 + 0.2 from missing a share that 0.3 would meet.
_ROUNDING = 1e-12
# A function of the view has no memory, so it reads only this many moves at each end of a long `bargain`.
_MOVES_READ = 40


class Lot(NamedTuple):
    """Some or all of one item."""

    item: str
    size: int
    claims: int = 0
    """How many of the other seat's proposals asked for these."""


def points_for(view: View, share: float) -> float:
    """A share of 1 is my best deal. In `bargain`, 0 is my reserve, or my worst deal if that is better."""
    if isinstance(view, BargainView):
        least = max(view.reserve, view.min_worth)
        return max(least + (view.max_worth - least) * (share - _ROUNDING), view.reserve)
    return view.max_worth * (share - _ROUNDING)


def is_haggle(view: View) -> bool:
    """There is one issue, which runs from a profit to a loss, as in `price`. Nothing can be traded."""
    return isinstance(view, BargainView) and len(view.issues) == 1 and view.min_worth < 0 < view.max_worth


def is_offered(view: View, share: float) -> bool:
    """There is an offer that I may accept, and it gives me at least this share."""
    return view.offer is not None and view.offer_worth >= points_for(view, share)


def progress(view: View) -> float:
    """From 0 in the first round to 1 in the first that may be the last."""
    horizon = view.rounds
    if isinstance(view, SplitView) and view.rules.end_chance:
        horizon = min(view.rules.end_from_round, view.rounds)
    return 1 if view.round >= horizon else (view.round - 1) / (horizon - 1)


def their_concession(view: View) -> float:
    """The share by which their best offer to me improves on their first."""
    if isinstance(view, BargainView):
        opening = (e.deal for e in view.history[:_MOVES_READ] if e.deal and e.seat != view.seat)
        offers = [view.worth(deal) for deal in (*islice(opening, 1), *_their_recent_offers(view))]
        span = view.max_worth - points_for(view, 0)
    else:
        offers, span = [view.worth(view.rest(claim)) for claim in view.their_claims], view.max_worth
    return (max(offers) - offers[0]) / span if offers and span > 0 else 0


def most_valuable_first(view: SplitView, bundle: Mapping[str, int]) -> list[Lot]:
    return sorted((Lot(*lot) for lot in bundle.items()), key=lambda lot: -view.values[lot.item])


def least_claimed_first(view: SplitView) -> list[Lot]:
    """The pool, by how often they asked for it. If they always ask for 1 hat of 3, 2 were never claimed."""
    claims = view.their_claims
    lots = []
    for item, count in view.pool.items():
        levels = [count, *sorted([claim[item] for claim in claims], reverse=True), 0]
        lots += [
            Lot(item, high - low, times) for times, (high, low) in enumerate(pairwise(levels)) if high > low
        ]
    return sorted(lots, key=lambda lot: (lot.claims, -view.values[lot.item]))


def cheapest_first(view: SplitView) -> list[Lot]:
    """The pool, starting with what I value little and they keep asking for."""
    return sorted(least_claimed_first(view), key=lambda lot: view.values[lot.item] / (1 + lot.claims))


def top_up(view: SplitView, start: Mapping[str, int], lots: Iterable[Lot], share: float) -> Bundle:
    """Add from `lots`, in order, until `start` reaches the share. Failing that, shed what is unwanted."""
    keep = {item: start.get(item, 0) for item in view.pool}
    missing = points_for(view, share) - view.worth(keep)
    for item, size, _ in lots:
        if missing > 0 and (value := view.values[item]) > 0:
            added = min(size, view.pool[item] - keep[item], ceil(missing / value))
            keep[item] += added
            missing -= added * value
    if missing > 0:
        for item, size, _ in reversed(most_valuable_first(view, keep)):
            if missing > 0 and (value := view.values[item]) < 0:
                shed = min(size, ceil(missing / -value))
                keep[item] -= shed
                missing += shed * value
    return keep


def give_up(view: SplitView, lots: Iterable[Lot], share: float) -> Bundle:
    """From all that I want, give up `lots` in order, as far as that leaves me the share."""
    keep = view.wanted
    spare = view.max_worth - points_for(view, share)
    for item, size, _ in lots:
        if 0 < (value := view.values[item]) <= spare:
            given = min(size, keep[item], floor(spare / value))
            keep[item] -= given
            spare -= given * value
    return keep


def beats_waiting(view: SplitView, hoped_for: Mapping[str, int]) -> bool:
    """The offer is as good as holding out for `hoped_for`, given that the match may end with this move."""
    risk = view.end_chance if view.seat == "B" else 0
    waiting = risk * view.no_deal + (1 - risk) * view.score(hoped_for)
    return view.offer is not None and view.score(view.offer) >= waiting


@overload
def hold_out_for(view: SplitView, share: float) -> SplitMove: ...
@overload
def hold_out_for(view: BargainView, share: float) -> BargainMove: ...
def hold_out_for(view: View, share: float) -> Move:
    """A whole move: take an offer that is good enough, or else ask for the share in the mildest way."""
    if isinstance(view, BargainView):
        return _hold_out_in_bargain(view, share)
    keep = give_up(view, cheapest_first(view), share)
    if is_offered(view, share) or beats_waiting(view, keep):
        return accept("That works for me.")
    if not view.can_be_answered:
        return reject("I'm better off without a deal.")
    return propose(keep, _remark(view, keep, next(reversed(view.my_claims), None)))


def leave(view: BargainView) -> BargainMove:
    """Go without a deal. A discount makes a reserve worth most now, unless it is a loss."""
    move = bargain.reject if view.reserve < 0 and view.discount < 1 else bargain.walk_away
    return move("Then there is no deal.")


def _hold_out_in_bargain(view: BargainView, share: float) -> BargainMove:
    if view.max_worth < view.reserve:
        return leave(view)
    if not view.can_be_answered:
        beats_no_deal = _beats(view, None, 1) and _beats(view, None, view.time)
        return bargain.accept("That works for me.") if beats_no_deal else leave(view)
    model = FrequencyModel(view.issues)
    for offer in _their_recent_offers(view):
        model.observe(offer)
    deal = mildest_deal(view, points_for(view, share), model.points)
    answered_at = view.time if view.seat == "A" else view.round / view.rounds
    if is_offered(view, share) or (view.offer_worth >= view.reserve and _beats(view, deal, answered_at)):
        return bargain.accept("That works for me.")
    return bargain.propose(deal, _remark(view, deal, view.my_last_offer))


def _beats(view: BargainView, deal: Deal | None, time: float) -> bool:
    """There is an offer, and it is as good as having `deal`, or none, at that time."""
    later = bargain.discounted(view.worth(deal), view.discount, time)
    return view.offer is not None and view.score(view.offer) >= later


def _their_recent_offers(view: BargainView) -> list[Deal]:
    return list(view.their_offers_since(len(view.history) - _MOVES_READ))


def _remark(view: View, asked: dict[str, Any], earlier: dict[str, Any] | None) -> str:
    if view.is_last_turn:
        return "This is my final offer."
    if earlier is None:
        return "Here is where I start."
    if asked == earlier:
        return "My offer stands."
    return "I can come down a little." if view.worth(asked) < view.worth(earlier) else "How about this?"
