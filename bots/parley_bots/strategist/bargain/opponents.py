"""Imagined opponents: each has points, and a threshold that falls as the deadline nears."""

from dataclasses import dataclass
from math import lgamma, log
from typing import NamedTuple

import numpy as np

from parley_bots.strategist.bargain.record import Record, distinct, worths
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

# A schedule falls from 1 to its floor, by the time to the power of its patience.
_FLOOR_STEP = 0.1
_FLOORS = np.tile(_FLOOR_STEP * np.arange(1, 11, dtype=np.float32), 5)
_PATIENCE = np.repeat(np.array([0.4, 1.5, 5, 12, 35], np.float32), 10)
_PATIENCE_PRIOR = np.repeat([0.15, 0.15, 0.25, 0.25, 0.2], 10)

_REFUSALS_READ = 14
_SURPRISE = 0.05
"""The chance that an opponent refuses what its schedule would take, or what it once proposed."""
_MOST_RESERVE = 0.5
_ROUNDING = 1e-5

_HAGGLERS_DRAWN = 8_192
_HAGGLERS_SURPRISE = 0.02
"""The weight left to a haggler's schedule by a move that doesn't fit it."""


class Settings(NamedTuple):
    """The numbers that were chosen by play. `python -m tuning.bargain.sweep` compares others with them."""

    planned: float = 0.175
    """The part of a match with no discount that follows the opening."""
    opening_share: float = 0.88
    """The least that I ask for in the opening."""
    opponents: int = 384
    """How many to imagine."""
    opposed: float = 0.4
    """The prior chance that they rank an issue's options in the reverse of my order."""
    evidence: float = 0.35
    """Their nth new offer counts for n to the minus this, since each is much like the one before."""
    floor: float = 0.8
    """The commonest share below which an opponent never goes."""
    floor_spread: float = 0.22
    slack: float = 0.07
    """How far below its own offers an opponent may be willing to go, typically."""
    gives_in_as_a: float = 0.05
    gives_in_as_b: float = 0.12
    """The chance that on its last turn an opponent takes anything above its reserve."""
    hope: float = 0.5
    """How much of what I don't know about them I expect to learn in a whole match."""
    wavering: float = 0.03
    """The spread of a threshold from turn to turn."""
    goodwill: float = 0.003
    """What it is worth, as a share, to show them an offer that they like."""
    room: float = 0.25
    """In a haggle, how far past my own limit an opponent's usually lies, as a share."""
    room_spread: float = 0.25
    haggling_error: float = 0.02
    """How far its offers and its threshold may lie from its schedule."""


@dataclass(frozen=True)
class Opponents:
    points: list[Floats]
    """[guess, option] for each issue."""
    guesses: Indices
    """[opponent]: whose points it has."""
    thresholds: Floats
    """[turn, opponent]: the least share that it accepts."""
    at_the_end: Floats | float
    """[opponent], or one for all: what I get if all my offers fail."""

    def shares(self, deals: Indices) -> Floats:
        """[opponent, deal]"""
        return worths(self.points, deals)[self.guesses]


def imagine(record: Record, turns: Indices, settings: Settings, chance: np.random.Generator) -> Opponents:
    """Bayes' rule over each pair of a guess at their points and a schedule, and a sample of the result.

    `turns` are the ones to give thresholds for, and end with their last.
    """
    view, count = record.view, settings.opponents
    points = guess_points(record, settings, chance)
    asked = worths(points, record.received.deals)
    prior = _PATIENCE_PRIOR * np.exp(-(((_FLOORS - settings.floor) / settings.floor_spread) ** 2) / 2)
    weights = prior * _fit_to_offers(record, asked, settings.slack) * _fit_to_refusals(record, points)
    guesses, schedules = np.divmod(_spread_over(weights.ravel(), count, chance), len(prior))

    floors = _FLOORS[schedules] + _FLOOR_STEP * chance.uniform(-0.5, 0.5, count)
    thresholds = _scheduled(turns, view.rounds, floors, _PATIENCE[schedules])
    thresholds += chance.normal(0, settings.wavering, thresholds.shape)
    keeps_its_word = chance.random(count) > _SURPRISE
    thresholds = np.minimum(thresholds, np.where(keeps_its_word, asked.min(axis=1, initial=1)[guesses], 1))
    gives_in = chance.random(count) < (settings.gives_in_as_b if view.seat == "A" else settings.gives_in_as_a)
    last_resort = np.where(gives_in, chance.uniform(0, _MOST_RESERVE, count), 1)
    thresholds[-1] = np.minimum(thresholds[-1], last_resort)
    return Opponents(points, guesses, (thresholds - _ROUNDING).astype(np.float32), _at_the_end(record))


def _at_the_end(record: Record) -> float:
    """As B I may still take their last, which may be like their latest."""
    view, latest = record.view, record.received.deals[-3:]
    if view.seat == "A" or not len(latest):
        return view.reserve * view.discount
    return float(np.maximum(worths(record.my_points, latest), view.reserve).mean()) * view.discount


