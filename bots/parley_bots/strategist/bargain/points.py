"""Guesses at the other seat's points, drawn from what its offers make likely.

An offer is taken to be exponentially less likely the more it costs its proposer. Points add up over the
issues, so the chance of an offer is a product over them, and each issue can be judged by itself.
"""

from math import lgamma, log

import numpy as np

from parley_bots.strategist.bargain.record import Record, distinct
from parley_bots.strategist.bargain.settings import Settings
from parley_bots.strategist.board import Floats, Indices

_GUESSES = 128
_DRAWS = 192
_ALIGNED = 0.03
"""The prior chance that they rank an issue's options as I do."""
_FIRMNESS = 26
"""The fall in an offer's log odds, from their best deal to their worst."""
_OPENING_FIRMNESS = 50
_ODD_OPENING = 0.003
"""The chance that the opening names an option for no reason."""


def guess_points(record: Record, settings: Settings, chance: np.random.Generator) -> list[Floats]:
    """[guess, option] for each issue. In every guess their best deal is worth 1, and their worst 0."""
    offers, points = distinct(record.received.deals), []
    novelty = np.arange(1, len(offers) + 1) ** -settings.evidence
    for mine, offered in zip(record.my_points, offers.T, strict=True):
        counts = np.bincount(offered, novelty, len(mine)).astype(float)
        ranks, log_weights = _draw_ranks(mine, counts, settings.opposed, chance)
        costs = _draw_costs(ranks, len(record.my_points), chance)
        log_weights += _log_likelihood(costs, counts, opening=offered[:1])
        kept = costs[
            chance.permutation(spread_over(np.exp(log_weights - log_weights.max()), _GUESSES, chance))
        ]
        points.append(kept.max(axis=1, keepdims=True) - kept)
    total = np.sum([options.max(axis=1, keepdims=True) for options in points], axis=0)
    return [options / np.maximum(total, 1e-9) for options in points]


def spread_over(weights: Floats, count: int, chance: np.random.Generator) -> Indices:
    """That many places in `weights`, each as often as its weight asks, give or take one."""
    totals = weights.cumsum()
    places: Indices = totals[:-1].searchsorted((np.arange(count) + chance.random()) / count * totals[-1])
    return places


def _draw_ranks(
    mine: Floats, counts: Floats, opposed: float, chance: np.random.Generator
) -> tuple[Indices, Floats]:
    """[draw, option]: 0 for their favourite. With the log of each draw's weight in the prior.

    A blind draw would rarely fit their offers, so unrelated orders lean toward what they ask for, and
    are weighted to make up for it.
    """
    sizes = _DRAWS * 5 // 8, _DRAWS * 2 // 8, _DRAWS // 8
    leaning = 1.5 * np.log(counts + 0.05)
    unrelated = (-leaning - chance.gumbel(size=(sizes[0], len(mine)))).argsort()
    odds = np.exp(leaning)[unrelated[:, ::-1]]
    log_odds_drawn = np.log(odds / odds.cumsum(axis=1)).sum(axis=1) + lgamma(len(mine) + 1)
    reverse = np.lexsort((chance.random((sizes[1], len(mine))), np.tile(mine, (sizes[1], 1))))
    orders = np.concatenate([unrelated, reverse, reverse[: sizes[2], ::-1]])
    log_prior = np.repeat(np.log(np.divide([1 - opposed - _ALIGNED, opposed, _ALIGNED], sizes)), sizes)
    log_prior[: sizes[0]] -= log_odds_drawn
    return orders.argsort(), log_prior


def _draw_costs(ranks: Indices, issues: int, chance: np.random.Generator) -> Floats:
    """[draw, option]: what each costs them, against their favourite."""
    steps = chance.standard_exponential(ranks.shape, np.float32)
    steps[:, 0] = 0
    levels = steps.cumsum(axis=1)
    stakes = chance.standard_exponential((len(ranks), 1), np.float32) / issues
    return np.take_along_axis(levels * stakes / (levels[:, -1:] + 1e-9), ranks, axis=1)


def _log_likelihood(costs: Floats, counts: Floats, opening: Indices) -> Floats:
    """[draw]"""
    later, first = (_log_chances(-firmness * costs.T) for firmness in (_FIRMNESS, _OPENING_FIRMNESS))
    fit: Floats = np.einsum("o,od->d", counts, later)
    fit += np.logaddexp(first[opening], log(_ODD_OPENING)).sum(axis=0)
    return fit


def _log_chances(log_odds: Floats) -> Floats:
    log_chances: Floats = log_odds - np.log(np.exp(log_odds).sum(axis=0))
    return log_chances
