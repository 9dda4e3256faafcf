"""Imagined opponents: each has points, and a threshold that falls as the deadline nears."""

from dataclasses import dataclass

import numpy as np

from parley_bots.strategist.bargain.points import guess_points, spread_over
from parley_bots.strategist.bargain.record import Record, worths
from parley_bots.strategist.bargain.settings import Settings
from parley_bots.strategist.board import Floats, Indices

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
    guesses, schedules = np.divmod(spread_over(weights.ravel(), count, chance), len(prior))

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
