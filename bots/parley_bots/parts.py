"""Parts for building a bot: what to aim for, what to claim and when to accept.

`is_offered`, `progress`, `their_concession` and `hold_out_for` take a view of `split` or of `bargain`; the
rest are for `split`. A share is a fraction of the most that I could get, which in `bargain` is counted from
my reserve. No part lists every deal, so all are quick with any number of items or issues.
"""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from math import ceil, floor
from typing import NamedTuple, overload

from parley_bots import bargaining
from parley_bots.remarks import remark
from parley_protocol.bargain import BargainMove, BargainView
from parley_protocol.split import Bundle
from parley_sdk import SplitMove, SplitView, accept, propose, reject

View = SplitView | BargainView
Move = SplitMove | BargainMove

# Keeps 0.1 + 0.2 from missing a share that 0.3 would meet.
_ROUNDING = 1e-12


class Lot(NamedTuple):
    """Some or all of one item."""

    item: str
    size: int
    claims: int = 0
    """How many of the other seat's proposals asked for these."""


def is_offered(view: View, share: float) -> bool:
    """There is an offer that I may accept, and it gives me at least this share."""
    return view.offer is not None and view.offer_worth >= _points(view, share)


def progress(view: View) -> float:
    """From 0 in the first round to 1 in the first that may be the last."""
    horizon = view.rounds
    if isinstance(view, SplitView) and view.rules.end_chance:
        horizon = min(view.rules.end_from_round, view.rounds)
    return 1 if view.round >= horizon else (view.round - 1) / (horizon - 1)


def their_concession(view: View) -> float:
    """The share by which their best offer to me improves on their first."""
    if isinstance(view, BargainView):
        return bargaining.their_concession(view)
    offers = [view.worth(view.rest(claim)) for claim in view.their_claims]
    return (max(offers) - offers[0]) / view.max_worth if offers and view.max_worth else 0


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
    missing = _points(view, share) - view.worth(keep)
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
    spare = view.max_worth - _points(view, share)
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
        return bargaining.hold_out_for(view, share)
    keep = give_up(view, cheapest_first(view), share)
    if is_offered(view, share) or beats_waiting(view, keep):
        return accept("That works for me.")
    if not view.can_be_answered:
        return reject("I'm better off without a deal.")
    return propose(keep, remark(view, keep, next(reversed(view.my_claims), None)))


def _points(view: View, share: float) -> float:
    if isinstance(view, BargainView):
        return bargaining.points_for(view, share)
    return view.max_worth * (share - _ROUNDING)
