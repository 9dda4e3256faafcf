"""A bot. The annotation on `view` is how the SDK knows what to decode."""

from parley_bazaar.game import TOP_PRICE, Bid, View


def trader(view: View) -> Bid:
    """Plays bazaar, moving evenly from its dream price to its limit."""
    dream = TOP_PRICE if view.seat == "seller" else 0
    return Bid(round(dream + (view.limit - dream) * len(view.prices) / (view.turns - 1)))
