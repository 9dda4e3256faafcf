"""Imagined opponents in a haggle. Their points are the reverse of mine, so only their limit is unknown."""

import numpy as np

from parley_bots.strategist.bargain.opponents import Opponents
from parley_bots.strategist.bargain.points import spread_over
from parley_bots.strategist.bargain.record import Record, worths
from parley_bots.strategist.bargain.settings import Settings
from parley_bots.strategist.board import Floats, Indices

_DRAWS = 8_192
_SURPRISE = 0.02
"""The weight left to a schedule by a move that doesn't fit it."""


def imagine_hagglers(
    record: Record, turns: Indices, settings: Settings, chance: np.random.Generator
) -> Opponents:
    """Each goes from its opening to a limit at its own pace, and is weighed by the moves so far."""
    view = record.view
    shares = (view.max_worth - record.my_points[0]) / record.span
    asked, offered = worths([shares], record.received.deals), worths([shares], record.sent.deals)
    opening = asked[0] if len(asked) else 1
    break_even = (view.max_worth - view.reserve) / record.span
    limits = np.minimum(break_even - chance.normal(settings.room, settings.room_spread, _DRAWS), opening)
    patience = np.exp(chance.normal(0.5, 1.2, _DRAWS))

    def demands(at: Indices) -> Floats:
        """[turn, draw]"""
        times = at[:, None] // 2 / max(view.rounds - 1, 1)
        scheduled: Floats = opening - (opening - limits) * times**patience
        return scheduled

    misses = (asked[:, None] - demands(record.received.turns)) / settings.haggling_error
    fit = (np.exp(-(misses**2) / 2) + _SURPRISE).prod(axis=0)
    fit *= np.where(
        offered[:, None] > demands(record.sent.turns + 1) + settings.haggling_error, _SURPRISE, 1
    ).prod(axis=0)
    kept = spread_over(fit, settings.opponents, chance)

    thresholds = np.minimum(demands(turns)[:, kept], asked.min(initial=1))
    thresholds += chance.normal(0, settings.haggling_error, len(kept))
    last_offers = np.maximum(view.max_worth - thresholds[-1] * record.span, view.reserve)
    at_the_end = view.discount * (last_offers if view.seat == "B" else np.full(len(kept), view.reserve))
    return Opponents([shares[None]], np.zeros(len(kept), int), thresholds.astype(np.float32), at_the_end)