def _scheduled(turns: Indices, rounds: int, floors: Floats = _FLOORS, patience: Floats = _PATIENCE) -> Floats:
    """[turn, schedule]"""
    times = ((turns[:, None] // 2 + 1) / rounds).astype(np.float32)
    thresholds: Floats = 1 - (1 - floors) * times**patience
    return thresholds


def _fit_to_offers(record: Record, asked: Floats, slack: float) -> Floats:
    """[guess, schedule]: a threshold is seldom above the least that they have asked, and not far below."""
    turns = record.received.turns
    if not len(turns):
        return np.ones((len(asked), 1))
    checks = turns[:-1].searchsorted(turns[-1] * np.array([0.5, 0.85, 1]))
    lowest = np.minimum.accumulate(asked, axis=1).T[checks, :, None]
    gaps = lowest - _scheduled(turns[checks], record.view.rounds)[:, None]
    fit: Floats = np.exp(-np.maximum(gaps / slack, -gaps / 0.05).mean(axis=0, dtype=float))
    # How they concede says little about their points, so no guess gains by it.
    fit /= fit.sum(axis=1, keepdims=True)
    return fit


def _fit_to_refusals(record: Record, points: list[Floats]) -> Floats:
    """[guess, schedule]"""
    turns, deals = (column[-_REFUSALS_READ:] for column in record.sent)
    margins = worths(points, deals).T[..., None] - _scheduled(turns + 1, record.view.rounds)[:, None]
    fit: Floats = np.maximum(0.5 - margins / 0.12, _SURPRISE).clip(max=1).prod(axis=0, dtype=float)
    return fit


def imagine_hagglers(
    record: Record, turns: Indices, settings: Settings, chance: np.random.Generator
) -> Opponents:
    """In a haggle their points are the reverse of mine, so each has only a limit and a pace to get there."""
    view = record.view
    shares = (view.max_worth - record.my_points[0]) / record.span
    asked, offered = worths([shares], record.received.deals), worths([shares], record.sent.deals)
    opening = asked[0] if len(asked) else 1
    break_even = (view.max_worth - view.reserve) / record.span
    limits = np.minimum(
        break_even - chance.normal(settings.room, settings.room_spread, _HAGGLERS_DRAWN), opening
    )
    patience = np.exp(chance.normal(0.5, 1.2, _HAGGLERS_DRAWN))

    def demands(at: Indices) -> Floats:
        """[turn, draw]"""
        times = at[:, None] // 2 / max(view.rounds - 1, 1)
        scheduled: Floats = opening - (opening - limits) * times**patience
        return scheduled

    misses = (asked[:, None] - demands(record.received.turns)) / settings.haggling_error
    fit = (np.exp(-(misses**2) / 2) + _HAGGLERS_SURPRISE).prod(axis=0)
    would_have_taken = offered[:, None] > demands(record.sent.turns + 1) + settings.haggling_error
    fit *= np.where(would_have_taken, _HAGGLERS_SURPRISE, 1).prod(axis=0)
    kept = _spread_over(fit, settings.opponents, chance)

    thresholds = np.minimum(demands(turns)[:, kept], asked.min(initial=1))
    thresholds += chance.normal(0, settings.haggling_error, len(kept))
    last_offers = np.maximum(view.max_worth - thresholds[-1] * record.span, view.reserve)
    at_the_end = view.discount * (last_offers if view.seat == "B" else np.full(len(kept), view.reserve))
    return Opponents([shares[None]], np.zeros(len(kept), int), thresholds.astype(np.float32), at_the_end)


def guess_points(record: Record, settings: Settings, chance: np.random.Generator) -> list[Floats]:
    """[guess, option] for each issue. In every guess their best deal is worth 1, and their worst 0.

    An offer is taken to be exponentially less likely the more it costs its proposer. Points add up over the
    issues, so the chance of an offer is a product over them, and each issue can be judged by itself.
    """
    offers, points = distinct(record.received.deals), []
    novelty = np.arange(1, len(offers) + 1) ** -settings.evidence
    for mine, offered in zip(record.my_points, offers.T, strict=True):
        counts = np.bincount(offered, novelty, len(mine)).astype(float)
        ranks, log_weights = _draw_ranks(mine, counts, settings.opposed, chance)
        costs = _draw_costs(ranks, len(record.my_points), chance)
        log_weights += _log_likelihood(costs, counts, opening=offered[:1])
        likely = _spread_over(np.exp(log_weights - log_weights.max()), _GUESSES, chance)
        kept = costs[chance.permutation(likely)]
        points.append(kept.max(axis=1, keepdims=True) - kept)
    total = np.sum([options.max(axis=1, keepdims=True) for options in points], axis=0)
    return [options / np.maximum(total, 1e-9) for options in points]


def _spread_over(weights: Floats, count: int, chance: np.random.Generator) -> Indices:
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
