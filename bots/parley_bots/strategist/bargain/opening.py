"""The firm start of a match in which waiting costs nothing.

An opponent that sees offers improve may hold out for more, so these take no notice of what it wants. They
vary, since some opponents concede only in answer to a new offer.
"""

from itertools import islice, takewhile

from parley_bots.bargaining import points_for
from parley_bots.deals import best_first
from parley_bots.strategist.bargain.settings import Settings
from parley_protocol.bargain import BargainView, Deal

_MOST_DEALS = 32
_LEAST_ROUNDS_PLANNED = 7


def is_opening(view: BargainView, settings: Settings) -> bool:
    planned = max(_LEAST_ROUNDS_PLANNED, settings.planned * view.rounds)
    return view.discount == 1 and view.rounds - view.round >= planned


def opening_offer(view: BargainView, settings: Settings) -> Deal:
    """My best deals in turn, and then round again. Only where the best is as good as my reserve."""
    least, place = points_for(view, settings.opening_share), (view.round - 1) % _MOST_DEALS
    deals = list(
        takewhile(lambda deal: view.worth(deal) >= least, islice(best_first(view.points), place + 1))
    )
    return deals[place % len(deals)] if deals else view.wanted
